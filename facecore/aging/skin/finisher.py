"""A small network that corrects redrawn skin until it passes for a photograph of that age."""

import numpy as np

from facecore.bundle import Bundle
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur, ramp

FINISHED_ROWS = np.s_[:208]  # of a complexion: down to the chin, as far as the photos with known ages reach
FOLD_BLUR_PX = 1.9


def conditions(from_age: float, to_age: float, female: bool) -> np.ndarray:
    """Ages go in by their square root, since a year changes a child more than an adult."""
    return np.array([(from_age / 100) ** 0.5, (to_age / 100) ** 0.5, female], np.float32)


def finish(redrawn: np.ndarray, settings: np.ndarray, bundle: Bundle) -> np.ndarray:
    """Return the log brightness to add to redrawn skin, which is log RGB in the mean shape."""
    return bundle.run("finisher", redrawn.transpose(2, 0, 1)[None], settings[None])[0][0, 0]


def unscarred(correction: np.ndarray, atlas: Atlas) -> np.ndarray:
    """On a child it draws a line down the temple, which goes, and one by the mouth, which becomes two soft folds."""
    x, y = atlas.places
    low = ramp(y, -0.05, 0.15)
    folds = low * blur(correction + correction[:, ::-1], FOLD_BLUR_PX)
    return correction + (folds - correction) * ramp(np.abs(x) + 0.13 * low, 0.29, 0.36)
