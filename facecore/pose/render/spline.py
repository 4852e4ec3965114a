"""A thin-plate smoothing spline over the grid (Wahba 1990)."""

import cv2
import numpy as np

from facecore.geometry.filters import resized
from facecore.pose.render.grid import X, Y

STEP = 2  # the spline is worked out at every second place of the grid


def thin_plate(knots: np.ndarray, values: np.ndarray, slack: np.ndarray) -> np.ndarray:
    """Return a plane for each column of values. The more slack a knot has, the further the plane may pass from it."""
    knots = knots.astype(np.float32)
    own = np.hstack([_bending(knots, knots) + np.diag(slack), knots, np.ones((len(knots), 1))])
    system = np.vstack([own, np.pad(own[:, -3:].T, ((0, 0), (0, 3)))])
    weights = np.linalg.solve(system, np.pad(values, ((0, 3), (0, 0)))).astype(np.float32)
    places = resized(cv2.merge([X, Y]), (len(X) // STEP,) * 2)
    rows = [_bending(band.reshape(-1, 2), knots) @ weights[:-3] for band in np.array_split(places, 16)]  # cache-sized
    coarse = np.vstack(rows).reshape(*places.shape[:2], -1) + places @ weights[-3:-1] + weights[-1]
    return resized(coarse, X.shape, cv2.INTER_CUBIC)


def _bending(places: np.ndarray, knots: np.ndarray) -> np.ndarray:
    across, down = (places[:, axis, None] - knots[:, axis].copy() for axis in (0, 1))
    squared = across * across + down * down + 1e-12
    return squared * cv2.log(squared)
