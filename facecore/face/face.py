"""The Face type, which every part of the engine accepts."""

import dataclasses
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.face.prepared import Latest
from facecore.face.windows import OLDEST_AGE
from facecore.geometry.align import Frame, Window

Work = TypeVar("Work")
SEXES = ("female", "male")
AGE_RANGE = (0, OLDEST_AGE)
SHOWN_WINDOW = Window(1.6, 256, drop=-0.1)


def checked_number(name: str, value: object, limits: tuple[float, float]) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < limits[0] or not value <= limits[1]:
        raise FacecoreError(f"The {name} must be a number from {limits[0]:g} to {limits[1]:g}, not {value!r}.")
    return float(value)


@dataclass(frozen=True, eq=False)
class Face:
    """One face in a photo. Lengths are photo pixels and angles are degrees."""

    photo: np.ndarray = field(repr=False)
    box: tuple[float, float, float, float]  # xyxy
    landmarks: np.ndarray = field(repr=False)  # 468 x 3; depth points away from the camera
    yaw: float  # calibrated to true angles; positive: nose to the picture's right
    pitch: float  # positive: nose up
    roll: float  # positive: clockwise
    age: float
    sex: str
    frame: Frame = field(repr=False)  # from upright face heights to photo pixels
    neighbours: tuple[Frame, ...] = field(default=(), repr=False)  # the other faces, whose hair is not this one's

    def __post_init__(self) -> None:
        # Not fields, so that a face made by `dataclasses.replace` starts afresh.
        self._identity: object
        self._prepared: dict[Callable[..., Any], Latest[Any]]
        vars(self).update(_identity=object(), _prepared={})

    def __reduce__(self) -> tuple[type["Face"], tuple[Any, ...]]:
        """Pickle and copy a face without its prepared work."""
        return type(self), tuple(getattr(self, part.name) for part in dataclasses.fields(self))

    def _repr_jpeg_(self) -> bytes | None:
        """Show the head, upright, in a notebook."""
        return Image.fromarray(SHOWN_WINDOW.crop(self.photo, self.frame))._repr_jpeg_()

    @property
    def key(self) -> Hashable:
        """Equal for faces that give the same results. It keeps neither the photo nor the work alive."""
        return self._identity, self.age, self.sex

    @property
    def box_centre(self) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    def replace(self, *, age: float | None = None, sex: str | None = None) -> "Face":
        """Return the same face with its age or sex corrected. The two share their prepared work."""
        if sex is not None and sex not in SEXES:
            raise FacecoreError(f'The sex must be "female" or "male", not {sex!r}.')
        age = self.age if age is None else checked_number("face's age", age, AGE_RANGE)
        corrected = dataclasses.replace(self, age=age, sex=sex or self.sex)
        vars(corrected).update(_identity=self._identity, _prepared=self._prepared)
        return corrected

    def prepared(self, prepare: Callable[["Face", Bundle], Work], bundle: Bundle) -> Work:
        """Return `prepare(face, bundle)`, worked out once for this face and its corrected copies.

        So the work must not depend on the age or sex. Nor may it refer to the face, or it would outlive it.
        """
        return self._prepared.setdefault(prepare, Latest()).get(bundle, lambda: prepare(self, bundle))


def check_face(slot: str, face: object) -> None:
    if not isinstance(face, Face):
        raise FacecoreError(f"For {slot}, give one face from facecore.find_faces, not a {type(face).__name__}.")
