"""What every recogniser takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from facecore.face.face import Face
from facecore.geometry.align import Window

CROP = Window(2.2, 256, drop=-0.1)  # the whole head, so that it can be turned and aged later


class Sample(NamedTuple):
    """An upright picture of a head, and the mesh in its pixels."""

    rgb: np.ndarray
    landmarks: np.ndarray

    @classmethod
    def of(cls, face: Face) -> "Sample":
        rgb = CROP.crop(face.photo, face.frame, cv2.BORDER_REPLICATE)
        return cls(rgb, (face.frame @ CROP.frame).inward(face.landmarks))


class Template(NamedTuple):
    """A face's code, and how it scores against a fixed cohort of other people."""

    code: np.ndarray
    cohort_mean: float
    cohort_spread: float = 1.0


class Recogniser(Protocol):
    @property
    def code_type(self) -> np.dtype:
        """The element type and length of a code, as one dtype."""

    def template(self, sample: Sample) -> Template: ...

    def scores(self, probe: Template, enrolled: Sequence[Template]) -> np.ndarray:
        """Return a score for each enrolled template; higher is more alike."""
