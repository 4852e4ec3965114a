"""How bearded a texture is. Old men often are, and aging must not learn to grow beards."""

import numpy as np

from facecore.aging.zones import moustache_and_chin
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import DARK_FLOOR


def beardedness(rgb: np.ndarray, skin_rgb: np.ndarray, atlas: Atlas) -> float:
    """Return how far the upper lip and chin are from the skin's brightness and colour, and how rough they are."""
    zone = moustache_and_chin(atlas)[::2, ::2] > 0.9
    red, green, blue = np.log((rgb[::2, ::2][zone] + DARK_FLOOR) / (skin_rgb + DARK_FLOOR)).T
    return float(np.mean(np.abs(green) + 3 * np.abs(red - blue)) + 2 * np.mean(np.abs(np.diff(green))))
