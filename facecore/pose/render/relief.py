"""How deep each place on and round a head lies in the photo.

The depth is true inside the face. At the face's edge, true depth would stretch a sliver of the photo over all that a
turn uncovers, and make a lump of every error in the mesh. So the side that comes round has a gentler depth of its
own, which is even along the edge and level across it: the edge keeps its shape, and cheek and hair share the stretch.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, HEAD_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, ramp
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster
from facecore.pose.head import Head, face_triangles, normals
from facecore.pose.render.grid import GRID, X, chance_of, distance_to, read_at
from facecore.pose.render.outline import ACROSS, DOWN, Outline, evened
from facecore.pose.render.spline import thin_plate

# Lengths are face heights. All were set by eye, on the training photos of HELEN and CIPLAB.
KNOT_SPACING = 0.04
FACE_SLACK, RING_SLACK = 3e-4, 5e-4
RINGS = (-0.015, 0.015, 0.13, 0.4)  # outside the edge: astride it, round the ears, and round the hair
RIM = 0.04  # the face's steep border
RIM_SHARES = {"near": 0.7, "far": 0.4, "receding": 0.9}  # how much of its fall the edge takes
CHEEK_ROOM, TEMPLE_ROOM = 0.045, 0.05  # more depth, or a turned head would look narrow
# By the sine down the face: seen from the side, its far edge has a notch at the eye and a bulge at the cheek.
FAR_ROOM = (-0.8, -0.35, 0.2, 0.5, 0.85), (0, 0.035, -0.025, -0.025, 0)
EAR_DEPTHS = {"near": 0.18, "far": 0.08, "receding": 0.2, "facing": 0.03}  # behind the edge
FAR_EYE_FLATTENING = 0.65  # or that eye would come out the larger
LENS_GAP, LENS_CURVE = 0.03, 0.06
ATTACHED_REACH = 0.3

BESIDE, BELOW = ACROSS**2, ramp(DOWN, 0.0, 0.7)  # for each spoke
FEATURES = (*regions.EYES, *regions.BROWS, regions.LIPS)


@dataclass(frozen=True)
class Relief:
    """Planes on the grid."""

    opening: np.ndarray  # the depth, for a side that turns towards the camera
    receding: np.ndarray
    lopsidedness: np.ndarray  # the head's, in x, y and depth
    face: np.ndarray  # what the mesh covers
    features: np.ndarray
    worn: np.ndarray  # the whole head, with its neck
    apart: np.ndarray  # the distance from the face, with its ears, beard and glasses

    @classmethod
    def of(cls, head: Head, parsing: Parsing) -> "Relief":
        """The parsing's frame leads to face heights about the pivot."""

        def chance(*parts: Part) -> np.ndarray:
            return chance_of(parsing, GRID.frame, X.shape, *parts)

        places = GRID.frame.inward(head.points)
        raster = Raster.of(places, face_triangles(head.mesh), X.shape)
        face, worn = raster.covered, raster.covered | (chance(*HEAD_PARTS) > 0.5)
        outline = Outline.of(face, chance(*FACE_PARTS, *GLASSES_PARTS, Part.COVER))
        meshed = local_mean(raster.interpolate(head.points[:, 2:]) * face, face.astype(np.float32), 0.8)
        (inner, trust), rings = _face_knots(head, outline), np.vstack([outline.ring(outside) for outside in RINGS])
        planes = thin_plate(
            np.vstack([inner[:, :2], rings]),
            np.vstack([inner[:, [2, 2]], _ring_depths(head, outline, meshed)]),
            np.r_[FACE_SLACK / trust, np.full(len(rings), RING_SLACK)],
        )
        glasses, sheet = _lenses(head, chance(*GLASSES_PARTS))
        on_sheet = ramp(blur(glasses, 2.5), 0.02, 0.7)
        opening, receding = (depth + on_sheet * (sheet - depth) for depth in cv2.split(planes))
        lopsidedness = local_mean(raster.interpolate(head.lopsidedness), ramp(distance_to(~face), 0, 2 * RIM), 3.5)
        features = (regions.region_mask(places, [*FEATURES, regions.NOSE], X.shape) > 0.3) | (glasses > 0.5)
        attached = (chance(Part.EARS, Part.BEARD) > 0.4) & (distance_to(face) < ATTACHED_REACH)
        return cls(opening, receding, lopsidedness, face, features, worn, distance_to(face | attached | features))


@cache
def _spaced_points(mesh: Mesh) -> np.ndarray:
    apart, kept = np.linalg.norm(mesh.mean_shape - mesh.mean_shape[:, None], axis=2), [regions.NOSE_TIP]
    for index in (*np.ravel(regions.FIVE_POINT_PAIRS), *range(regions.POINT_COUNT)):
        if apart[index, kept].min() > KNOT_SPACING:
            kept.append(index)
    return np.array(kept)


def _face_knots(head: Head, outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    """Return points of the mesh, and how far each is trusted: less if it is seen aslant or lies near the edge."""
    points, across = head.points.copy(), head.shape[:, 0]
    for part in (regions.EYES[head.far_side], regions.BROWS[head.far_side]):
        points[part, 2] += FAR_EYE_FLATTENING * head.one_sided * (points[part, 2].mean() - points[part, 2])
    far = ramp(np.sign(across) * head.sideways, 0, 0.25) * ramp(np.abs(across), 0, 0.2)
    far[regions.EYES[head.far_side]] *= 0.3  # the eye holds its size against the stretch of the temple
    inland = outline.inland(points) + np.isin(range(len(points)), np.concatenate(FEATURES)) * (0.03 - 0.045 * far)
    facing = normals(head.points, face_triangles(head.mesh))[:, 2]
    trust = ramp(facing, 0.15, 0.7) * ramp(inland, 0.02, 0.1) * (1 - 0.7 * far)
    kept = np.intersect1d(_spaced_points(head.mesh), np.flatnonzero(trust > 0.02))
    return points[kept], trust[kept]


def _ring_depths(head: Head, outline: Outline, meshed: np.ndarray) -> np.ndarray:
    """Return the opening and the receding depth of each point of the RINGS."""
    far, facing = ramp(np.sign(ACROSS) * head.sideways, 0, 0.35), ramp(-ACROSS * head.sideways, 0.1, 0.8)
    inside = read_at(meshed, outline.ring(-RIM))
    fall = read_at(meshed, outline.ring(outline.hidden / 2 - 0.005)) - inside
    room = CHEEK_ROOM * (1 - 0.2 * BELOW) + TEMPLE_ROOM * ramp(DOWN, 0.1, -0.75)
    room += far * np.interp(DOWN, *FAR_ROOM)
    opening = evened(inside + fall * _between(RIM_SHARES["near"], RIM_SHARES["far"], far), 2.2)
    opening += evened(room * np.abs(ACROSS) ** 0.8, 1)
    receding = evened(inside + fall * RIM_SHARES["receding"], 0.7)

    def rings(edge: np.ndarray, slope: np.ndarray, ear_depth: np.ndarray) -> np.ndarray:
        ears = evened(edge, 1.5) + ear_depth * BESIDE * (1 - 0.6 * BELOW)
        return np.r_[edge - slope, edge + slope, ears, evened(ears, 2)]

    return np.c_[
        rings(opening, 0.01 * BESIDE, _between(EAR_DEPTHS["near"], EAR_DEPTHS["far"], far)),
        rings(receding, 0.03 * BESIDE * (1 - facing), _between(EAR_DEPTHS["receding"], EAR_DEPTHS["facing"], facing)),
    ]


def _between(start: float, end: float, share: np.ndarray) -> np.ndarray:
    return start + share * (end - start)


def _lenses(head: Head, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where the front of a pair of glasses is, and its depth: one gently curved sheet before the eyes."""
    (left, _, left_depth), (right, _, right_depth) = (head.points[eye].mean(0).tolist() for eye in regions.EYES)
    along = (X - (left + right) / 2) / (right - left)
    sheet = (left_depth + right_depth) / 2 + along * (right_depth - left_depth) + LENS_CURVE * along**2 - LENS_GAP
    return grown(ramp(chance, 0.3, 0.6), 1) * ramp(np.abs(along), 1.15, 1.0), sheet
