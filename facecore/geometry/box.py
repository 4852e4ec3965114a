"""A rectangle of whole pixels."""

from dataclasses import dataclass

import numpy as np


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

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    @property
    def corner(self) -> complex:
        return complex(self.left, self.top)
