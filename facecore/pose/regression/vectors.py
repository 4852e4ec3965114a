"""The normalisation, centroid and point vectors of a face (Asthana et al., Eq. 1 to 3)."""

from typing import NamedTuple

import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Frame, as_complex

# The six features whose centroids are predicted apart from their points.
FEATURES = [*regions.BROWS, *regions.EYES, sorted({*regions.NOSE, *regions.NOSTRILS}), regions.LIPS + regions.MOUTH]
LEAST_HEIGHT = 0.2  # face heights; a raised nose comes level with the eyes, and the paper's N_v nears zero


class Vectors(NamedTuple):
    normalisation: np.ndarray
    centroids: np.ndarray
    points: np.ndarray


def without_roll(landmarks: np.ndarray, face_px: float) -> np.ndarray:
    """Return 2-D points in face heights from the nose tip, with the eye corners level (Algorithm 2, step 1)."""
    left, right, nose = as_complex(landmarks[[*regions.OUTER_EYE_CORNERS, regions.NOSE_TIP]])
    return Frame(nose, face_px * (right - left) / abs(right - left)).inward(landmarks[:, :2])


def vectors_of(level: np.ndarray) -> Vectors:
    """Return N, C and P of points that have no roll and the nose tip at their origin (Algorithm 2, step 2)."""
    left, right = level[regions.OUTER_EYE_CORNERS]
    normalisation = np.array([right[0] - left[0], max(-(left[1] + right[1]) / 2, LEAST_HEIGHT)])
    points = level / normalisation
    return Vectors(normalisation, np.ravel([points[feature].mean(0) for feature in FEATURES]), points.ravel())


def shape_of(vectors: Vectors) -> np.ndarray:
    """Move each feature to its centroid, and undo the normalisation (Algorithm 2, steps 4 to 10)."""
    points = vectors.points.reshape(-1, 2).copy()
    for feature, centroid in zip(FEATURES, vectors.centroids.reshape(-1, 2), strict=True):
        points[feature] += centroid - points[feature].mean(0)
    return points * vectors.normalisation
