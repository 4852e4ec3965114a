"""A small network that corrects redrawn skin until it passes for a photograph of that age."""

import numpy as np

from facecore.bundle import Bundle

FINISHED_ROWS = np.s_[:208]  # of a complexion: down to the chin, as far as the photos with known ages reach


def conditions(from_age: float, to_age: float, female: bool) -> np.ndarray:
    """Ages go in by their square root, since a year changes a child more than an adult."""
    return np.array([(from_age / 100) ** 0.5, (to_age / 100) ** 0.5, female], np.float32)


def finish(redrawn: np.ndarray, settings: np.ndarray, bundle: Bundle) -> np.ndarray:
    """Return the log brightness to add to redrawn skin, which is log RGB in the mean shape."""
    return bundle.run("finisher", redrawn.transpose(2, 0, 1)[None], settings[None])[0][0, 0]
