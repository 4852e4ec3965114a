"""True yaw, and the smaller yaw that the mesh shows for it."""

import numpy as np
from numpy.typing import ArrayLike

# Pointing'04's labelled angles, and the median yaw of the meshes found on its training people, in degrees.
TRUE_YAWS = (0.0, 15.0, 30.0, 45.0, 60.0, 75.0, 90.0)
MESH_YAWS = (0.0, 13.9, 25.0, 36.4, 46.9, 56.0, 62.0)


def true_yaw(mesh_degrees: float) -> float:
    return float(np.copysign(np.interp(abs(mesh_degrees), MESH_YAWS, TRUE_YAWS), mesh_degrees))


def mesh_yaw(true_degrees: float) -> float:
    return float(mesh_yaws(true_degrees))


def mesh_yaws(true_degrees: ArrayLike) -> np.ndarray:
    return np.copysign(np.interp(np.abs(true_degrees), TRUE_YAWS, MESH_YAWS), true_degrees)
