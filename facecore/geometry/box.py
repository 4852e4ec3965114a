"""A rectangle of whole pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.align import Frame


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: np.ndarray, margin: float, shape_hw: tuple[int, ...]) -> "Box":
        """Return the points' bounds inside a picture; never empty."""
        size_wh = np.array(shape_hw[1::-1])
        low = np.clip(points[:, :2].min(0) - margin, 0, size_wh - 1).astype(int)
        return cls(*low.tolist(), *np.clip(points[:, :2].max(0) + margin + 1, low + 1, size_wh).astype(int).tolist())

    @classmethod
    def holding(cls, mask: np.ndarray) -> "Box":
        """Return the bounds of what is true in a mask; never empty."""
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls(left, top, left + max(width, 1), top + max(height, 1))

    @classmethod
    def whole(cls, shape_hw: tuple[int, ...]) -> "Box":
        return cls(0, 0, shape_hw[1], shape_hw[0])

    def within(self, outer: "Box") -> "Box":
        """Return the part that lies inside another box; never empty."""
        left, top = min(max(self.left, outer.left), outer.right - 1), min(max(self.top, outer.top), outer.bottom - 1)
        return Box(left, top, max(min(self.right, outer.right), left + 1), max(min(self.bottom, outer.bottom), top + 1))

    def zoomed_hw(self, zoom: float) -> tuple[int, int]:
        return max(1, round((self.bottom - self.top) * zoom)), max(1, round((self.right - self.left) * zoom))

    def grid(self, step: float) -> tuple[tuple[int, int], Frame]:
        """Return the shape of the box reduced by about a step, never enlarged, and the frame from it to the picture."""
        shape_hw = self.zoomed_hw(1 / max(step, 1))
        return shape_hw, Frame.coarser(self.longer_side / max(shape_hw), self.corner)

    @property
    def longer_side(self) -> int:
        return max(self.right - self.left, self.bottom - self.top)

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    @property
    def corner(self) -> complex:
        return complex(self.left, self.top)
