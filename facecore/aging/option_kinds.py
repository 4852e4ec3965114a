"""The kinds of option. Each checks its values; the command line, the endpoint and the tab have a form for each."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import ImageColor

from facecore.aging.sketch import Sketch
from facecore.errors import FacecoreError
from facecore.face.face import Face, check_face, checked_number

OVERSHOOT = 0.01  # of a mask's range, by which a blur's rounding may leave it
LEAST_BYTE_PEAK = 32  # a mask that rises above 1 but not to this is labels or a sum, and would do nearly nothing


@dataclass(frozen=True)
class Kind(ABC):
    label: str  # on the page
    help: str
    family: bool = field(default=False, kw_only=True)  # brings in other photos, or says how they are used

    @property
    def allowed(self) -> str:
        """The values that it takes, where its help does not say."""
        return ""

    @abstractmethod
    def checked(self, name: str, value: Any) -> Any:
        """Return the value in the form that the engine uses, or refuse it under that name."""


@dataclass(frozen=True)
class Number(Kind):
    limits: tuple[float, float]
    step: float  # of its slider
    whole: bool = False

    @property
    def allowed(self) -> str:
        return f"{self.limits[0]:g} to {self.limits[1]:g}"

    def checked(self, name: str, value: Any) -> float:
        number = checked_number(f"{name} setting", value, self.limits)  # NumPy's would make pictures double precision
        if self.whole and not number.is_integer():
            raise FacecoreError(f"The {name} setting must be a whole number, not {value!r}.")
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Choice(Kind):
    labels: Mapping[str, str]  # by value

    @property
    def allowed(self) -> str:
        return ", ".join(self.labels)

    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.labels:
            raise FacecoreError(f"The {name} must be one of {self.allowed}, not {value!r}.")
        return value


@dataclass(frozen=True)
class Colour(Kind):
    """One of its own names, or any colour that Pillow reads, however spaced. The engine gets "#rrggbb"."""

    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def allowed(self) -> str:
        return '"#rrggbb" or a name'

    def checked(self, name: str, value: Any) -> str:
        try:
            text = "".join(value.lower().split())
            text = {words.replace(" ", ""): colour for words, colour in self.names.items()}.get(text, text)
            text = re.sub(r"^(?=[0-9a-f]{6}$)", "#", text)  # in a shell, a bare # starts a comment
            text = re.sub(r"\d*\.\d+", lambda number: f"{float(number[0]):.0f}", text)  # pickers send fractions
            return "#" + bytes(ImageColor.getrgb(text)[:3]).hex()
        except (ValueError, TypeError, AttributeError) as error:
            raise FacecoreError(f'The {name} must be a colour such as "#2b1d14" or "black", not {value!r}.') from error


@dataclass(frozen=True)
class Relative(Kind):
    """A face from another photo."""

    def checked(self, name: str, value: Any) -> Face:
        check_face(f"the {name}", value)
        return value


@dataclass(frozen=True)
class Relatives(Kind):
    most: int

    def checked(self, name: str, value: Any) -> tuple[Face, ...]:
        if not isinstance(value, Sequence) or len(value) > self.most:
            raise FacecoreError(f"Give the other photos as a list of at most {self.most} faces.")
        for number, face in enumerate(value, 1):
            check_face(f"extra photo {number}", face)
        return tuple(value)


@dataclass(frozen=True)
class Mask(Kind):
    """Weights over the photo. The engine gets booleans, or float32 from 0 to 1."""

    def checked(self, name: str, value: Any) -> np.ndarray:
        if (plane := _plane(name, value)).dtype == bool:
            return plane
        least, most = float(plane.min()), float(plane.max())
        full = 255 if most >= LEAST_BYTE_PEAK else 1
        if not -OVERSHOOT <= least / full <= most / full <= 1 + OVERSHOOT:
            raise FacecoreError(f"The {name} setting must run from 0 to 1 or to 255, not from {least:g} to {most:g}.")
        return plane.astype(np.float32, copy=False) if full == 1 else np.divide(plane, full, dtype=np.float32)


@dataclass(frozen=True)
class Strokes(Kind):
    """Strokes on one face: a Sketch, or an array over the photo."""

    def checked(self, name: str, value: Any) -> Sketch | np.ndarray:
        return value if isinstance(value, Sketch) else _plane(name, value)


def _plane(name: str, value: Any) -> np.ndarray:
    with suppress(ValueError):  # ragged lists
        if (plane := np.asarray(value)).ndim == 2 and plane.size and plane.dtype.kind in "biuf":
            return plane
    raise FacecoreError(f"The {name} setting must be a 2-D array of numbers, of the photo's shape.")
