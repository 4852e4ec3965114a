"""A head as three masks that follow a picture's edges."""

from dataclasses import dataclass

import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import BODY_PARTS, FACE_PARTS, GLASSES_PARTS, Part
from facecore.geometry.align import Frame
from facecore.geometry.filters import luminance, ramp
from facecore.geometry.matting import guided

COARSE_FACE_PX = 110
CROPPED_HAIR = 0.01, 0.15  # skin with even this chance of hair is a shaved scalp, which is darker than the face
EDGE_ERROR = 0.01  # face heights by which the parser's outlines may be off


@dataclass(frozen=True)
class Masks:
    """Weights from 0 to 1. Face skin includes the features and the beard, and hair includes a hat."""

    face_skin: np.ndarray
    body_skin: np.ndarray  # the neck and ears
    hair: np.ndarray

    @classmethod
    def of(cls, parsing: Parsing, rgb: np.ndarray, face_px: float) -> "Masks":
        groups = (*FACE_PARTS, Part.LENS), BODY_PARTS, (Part.HAIR, Part.HEADWEAR)
        chances, eye_rows = parsing.chances.copy(), parsing.chance(Part.EYES, *GLASSES_PARTS).sum(1).cumsum()
        above_eyes = 1 - eye_rows[:, None] / (eye_rows[-1] + 1e-6)
        cropped = chances[Part.SKIN] * ramp(chances[Part.HAIR], *CROPPED_HAIR) * above_eyes
        chances[Part.SKIN] -= cropped
        chances[Part.HAIR] += cropped
        return cls(*(fitted_mask(Parsing(chances, parsing.frame), rgb, face_px, *parts) for parts in groups))


def fitted_mask(parsing: Parsing, rgb: np.ndarray, face_px: float, *parts: Part) -> np.ndarray:
    """Return the weight of some parts at each pixel of the parsing's picture."""
    shrink = max(1, round(face_px / COARSE_FACE_PX))
    small_hw = max(1, rgb.shape[0] // shrink), max(1, rgb.shape[1] // shrink)
    step = rgb.shape[0] / small_hw[0]
    coarse = parsing.seen_through(Frame.coarser(step), small_hw, *parts)
    return guided(coarse, luminance(rgb).astype(np.float32), max(EDGE_ERROR * face_px / step, 0.8))
