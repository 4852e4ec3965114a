"""Turn what a user drew, as lines on the page or as a picture, into the engine's sketch or mask."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.ager import AgeStudy
from facecore.aging.sketch import Sketch
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.geometry.align import Frame, Window
from facecore.geometry.box import Box
from facecore.geometry.filters import luminance, resized
from facecore.photo import Rgb, load_alpha, load_photo

PAD = Window(1.35, 512, drop=-0.04)  # the face as it is drawn on
BRUSH_PX = {"wrinkle": 5, "smooth": 34, "erase": 28}  # widths on the pad
BRUSH_INK = {"wrinkle": 1.0, "smooth": -1.0, "erase": 0.0}
MASK_INK = {"protect": 1.0, "erase": 0.0}
MASK_SHEET_PX = 2048  # the longer side on which a mask is painted, so that its strokes cost little on any photo
WIDEST_BRUSH = 0.25  # of a sheet's longer side
LEAST_INK_LEVELS = 48  # how far a stroke differs from its background; JPEG noise stays below this
LEAST_BLUE_LEVELS = 40  # how far blue exceeds red in a stroke that smooths
ASPECT_WITHIN = 0.02


@dataclass(frozen=True, eq=False)
class Line:
    brush: str
    width: float
    points_xy: np.ndarray  # a sketch's are on the pad, over the face at its own age; a mask's are on the photo


def pad_landmarks(face: Face, study: AgeStudy | None = None) -> np.ndarray:
    """Return where the face's landmarks lie on the pad: at its own age, or as a study moved them."""
    in_photo = face.landmarks if study is None else Frame(study.box.corner, 1).outward(study.landmarks)
    return (face.frame @ PAD.frame).inward(in_photo)


def sketch_from_lines(lines: Sequence[Line], face: Face) -> Sketch | None:
    """Return None if no ink is left."""
    ink = _painted(np.zeros((PAD.side_px, PAD.side_px), np.float32), lines, BRUSH_INK)
    return Sketch.drawn_on(ink, pad_landmarks(face)) if ink.any() else None


def mask_from_lines(lines: Sequence[Line], photo: Rgb) -> np.ndarray | None:
    """Return booleans over the photo, or None if no ink is left."""
    whole = Box.whole(photo.shape)
    zoom = min(MASK_SHEET_PX / whole.longer_side, 1)
    ink = _painted(np.zeros(whole.zoomed_hw(zoom), np.uint8), lines, MASK_INK, zoom)
    return resized(ink, photo.shape, growing=cv2.INTER_NEAREST).view(bool) if ink.any() else None


def _painted(sheet: np.ndarray, lines: Sequence[Line], inks: Mapping[str, float], zoom: float = 1) -> np.ndarray:
    """Paint lines in order, each over the last."""
    for line in lines:
        points = np.rint(zoom * np.vstack([line.points_xy[:1], line.points_xy])).astype(np.int32)  # a dot is a line too
        width_px = max(1, round(min(zoom * line.width, WIDEST_BRUSH * max(sheet.shape))))
        cv2.polylines(sheet, [points], False, inks[line.brush], width_px)
    return sheet


def sketch_from_picture(drawing: Rgb, photo: Rgb) -> np.ndarray:
    """Read strokes drawn on a plain sheet, or on a copy of the photo. Blue smooths, and any other colour wrinkles."""
    _check_shape(drawing, photo)
    plain = np.full_like(drawing, np.median(drawing[::4, ::4], axis=(0, 1)))
    differences = (cv2.absdiff(drawing, paper).max(axis=2) for paper in (plain, resized(photo, drawing.shape)))
    drawn = min(differences, key=lambda difference: float(difference.mean())) > LEAST_INK_LEVELS
    if not drawn.any():
        raise FacecoreError("No strokes were found. Draw wrinkles in red, and smoothing in blue.")
    blue = cv2.subtract(drawing[..., 2], drawing[..., 0]) > LEAST_BLUE_LEVELS
    ink = np.where(blue, np.float32(BRUSH_INK["smooth"]), np.float32(BRUSH_INK["wrinkle"])) * drawn
    return np.clip(resized(ink, photo.shape), -1, 1)


def load_mask(content: bytes) -> np.ndarray:
    """Return a picture file as a mask from 0 to 255: its white, or its paint if that is on a transparent layer."""
    if (alpha := load_alpha(content)) is not None:
        return alpha
    drawing = load_photo(content)
    if np.ptp(drawing[::4, ::4], axis=2).max() > LEAST_INK_LEVELS:
        raise FacecoreError("It is in colour. Paint the area in white on black, or on a transparent layer.")
    return luminance(drawing)


def mask_from_picture(mask: np.ndarray, photo: Rgb) -> np.ndarray:
    _check_shape(mask, photo)
    return resized(mask, photo.shape)


def _check_shape(drawing: np.ndarray, photo: Rgb) -> None:
    (height, width), (photo_height, photo_width) = drawing.shape[:2], photo.shape[:2]
    if abs(width / height / (photo_width / photo_height) - 1) > ASPECT_WITHIN:
        raise FacecoreError(
            f"It is {width} x {height} pixels, which does not fit over a photo of {photo_width} x {photo_height}. "
            "Draw on a copy of the photo, or on a sheet of its shape."
        )
