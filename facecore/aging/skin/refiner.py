"""A small network that sharpens the guided prediction into skin that belongs to this light and expression."""

import cv2
import numpy as np

from facecore.bundle import Bundle


def conditions(from_age: np.ndarray, to_age: np.ndarray, female: np.ndarray) -> list[np.ndarray]:
    """Ages go in by their square root, since a year changes a child more than an adult."""
    return [(from_age / 100) ** 0.5, (to_age / 100) ** 0.5, female]


def refine(guided: np.ndarray, from_age: float, to_age: float, sex: str, bundle: Bundle) -> np.ndarray:
    """Return the log-ratio to add to a guided prediction, which is log RGB in the mean shape."""
    settings = np.array([conditions(np.asarray(from_age), np.asarray(to_age), np.asarray(sex == "female"))])
    return cv2.merge(list(bundle.run("refiner", guided.transpose(2, 0, 1)[None], settings)[0][0]))
