"""The skin that lies under the hair."""

import numpy as np

from facecore.geometry.filters import blur, local_mean, ramp, resized

HAIR_SHADOW = 0.025  # face heights from the hair, within which the forehead is shaded by it
REACH, SHADE = 0.07, 0.96  # face heights of forehead that give the colour; its brightness under hair


def scalp_colour(rgb: np.ndarray, skin: np.ndarray, face_px: float) -> np.ndarray:
    """Carry the skin's colour on over a picture. `skin` is its coarse chance, and `face_px` is on that grid."""
    bare = ramp(blur(skin, HAIR_SHADOW * face_px), 0.85, 1.0) + 1e-6
    return resized(SHADE * local_mean(resized(rgb, skin.shape), bare, REACH * face_px), rgb.shape)
