"""Which picture of a photo a head is turned in."""

from dataclasses import dataclass

import numpy as np

from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.box import Box
from facecore.geometry.filters import resized

PORTRAIT_SIDE, PORTRAIT_DROP = 2.2, -0.1  # face heights, about the pivot
LEAST_UPRIGHT_SIDE = 1.4  # a portrait keeps some roll rather than cut closer than this


@dataclass(frozen=True)
class Portrait:
    """A square round a head."""

    frame: Frame  # from its pixels to the photo's
    side_px: int

    @classmethod
    def upright(cls, head: Frame, side_px: int) -> "Portrait":
        return cls(head @ Window(PORTRAIT_SIDE, side_px, PORTRAIT_DROP).frame, side_px)

    @classmethod
    def inside(cls, photo_hw: tuple[int, ...], head: Frame, side_px: int) -> "Portrait":
        """Return the upright square, moved, shrunk and at worst tilted until it lies inside the photo."""
        roll, size_wh = np.angle(head.axis), np.array(photo_hw[1::-1])
        rolls = np.linspace(roll, np.round(roll / (np.pi / 2)) * np.pi / 2, 16)
        spans = np.abs(np.cos(rolls)) + np.abs(np.sin(rolls))  # of a unit square, along the photo's sides
        sides = np.minimum(PORTRAIT_SIDE * head.scale, size_wh.min() / spans)
        best = int(np.argmax(np.minimum(sides, LEAST_UPRIGHT_SIDE * head.scale)))
        reach = sides[best] * spans[best] / 2
        centre = head.outward(np.array([0, PORTRAIT_DROP])).clip(reach - 0.5, size_wh - 0.5 - reach)
        square = Frame(complex(*centre), complex(sides[best] * np.exp(1j * rolls[best])))
        return cls(square @ Window(1, side_px).frame, side_px)

    def cut_from(self, photo: np.ndarray) -> np.ndarray:
        return resample(photo, self.frame, (self.side_px, self.side_px))


@dataclass(frozen=True)
class Crop:
    """A part of the photo or all of it, as it lies, shrunk if it is longer than `most_px`."""

    box: Box
    most_px: int | None = None

    @property
    def _grid(self) -> tuple[tuple[int, int], Frame]:
        return self.box.grid(self.box.longer_side / (self.most_px or self.box.longer_side))

    @property
    def frame(self) -> Frame:
        """From its pixels to the photo's."""
        return self._grid[1]

    def cut_from(self, photo: np.ndarray) -> np.ndarray:
        return resized(photo[self.box.slices], self._grid[0])
