"""The coarse, upright grid on which a head's depth and motion are worked out. Nothing outside it moves."""

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.warp import look_up, pixel_places

GRID_FACE_PX = 64
GRID = Window(162 / GRID_FACE_PX, 162, -0.15)
X, Y = cv2.split(GRID.frame.outward(pixel_places((GRID.side_px,) * 2)).astype(np.float32))  # about the pivot


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Return each place's distance from a mask on the grid, in face heights."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5).clip(max=1e3) / GRID_FACE_PX


def chance_of(parsing: Parsing, view: Frame, shape_hw: tuple[int, ...], *parts: Part) -> np.ndarray:
    """Return the chance of any of these parts over a view. A head that the photo's edge cuts goes on past it."""
    return resample(parsing.chance(*parts), parsing.frame.inverse() @ view, (shape_hw[1], shape_hw[0]))


def read_at(plane: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return a plane of the grid at places in face heights."""
    pixels = GRID.frame.inward(places.reshape(1, -1, 2)).astype(np.float32)
    return look_up(plane.astype(np.float32, copy=False), pixels).reshape(places.shape[:-1])
