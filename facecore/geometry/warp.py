"""The one piecewise-affine warp."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.mesh import signed_areas

LEAST_AREA_PX = 1e-3


@dataclass(frozen=True)
class Raster:
    """For each pixel, the corners of the triangle that covers it and their barycentric weights."""

    corners: np.ndarray  # 3 x height x width
    weights: np.ndarray  # 3 x height x width
    covered: np.ndarray  # height x width

    @classmethod
    def of(cls, points: np.ndarray, triangles: np.ndarray, size_wh: tuple[int, int]) -> "Raster":
        """Triangles seen from behind are left out. Given depth, near ones hide far ones."""
        triangles = triangles[signed_areas(points, triangles) > LEAST_AREA_PX]
        if points.shape[1] > 2:
            triangles = triangles[np.argsort(-points[triangles, 2].sum(1))]
        xy = points[triangles, :2]
        owner = np.full(size_wh[::-1], -1, np.int32)
        for index, outline in enumerate(np.rint(xy * 16).astype(np.int32)):
            cv2.fillConvexPoly(owner, outline, index, shift=4)
        planes = np.linalg.inv(np.dstack([xy, np.ones(triangles.shape)])).astype(np.float32)
        x, y = np.arange(size_wh[0], dtype=np.float32), np.arange(size_wh[1], dtype=np.float32)[:, None]
        per_x, per_y, constant = planes.transpose(1, 2, 0).take(owner, axis=2)
        # A sliver's pixels lie up to half a pixel outside it, where its weights grow without bound.
        weights = np.maximum(per_x * x + per_y * y + constant, -0.25)
        return cls(triangles.T.take(owner, axis=1), weights / weights.sum(0), owner >= 0)

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Spread a row of values per point over the pixels. Pixels that no triangle covers hold nonsense."""
        channels = np.ascontiguousarray(values.T, np.float32)
        return cv2.merge([np.einsum("chw,chw->hw", channel.take(self.corners), self.weights) for channel in channels])

    def warp(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return a picture whose mesh lies at `points`, redrawn in this raster's shape."""
        return look_up(picture, self.interpolate(points[:, :2]))


def look_up(
    picture: np.ndarray,
    places_xy: np.ndarray,
    interpolation: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_REPLICATE,
    out: np.ndarray | None = None,
) -> np.ndarray:
    return cv2.remap(picture, places_xy, None, interpolation, out, border)  # type: ignore[call-overload]


def pixel_places(shape_hw: tuple[int, ...]) -> np.ndarray:
    """Return each pixel's own x and y."""
    return cv2.merge(np.meshgrid(np.arange(shape_hw[1], dtype=np.float32), np.arange(shape_hw[0], dtype=np.float32)))
