"""Keep an area of the photo as it is. Colour and movement both ease to nothing at its border, so no seam shows."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas, Excerpt
from facecore.geometry.box import Box
from facecore.geometry.filters import ramp, resized, times
from facecore.geometry.warp import look_up

LEVELS = 16  # a mask is read in steps this coarse, so that a JPEG's nearly white is white
FEATHER = 0.08  # face heights beyond the area, over which the change returns
# A movement returns over this many times its own length. No pixel then reaches into the area, and none folds over.
RUN_UP = 3


@dataclass(frozen=True, eq=False)
class Protection:
    """A mask as it bears on one head. A soft mask is a stack of hard ones, each with its own border."""

    head: Head
    mask: np.ndarray | None  # over the photo, from 0 to 1
    layers: tuple[tuple[float, np.ndarray], ...] = ()  # a weight, and the distance in face heights on the coarser grid

    @classmethod
    def of(cls, mask: np.ndarray | None, head: Head) -> "Protection":
        if mask is None:
            return cls(head, None)
        grid, raster = head.field
        cell_px = grid.scale * head.view.scale
        # A cell takes the most that is near it, so that a line thinner than a cell is kept too.
        widened = cv2.dilate(_levels(mask, head.box), np.ones((2 * int(np.ceil(cell_px)) + 1,) * 2, np.uint8))
        cells = cv2.resize(widened, raster.covered.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        levels = np.unique(cells[cells > 0]).tolist()
        distances = (cv2.distanceTransform((cells < level).view(np.uint8), cv2.DIST_L2, 5) for level in levels)
        weights = (np.diff([0, *levels]) / LEVELS).tolist()
        return cls(head, mask, tuple(zip(weights, (px * (grid.scale / head.face_px) for px in distances), strict=True)))

    def colours(self, canvas: Canvas) -> Canvas:
        """Return a repainted view with the protected part as it was."""
        if not self.layers:
            return canvas
        share = resized(self._share(FEATHER), canvas.contrast.shape)
        rgb = self.head.rgb + times(canvas.rgb - self.head.rgb, share)
        return replace(canvas, rgb=rgb, contrast=1 + (canvas.contrast - 1) * share)

    def shape(self, flow: np.ndarray, movement: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a backward flow, and the landmarks' movement, with the protected part held still."""
        if not self.layers:
            return flow, movement
        share = self._share(FEATHER + RUN_UP * cv2.magnitude(*cv2.split(flow)) / self.head.face_px)
        held = np.zeros_like(movement)
        for _ in range(4):  # a landmark moves by the share at the place where it arrives
            places = self.head.field[0].inward(self.head.points[: len(held), :2] + held[:, :2])
            held = movement * look_up(share, places[:, None].astype(np.float32))
        return times(flow, share), held

    def restored(self, excerpt: Excerpt, aged: np.ndarray) -> np.ndarray:
        """Put the excerpt's own pixels back: at any size but the photo's, rendering resamples even what is still."""
        if self.mask is not None and self.layers and aged.shape[:2] != excerpt.box.zoomed_hw(1):
            kept = (_levels(self.mask, excerpt.box) == LEVELS) * np.uint8(255)
            cv2.copyTo(excerpt.pixels, resized(kept, aged.shape), aged)
        return aged

    def _share(self, feather: float | np.ndarray) -> np.ndarray:
        """Return how much of the change is left, on the coarser grid."""
        return np.asarray(1 - sum(weight * ramp(distance / feather, 1, 0) for weight, distance in self.layers))


def _levels(mask: np.ndarray, box: Box) -> np.ndarray:
    part = mask[box.slices]
    return part * np.uint8(LEVELS) if part.dtype == bool else cv2.convertScaleAbs(part, alpha=LEVELS)
