"""The mean shape as a flat picture, in which every face's texture lines up with every other's."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.filters import blur, ramp
from facecore.geometry.mesh import Mesh, clockwise
from facecore.geometry.warp import Raster, pixel_places

# In face heights from the face's centre. The mesh stops short of the hairline and at the jaw, so a rim of
# further points carries the upper forehead and the neck.
LEFT, TOP, FACE_BOTTOM, NECK_BOTTOM = -0.5, -0.75, 0.55, 1.05
RIM_DEPTHS = {TOP: 0.08, 0.0: 0.4, NECK_BOTTOM: 0.3}
NECK_HALF_WIDTH = 0.42


class Atlas:
    def __init__(self, mesh: Mesh, face_px: int, bottom: float = FACE_BOTTOM) -> None:
        self.mesh, self.face_px, self.has_neck = mesh, face_px, bottom > FACE_BOTTOM
        self.size_wh = round(-2 * LEFT * face_px), round((bottom - TOP) * face_px)
        self.frame = Frame(complex(LEFT, TOP) + (0.5 + 0.5j) / face_px, 1 / face_px)  # pixels to face heights
        self.rim = _rim(mesh.mean_shape[regions.OVAL])
        self.points = self.frame.inward(np.vstack([mesh.mean_shape, self.rim]))[:, :2]
        patches = [band_between(regions.OVAL, range(regions.POINT_COUNT, len(self.points)))]
        patches += [_across(outline) for outline in (*regions.EYES, regions.MOUTH)]
        self.triangles = np.vstack([clockwise(self.points, np.vstack(patches)), mesh.triangles])

    @cached_property
    def raster(self) -> Raster:
        return Raster.of(self.points, self.triangles, self.size_wh)

    @cached_property
    def places(self) -> np.ndarray:
        """Each pixel's x and y in face heights, as two planes."""
        return self.frame.outward(pixel_places(self.size_wh[::-1])).transpose(2, 0, 1).astype(np.float32, order="C")

    @cached_property
    def face_weight(self) -> np.ndarray:
        """1 over the mesh, fading out at its outline."""
        return ramp(blur(self.region(regions.OVAL), 0.02 * self.face_px), 0.3, 0.9)

    @cached_property
    def cheeks_and_nose(self) -> np.ndarray:
        """Where skin is bare on nearly every face."""
        return self.region(*regions.CHEEKS, regions.NOSE)

    def region(self, *outlines: Sequence[int]) -> np.ndarray:
        return regions.region_mask(self.points, outlines, self.size_wh[::-1])

    def with_rim(self, landmarks: np.ndarray) -> np.ndarray:
        """Return a face's points followed by its rim, turned as the head is."""
        placement = Placement.of(landmarks, self.mesh.mean_shape)
        reach = (self.rim - self.mesh.mean_shape[regions.OVAL]) @ placement.rotation.T
        return np.vstack([landmarks, landmarks[regions.OVAL] + Frame(0, placement.frame.axis).outward(reach)])

    def unwrap(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return the texture of the face at these points (with rim), without aliasing."""
        step = Frame.fit(self.points, points).scale
        if step > 1.4:
            low, high = points[:, :2].min(0), points[:, :2].max(0)
            view, (width, height) = Frame(complex(*low), step), np.ceil((high - low) / step).astype(int) + 2
            picture, points = resample(picture, view, (width, height)), view.inward(points)
        return cv2.copyTo(self.raster.warp(picture, points), self.raster.covered.view(np.uint8))


@cache
def atlas_of(mesh: Mesh, face_px: int, bottom: float = FACE_BOTTOM) -> Atlas:
    return Atlas(mesh, face_px, bottom)


def _rim(oval: np.ndarray) -> np.ndarray:
    x, y = oval[:, 0], oval[:, 1]
    # Pushed out to a rounded box, which ends as a column under the jaw.
    reach = (np.abs(x / LEFT) ** 6 + (y / np.where(y < 0, TOP, NECK_BOTTOM)) ** 6) ** (-1 / 6)
    rim_y = y * reach
    rim_x = np.clip(x * reach, -0.5, 0.5) * np.interp(rim_y, [0.3, NECK_BOTTOM], [1, NECK_HALF_WIDTH / -LEFT])
    return np.c_[rim_x, rim_y, np.interp(rim_y, list(RIM_DEPTHS), list(RIM_DEPTHS.values()))]


def band_between(inner: Sequence[int], outer: Iterable[int]) -> np.ndarray:
    """Triangulate the band between two closed outlines."""
    a, b = np.array(inner), np.array(list(outer))
    return np.vstack([np.c_[a, b, np.roll(b, -1)], np.c_[a, np.roll(b, -1), np.roll(a, -1)]])


def _across(outline: Sequence[int]) -> np.ndarray:
    """Triangulate an eye or a mouth by joining its two edges."""
    half = len(outline) // 2
    lower, upper = np.array(outline[: half + 1]), np.array([outline[0], *outline[: half - 1 : -1]])
    return np.vstack([np.c_[lower[:-1], lower[1:], upper[:-1]][1:], np.c_[upper[:-1], lower[1:], upper[1:]][:-1]])
