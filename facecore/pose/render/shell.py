"""The front half of a head: the face mesh, with rings of points out over the scalp, the ears and the throat."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from facecore.face.texture import TEXTURE_FACE_PX
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.atlas import atlas_of, band_between
from facecore.geometry.filters import blur, ramp
from facecore.geometry.mesh import MIRROR_XYZ, Mesh, clockwise
from facecore.geometry.warp import Raster, look_up
from facecore.pose.render.portrait import COARSE, Portrait

RAYS = len(regions.OVAL)
RINGS = np.array([0.2, 0.42, 0.62, 0.8, 0.92, 1.0])  # shares of the way from the mesh's outline to the head's
# One ray leaves each point of the mesh's outline. Tables run down either side, from the forehead (0) to the chin (18).
STATIONS = np.minimum(np.arange(RAYS), RAYS - np.arange(RAYS))
LEAST_REACH = {0: 0.24, 3: 0.18, 5: 0.1, 6: 0.13, 7: 0.16, 10: 0.16, 12: 0.14, 18: 0.2}  # face heights
MOST_REACH = {0: 0.55, 3: 0.45, 5: 0.3, 7: 0.2, 10: 0.2, 12: 0.14, 18: 0.2}
RISE = {0: 0.45, 3: 0.38, 5: 0.27, 7: 0.2, 10: 0.18, 12: 0.14, 15: 0.16, 18: 0.17}  # depth gained along a ray
DOMED = {4: 1.0, 7: 0.0}  # the scalp curves away; an ear stands out straight
DOME_RISE = (0.08, 0.21, 0.39, 0.6, 0.82, 1.05)  # share of that depth at each ring of the scalp
HAIR_LIFT = 0.08  # how far hair stands forward of the scalp
ANCHORED = {10: 0.0, 13: 1.0}  # under the jaw a ray ends on the neck, which stays with the shoulders
UNROLL = 0.55  # in the flat layout the sides of the face move out by this much of their depth
FLAT_REACH, FLAT_HALF_SIDE = 0.36, 0.96
EASINGS, NOSE_REACH = 4, (0.16, 0.11)


def by_station(table: dict[int, float]) -> np.ndarray:
    return np.interp(STATIONS, list(table), list(table.values()))


@dataclass(frozen=True, eq=False)
class Layout:
    """The shell laid flat in a square, symmetric from left to right. It is the same for every head."""

    points: np.ndarray  # pixels
    triangles: np.ndarray
    mirror: np.ndarray
    raster: Raster
    face_px: float

    def region(self, *outlines: list[int]) -> np.ndarray:
        return regions.region_mask(self.points, outlines, self.raster.covered.shape)


def _directions(mesh: Mesh) -> np.ndarray:
    outline = mesh.mean_shape[regions.OVAL, :2]
    return outline / np.linalg.norm(outline, axis=1, keepdims=True)


@cache
def _flat_face(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the mesh laid flat without a fold, and its triangles, with the eyes and the mouth filled in."""
    triangles = atlas_of(mesh, TEXTURE_FACE_PX).triangles
    triangles = triangles[triangles.max(1) < regions.POINT_COUNT]
    xy, depth = mesh.mean_shape[:, :2], mesh.mean_shape[:, 2:]
    flat = xy * (1 + UNROLL * np.maximum(depth, 0) / np.linalg.norm(xy, axis=1, keepdims=True).clip(0.1))
    joined = np.zeros((len(flat),) * 2)
    joined[triangles, np.roll(triangles, 1, axis=1)] = 1
    joined = np.maximum(joined, joined.T)
    eased = ramp(np.linalg.norm(flat - flat[regions.NOSE_TIP], axis=1, keepdims=True), *NOSE_REACH)
    for _ in range(EASINGS):  # seen from the front, the nose's wings overhang their creases
        flat += eased * (joined @ flat / joined.sum(1, keepdims=True) - flat) / 2
    return flat, clockwise(flat, triangles)


def face_triangles(mesh: Mesh) -> np.ndarray:
    return _flat_face(mesh)[1]


@lru_cache(maxsize=4)  # the coarse one, and the sizes in use
def layout_of(mesh: Mesh, side_px: int) -> Layout:
    flat = _flat_face(mesh)[0]
    flat = np.vstack([flat, *(flat[regions.OVAL] + FLAT_REACH * share * _directions(mesh) for share in RINGS)])
    face_px = side_px / (2 * FLAT_HALF_SIDE)
    points = Frame((side_px - 1) * (0.5 + 0.5j), face_px).outward(flat)
    rings = np.arange(regions.POINT_COUNT, len(points)).reshape(len(RINGS), RAYS)
    bands = np.vstack([band_between(inner, outer) for inner, outer in zip([regions.OVAL, *rings], rings, strict=False)])
    triangles = np.vstack([clockwise(points, bands), face_triangles(mesh)])
    mirror = np.concatenate([mesh.mirror, rings[:, -np.arange(RAYS)].ravel()])
    return Layout(points, triangles, mirror, Raster.of(points, triangles, (side_px, side_px)), face_px)


@dataclass(frozen=True)
class Shell:
    """Points in face heights about the pivot, facing the front."""

    points: np.ndarray
    as_read: np.ndarray  # on the mesh as it was found, which fits the photo
    follow: np.ndarray  # the share of the head's turn that each point makes
    portrait: Portrait

    @classmethod
    def of(cls, portrait: Portrait, mesh: Mesh) -> "Shell":
        # The far side of a turned face is the network's guess, so the shape leans on symmetry.
        shape = portrait.shape + portrait.one_sided / 2 * (portrait.shape[mesh.mirror] * MIRROR_XYZ - portrait.shape)
        directions, share, domed = _directions(mesh), RINGS[:, None], by_station(DOMED)
        reach = _reach(portrait, shape[regions.OVAL], directions)
        rise = by_station(RISE) * (share + domed * (np.array(DOME_RISE)[:, None] - share))
        offsets = np.dstack([(share * reach)[..., None] * directions, rise])
        places = COARSE.frame.inward((portrait.photographed[regions.OVAL] + offsets)[..., :2]).astype(np.float32)
        hair = look_up(blur(portrait.masks.hair, 2.0), places)
        offsets[..., 2] -= HAIR_LIFT * domed * (hair + hair[:, -np.arange(RAYS)]) / 2 * (1 - share**2)
        points, as_read = (np.vstack([s, *(s[regions.OVAL] + offsets)]) for s in (shape, portrait.shape))
        follow = np.r_[np.ones(regions.POINT_COUNT), (1 - by_station(ANCHORED) * ramp(share, 0.1, 1.1)).ravel()]
        return cls(points, as_read, follow, portrait)

    def turned(self, rotation: np.ndarray) -> np.ndarray:
        points = self.points + self.portrait.retained(rotation) * (self.as_read - self.points)
        turned = points @ rotation.T + self.portrait.shift(rotation)
        turned[:, :2] += (1 - self.follow[:, None]) * (points - turned)[:, :2]
        return turned

    @cached_property
    def photographed(self) -> np.ndarray:
        """Where each point lies in the portrait, with its depth."""
        return self.turned(self.portrait.placement.rotation)


def normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Return each point's unit normal, pointing into the head."""
    first, second, third = points[triangles.T]
    total = np.zeros_like(points)
    np.add.at(total, triangles, np.cross(second - first, third - first)[:, None])
    return total / np.linalg.norm(total, axis=1, keepdims=True).clip(1e-9)


def _reach(portrait: Portrait, outline: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return how far hair and skin go on along each ray. A skull's outline is much the same from any side."""
    steps = np.linspace(0, max(MOST_REACH.values()), 40)
    places = COARSE.frame.inward(outline[:, None, :2] + steps[:, None] * directions[:, None])
    inside = look_up(np.maximum(portrait.head, portrait.face_area), places.astype(np.float32)) > 0.4
    reach = np.cumprod(inside, axis=1).sum(1) * steps[1]
    far = outline[:, 0] * portrait.sideways > 0
    reach += far * portrait.one_sided * (reach[-np.arange(RAYS)] - reach)
    reach = (np.roll(reach, 1) + 2 * reach + np.roll(reach, -1)) / 4
    return np.clip(reach, by_station(LEAST_REACH), by_station(MOST_REACH))
