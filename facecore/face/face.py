"""The Face type, which every part of the engine accepts."""

import dataclasses
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from facecore.errors import FacecoreError
from facecore.face.windows import OLDEST_AGE
from facecore.geometry.align import Frame

Result = TypeVar("Result")
SEXES = ("female", "male")
AGE_RANGE = (0, OLDEST_AGE)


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
    _memory: dict[str, tuple[Hashable, Any]] = field(default_factory=dict, repr=False)

    @property
    def box_centre(self) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    def replace(self, *, age: float | None = None, sex: str | None = None) -> "Face":
        """Return the same face with its age or sex corrected."""
        if sex is not None and sex not in SEXES:
            raise FacecoreError(f'The sex must be "female" or "male", not {sex!r}.')
        age = self.age if age is None else checked_number("face's age", age, AGE_RANGE)
        return dataclasses.replace(self, age=age, sex=sex or self.sex)

    def remember(self, name: str, compute: Callable[[], Result], depends_on: Hashable = None) -> Result:
        """Keep one result per name for as long as the face, or a corrected copy of it, lives."""
        entry = self._memory.get(name)
        if entry is None or entry[0] != depends_on:
            entry = self._memory[name] = depends_on, compute()
        return entry[1]


def check_face(slot: str, face: object) -> None:
    if not isinstance(face, Face):
        raise FacecoreError(f"For {slot}, give one face from facecore.find_faces, not a {type(face).__name__}.")
