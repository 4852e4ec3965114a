"""The mean face: its points, triangles and mirror symmetry."""

from dataclasses import dataclass

import numpy as np

from facecore.geometry.align import fit_rotation
from facecore.geometry.regions import CHIN, FOREHEAD_TOP

MIRROR_XYZ = np.array([-1, 1, 1])


@dataclass(frozen=True, eq=False)
class Mesh:
    mean_shape: np.ndarray  # frontal, symmetric, one unit from forehead to chin
    triangles: np.ndarray  # clockwise in the picture; the eyes and the mouth are holes
    mirror: np.ndarray  # each point's twin on the other side

    @classmethod
    def fit(cls, frontal_meshes: np.ndarray, edges: np.ndarray) -> "Mesh":
        from scipy.optimize import linear_sum_assignment

        mean = frontal_meshes[0]
        for _ in range(2):
            fits = [fit_rotation(mean, mesh) for mesh in frontal_meshes]
            mean = np.mean([(m - m.mean(0)) @ r / s for m, (r, s) in zip(frontal_meshes, fits, strict=True)], axis=0)
            mean = mean @ np.mean([rotation for rotation, _ in fits], axis=0).T
        mirror = linear_sum_assignment(np.sum((mean[:, None] - mean * MIRROR_XYZ) ** 2, axis=-1))[1]
        mean = (mean + mean[mirror] * MIRROR_XYZ) / 2
        mean = (mean - (mean.min(0) + mean.max(0)) / 2) / (mean[CHIN, 1] - mean[FOREHEAD_TOP, 1])
        return cls(mean, _triangles(edges, mean), mirror)


def signed_areas(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Return each triangle's area in the picture: negative when it is seen from behind."""
    first, second = (points[triangles[:, corner], :2] - points[triangles[:, 0], :2] for corner in (1, 2))
    return (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2


def _triangles(edges: np.ndarray, points: np.ndarray) -> np.ndarray:
    """MediaPipe lists only edges; every three points that all join are a triangle."""
    joined = np.zeros((len(points),) * 2, bool)
    joined[edges.min(1), edges.max(1)] = True
    triangles = np.array([(a, b, c) for a, b in np.argwhere(joined) for c in np.flatnonzero(joined[a] & joined[b])])
    return clockwise(points, triangles)


def clockwise(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return np.where(signed_areas(points, triangles)[:, None] > 0, triangles, triangles[:, ::-1])
