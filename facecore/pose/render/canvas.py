"""The pixels in which a head is turned, with a coarse copy for masks and smooth fills."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.align import Frame, as_xy, resample
from facecore.geometry.box import Box
from facecore.geometry.filters import resized, spread
from facecore.geometry.warp import look_up
from facecore.pose.render.grid import GRID, chance_of

COARSE_FACE_PX = 80
MID_GREY = 128  # the zero of detail that is kept in bytes
FLOOR = 1e-6  # keeps a weighted mean defined where its mask is empty


def fine_weight(weight: np.ndarray, shape_hw: tuple[int, ...]) -> np.ndarray:
    """Return a weight from 0 to 1, of any size, as levels from 0 to 255 over a picture."""
    return resized(cv2.convertScaleAbs(weight, alpha=255), shape_hw)


def faded(picture: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Multiply every channel by a fine weight."""
    return cv2.multiply(picture, spread(levels, picture.shape[2]), scale=1 / 255)


def mixed(under: np.ndarray, over: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Blend two pictures by a weight of any size."""
    levels = fine_weight(weight, under.shape)
    return cv2.add(faded(under, ~levels), faded(over, levels))


def in_pieces(picture: np.ndarray, offsets: np.ndarray, box: Box) -> np.ndarray:
    """Return a box of the picture with each coarse cell taken, unstretched, from its own x and y away."""
    paired = np.rint(offsets + as_xy(box.corner)).astype(np.int16).view(np.int32)  # quicker to enlarge as one number
    fine = cv2.resize(paired, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)[box.slices][..., None]
    return look_up(picture, fine.view(np.int16), cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP)


@dataclass(frozen=True)
class Canvas:
    rgb: np.ndarray
    frame: Frame  # from its pixels to face heights about the pivot
    small: np.ndarray  # the coarse copy, in floats
    small_frame: Frame
    parsing: Parsing

    @classmethod
    def of(cls, rgb: np.ndarray, frame: Frame, parsing: Parsing) -> "Canvas":
        zoom = min(1, COARSE_FACE_PX * frame.scale)
        small = resized(rgb, np.maximum(np.rint(np.multiply(rgb.shape[:2], zoom)), 1).astype(int).tolist())
        step = max(rgb.shape[:2]) / max(small.shape[:2])
        return cls(rgb, frame, small.astype(np.float32), frame @ Frame.coarser(step), parsing)

    @property
    def face_px(self) -> float:
        return 1 / self.frame.scale

    def chance(self, *parts: Part) -> np.ndarray:
        """Return the coarse chance of any of these parts."""
        return chance_of(self.parsing, self.small_frame, self.small.shape, *parts)

    def from_grid(self, plane: np.ndarray) -> np.ndarray:
        """Return a plane of the grid over the coarse copy."""
        view = GRID.frame.inverse() @ self.small_frame
        return resample(plane.astype(np.float32, copy=False), view, self.small.shape[1::-1], cv2.BORDER_CONSTANT)
