"""A small network that draws skin of any age, in a photo's own light, with creases where it is told."""

import cv2
import numpy as np

from facecore.aging.skin.complexion import Complexion
from facecore.bundle import Bundle


def conditions(skin: Complexion, age: float, female: bool) -> np.ndarray:
    """Age goes in by its square root, since a year changes a child more than an adult."""
    settings = (age / 100) ** 0.5 * 5 - 3, 2 * female - 1, 10 * skin.sharpness - 3.5, *skin.expression
    return np.array(settings, np.float32)


def drawn(skin: Complexion, valleys: np.ndarray, settings: np.ndarray, bundle: Bundle) -> np.ndarray:
    """Return the log-ratio of RGB that turns the skin's tone into a usual face with these valleys."""
    inputs = skin.tone.transpose(2, 0, 1)[None], valleys[None], settings[None]
    return cv2.merge(list(bundle.run("renderer", *inputs)[0][0]))
