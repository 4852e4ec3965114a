"""What the years take from the features in the photo itself: single lashes, and the white of teeth and eyes."""

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.skin.complexion import COMPLEXION_FACE_PX
from facecore.face.parts import Part
from facecore.geometry.filters import blur, ramp

PORE_DEPTH = 0.01  # log brightness; what is fainter than this stays
TEETH_DULLING, SCLERA_DULLING = np.array([-0.07, -0.11, -0.17]), np.array([-0.05, -0.09, -0.13])  # log RGB


def fine_features(head: Head) -> np.ndarray:
    """Return the log brightness, over the skin box, of what is too fine for the renderer: lashes and fine lines."""
    levels = head.log_luminance[head.skin_box.slices]
    fine = levels - blur(levels, 0.8 * head.face_px / COMPLEXION_FACE_PX)
    return fine - fine.clip(-PORE_DEPTH, PORE_DEPTH)


def dulling(head: Head) -> np.ndarray:
    """Return the factor, less one, for teeth and the whites of the eyes. The iris and catchlights keep their colour."""
    levels = head.log_luminance[head.skin_box.slices] - np.log(head.skin_rgb[1] + 1)
    teeth, eyes = (ramp(head.on_skin_box(part), 0.2, 0.7) for part in (Part.TEETH, Part.EYES))
    teeth *= ramp(levels, -0.5, 0)
    eyes *= ramp(levels, -0.25, 0.1) * ramp(head.levels[head.skin_box.slices][..., 2], 250, 225)
    return cv2.transform(cv2.merge([teeth, eyes]), np.c_[TEETH_DULLING, SCLERA_DULLING])
