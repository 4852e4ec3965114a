"""The paper's picture: the face alone, warped to its predicted points (Asthana et al., Algorithm 2)."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from facecore.bundle import Bundle
from facecore.face.angles import mesh_yaw
from facecore.geometry import regions
from facecore.geometry.align import Frame, rotation_matrix
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster
from facecore.pose.head import face_triangles
from facecore.pose.options import SATURATED_YAW
from facecore.pose.regression.learner import predicted_shape
from facecore.pose.regression.vectors import without_roll


def turned_points(photographed: np.ndarray, yaw: float, bundle: Bundle) -> np.ndarray:
    """Return the mesh at a yaw, in face heights about the pivot, with the depth of the rigidly turned mesh."""
    learnt = float(np.clip(yaw, -SATURATED_YAW, SATURATED_YAW))
    at_learnt, points = (photographed @ rotation_matrix(mesh_yaw(learnt) + more, 0).T for more in (0, yaw - learnt))
    change = predicted_shape(without_roll(photographed, 1), learnt, bundle) - at_learnt[:, :2]
    points[:, :2] += change - change.mean(0)
    return points


def synthesise(
    rgb: np.ndarray, frame: Frame, photographed: np.ndarray, yaw: float, bundle: Bundle
) -> tuple[np.ndarray, np.ndarray]:
    """Return the picture, and the mesh in its pixels, to which `frame` leads from face heights (steps 11 and 12)."""
    source, points = frame.outward(photographed), frame.outward(turned_points(photographed, yaw, bundle))
    raster = Raster.of(points, face_triangles(bundle.model("mesh", Mesh)), rgb.shape[1::-1])
    picture = raster.warp(rgb, source)
    area = regions.region_mask(source, [regions.OVAL], picture.shape) > 0.5
    mean = np.rint(cv2.mean(rgb, area.view(np.uint8))[:3])
    return filled(picture, raster.covered, points, mean), points


def filled(picture: np.ndarray, valid: np.ndarray, points: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Give invalid pixels inside the points' convex hull their nearest neighbour, and the rest the background."""
    hull = cv2.convexHull(np.rint(points[:, :2]).astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros(valid.shape, np.uint8), hull, 1) > 0
    rows, columns = distance_transform_edt(~valid, return_distances=False, return_indices=True)
    result = np.full_like(picture, background)
    result[inside] = picture[rows[inside], columns[inside]]
    return result
