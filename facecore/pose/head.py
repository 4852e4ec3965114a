"""A head's mesh about the top of its neck, and where that mesh goes in a turn."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from facecore.appearance.model import frontal_shape
from facecore.bundle import Bundle
from facecore.face.angles import true_yaw
from facecore.face.face import Face
from facecore.face.texture import TEXTURE_FACE_PX
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, rotation_matrix
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import ramp
from facecore.geometry.mesh import MIRROR_XYZ, Mesh
from facecore.pose.options import HALF_HIDDEN_YAW, ONE_SIDED_YAW

# Lengths are face heights. The head turns about the top of the neck, so skull and shoulders hardly move.
PIVOT = np.array([0.0, 0.05, 0.26])
SIDE_PIVOT, SIDE_PIVOT_YAWS = np.array([0, 0, 0.2]), (10, 45)  # a turned mesh reads short, and misplaces the neck
# True yaws, and how far the mesh is turned for a view that the finder reads as that yaw.
TRUE_YAWS, DRAWN_YAWS = (0, 20, 45, 90), (0, 20.9, 43.5, 82)
LEVEL_PITCH = 5.0  # degrees that the mesh reads for a level head; from the side, a head without them looks bowed
ONE_SIDED = (0.05, 0.3)  # sines of the mesh's yaw between which its far side stops being trusted
# Values of `opened` over which the mirror image comes in, for a photo from the side and one half turned.
SOON, LATE = (0.05, 0.3), (0.6, 0.78)


@dataclass(frozen=True)
class Head:
    """Points are in upright face heights about the pivot."""

    frame: Frame  # from those to the photo's pixels
    points: np.ndarray  # the mesh as the photo shows it
    placement: Placement
    mesh: Mesh
    neighbours: tuple[Frame, ...]  # from their face heights to these

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "Head":
        mesh = bundle.model("mesh", Mesh)
        placement = Placement.of(face.landmarks, mesh.mean_shape)
        pivot = PIVOT + SIDE_PIVOT * ramp(abs(placement.yaw), *SIDE_PIVOT_YAWS)
        points = (frontal_shape(face.landmarks, mesh)[0] - pivot) @ placement.rotation.T
        frame = Frame.fit(points, face.landmarks)
        return cls(frame, points, placement, mesh, tuple(frame.inverse() @ other for other in face.neighbours))

    @cached_property
    def sideways(self) -> float:
        """The sine of the mesh's yaw in the photo."""
        return float(self.placement.rotation[2, 0])

    @property
    def far_side(self) -> int:
        """Which of a pair, left and right, the photo turns away."""
        return int(self.sideways > 0)

    @property
    def yaw(self) -> float:
        return true_yaw(self.placement.yaw)

    @cached_property
    def shape(self) -> np.ndarray:
        """The mesh facing the front."""
        return self.points @ self.placement.rotation

    @cached_property
    def one_sided(self) -> float:
        """From 0, for a photo that shows both sides of the face alike, to 1."""
        return float(ramp(abs(self.sideways), *ONE_SIDED))

    @cached_property
    def lopsidedness(self) -> np.ndarray:
        """How far each frontal point is from symmetry. In a turned photo that is perspective and the mesh's error."""
        return (self.shape - self.shape[self.mesh.mirror] * MIRROR_XYZ) / 2

    def rotation(self, yaw: float, pitch: float) -> np.ndarray:
        """Return the rotation that shows the frontal mesh at true angles, and as photographed at the photo's own."""
        own, read = self.yaw, self.placement.yaw  # the mesh of a turned face reads short
        pitch += LEVEL_PITCH * min(max(abs(yaw) - abs(own), 0) / 45, 1)
        drawn, own_drawn = np.copysign(np.interp(np.abs([yaw, own]), TRUE_YAWS, DRAWN_YAWS), [yaw, own])
        return rotation_matrix(drawn - (own_drawn - read) * (np.clip(yaw / own, 0, 1) if own else 0), pitch)

    def heading(self, rotation: np.ndarray) -> complex:
        """Return which way the nose goes in a view, as x + iy."""
        return -complex(*(rotation @ self.placement.rotation.T)[:2, 2])

    def opened(self, rotation: np.ndarray) -> float:
        """Return how far a view brings round the side that the photo turns away, as a difference of sines."""
        return float((self.sideways - rotation[2, 0]) * np.sign(self.sideways))

    def mirrored_share(self, rotation: np.ndarray) -> float:
        """Return from 0, for a view that stretching can give, to 1, for one whose hidden half is a mirror image."""
        if abs(self.yaw) <= ONE_SIDED_YAW:
            return 0
        return float(ramp(self.opened(rotation), *(SOON if abs(self.yaw) > HALF_HIDDEN_YAW else LATE)))

    def straightening(self, rotation: np.ndarray) -> float:
        """Return how much of `lopsidedness` a view takes out: more as it comes nearer the front than the photo."""
        undone = np.clip(self.opened(rotation) / (abs(self.sideways) + 1e-9), 0, 1)
        return float(undone * self.one_sided)

    def turned(self, rotation: np.ndarray) -> np.ndarray:
        return (self.shape - self.straightening(rotation) * self.lopsidedness) @ rotation.T


@cache
def face_triangles(mesh: Mesh) -> np.ndarray:
    """Return the mesh's triangles, with the eyes and the mouth filled in."""
    triangles = atlas_of(mesh, TEXTURE_FACE_PX).triangles
    return triangles[triangles.max(1) < regions.POINT_COUNT]


def normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Return each point's unit normal, pointing into the head."""
    first, second, third = points[triangles.T]
    total = np.zeros_like(points)
    np.add.at(total, triangles, np.cross(second - first, third - first)[:, None])
    return total / np.linalg.norm(total, axis=1, keepdims=True).clip(1e-9)
