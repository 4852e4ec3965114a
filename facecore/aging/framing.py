"""Frame a face's pictures alike, whether a study gave the whole photo or a portrait."""

import cv2
import numpy as np

from facecore.aging.study import PORTRAIT, AgeStudy
from facecore.face.face import Face
from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.box import Box
from facecore.photo import Rgb

TILE = Window(1.6, 448, drop=-0.12)  # upright, and within the portrait


def portrait_box(face: Face) -> Box:
    return Box.around(face.frame.outward(PORTRAIT), 0, face.photo.shape)


def photo_in(study: AgeStudy, face: Face) -> Frame:
    """Return the frame from the photo's pixels to those of the study's picture."""
    return Frame(-portrait_box(face).corner if study.is_portrait else 0, 1)


def aligned(study: AgeStudy, face: Face, window: Window = TILE) -> Rgb:
    """Return the aged face upright in a window that is fixed to the input face."""
    return window.crop(study.picture, photo_in(study, face) @ face.frame, cv2.BORDER_REPLICATE)


def boxed(study: AgeStudy, face: Face, box: Box, longer_px: int) -> Rgb:
    """Return a box of the photo, as the study left it, at a given size."""
    size_wh = np.array([box.right - box.left, box.bottom - box.top])
    step = size_wh.max() / longer_px
    frame = photo_in(study, face) @ Frame(box.corner + (step - 1) * (0.5 + 0.5j), step)
    width, height = np.maximum(1, np.rint(size_wh / step)).astype(int).tolist()
    return resample(study.picture, frame, (width, height))
