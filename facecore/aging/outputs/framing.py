"""Frame a face's pictures alike, whether a study gave the whole photo or a portrait."""

import cv2
import numpy as np

from facecore.aging.ager import AgeStudy
from facecore.face.face import Face
from facecore.geometry.align import Window
from facecore.geometry.box import Box
from facecore.photo import Rgb

TILE = Window(1.6, 448, drop=-0.12)  # upright, and within the portrait
TURNING_ROOM = 1.4  # times a window's resolution, so that setting the face upright does not soften it


def as_taken(face: Face, window: Window = TILE) -> Rgb:
    return window.crop(face.photo, face.frame, cv2.BORDER_REPLICATE)


def aligned(study: AgeStudy, face: Face, window: Window = TILE, *, before: bool = False) -> Rgb:
    """Return the aged face upright in a window that is fixed to the input face; or the input, resampled alike."""
    frame = face.frame @ window.frame
    corners = frame.outward(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * window.side_px)
    box = Box.around(corners, 2 * frame.scale, (study.box.bottom, study.box.right)).within(study.box)
    excerpt = study.excerpt(box, min(box.longer_side, round(TURNING_ROOM * box.longer_side / frame.scale)))
    picture = excerpt.pixels if before else study.aged(excerpt)
    return window.crop(picture, excerpt.frame.inverse() @ face.frame, cv2.BORDER_REPLICATE)
