"""A small network that corrects redrawn skin until it passes for a photograph of that age."""

import numpy as np

from facecore.aging.zones import crease_zone, young_finish_zone
from facecore.bundle import Bundle
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur

FINISHED_ROWS = np.s_[:208]  # of a complexion: down to the chin, as far as the photos with known ages reach
FEATURE_BLUR_PX, SKIN_BLUR_PX = 0.6, 1.6
SOFTENING_GAIN = 1.4  # makes up for what the blur and the mirror take


def conditions(from_age: float, to_age: float, female: bool) -> np.ndarray:
    """Ages go in by their square root, since a year changes a child more than an adult."""
    return np.array([(from_age / 100) ** 0.5, (to_age / 100) ** 0.5, female], np.float32)


def finish(redrawn: np.ndarray, settings: np.ndarray, bundle: Bundle) -> np.ndarray:
    """Return the log brightness to add to redrawn skin, which is log RGB in the mean shape."""
    return bundle.run("finisher", redrawn.transpose(2, 0, 1)[None], settings[None])[0][0, 0]


def for_young_skin(correction: np.ndarray, atlas: Atlas) -> np.ndarray:
    """Keep only what is soft and on both sides. With no creases to hide among, a finer mark is a scar."""
    even = (correction + correction[:, ::-1]) * (SOFTENING_GAIN / 2)
    features, skin = blur(even, FEATURE_BLUR_PX), blur(even, SKIN_BLUR_PX)
    return (features + (skin - features) * crease_zone(atlas)) * young_finish_zone(atlas)
