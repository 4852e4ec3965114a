"""Find faces: propose, mesh and verify, then estimate age and sex."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.angles import true_yaw
from facecore.face.detector import Proposal, propose, same_face
from facecore.face.face import Face, checked_number
from facecore.face.windows import ATTRIBUTE_WINDOW, LANDMARK_WINDOW
from facecore.geometry.align import Frame, Placement
from facecore.geometry.mesh import Mesh
from facecore.photo import PhotoSource, load_photo

SCAN_PX = (384, 96)  # together they cover faces from 4% of the longer side to larger than the frame
TINY_SCAN_PX, TINY_FACE_SHARE = 800, 0.06  # for a photo in which the first look finds only tiny faces, or none
# The detector doubts faces that lie close together in its input, so once this many are found it looks at this size.
CROWD_SCAN_PX = {4: 800, 24: 1600}
LEAST_FACE_PX = 12
LEAST_PROPOSAL = 0.2
LEAST_EVIDENCE = 5.0  # both networks' log-odds added; chosen on the held-back training scenes
LEAST_EVIDENCE_AT_CLICK = -3.0  # the user has vouched for the place
SETTLED_WITHIN = 0.1  # face heights between a crop and the face that it yields
MOST_PASSES = 4


@dataclass(frozen=True)
class MeshFit:
    landmarks: np.ndarray
    placement: Placement
    odds: float  # log-odds that this is an upright human face


def find_faces(photo: PhotoSource) -> list[Face]:
    """Return the faces in a path, bytes, PIL image or RGB array, largest first; [] if there is none."""
    return faces_in(load_photo(photo), default_bundle())


def faces_in(rgb: np.ndarray, bundle: Bundle) -> list[Face]:
    longer = max(rgb.shape[:2])
    proposals = [p for side in SCAN_PX for p in propose(rgb, side, LEAST_PROPOSAL, bundle)]
    found = _verify(rgb, proposals, [], bundle)
    only_tiny = all(f.placement.frame.scale < TINY_FACE_SHARE * longer for f in found)
    if longer > SCAN_PX[0] and only_tiny and len(found) < min(CROWD_SCAN_PX):
        found = _verify(rgb, propose(rgb, min(longer, TINY_SCAN_PX), 3 * LEAST_PROPOSAL, bundle), found, bundle)
    for crowd, side in CROWD_SCAN_PX.items():
        if len(found) >= crowd:
            found = _verify(rgb, propose(rgb, side, LEAST_PROPOSAL, bundle), found, bundle)
    found.sort(key=lambda f: -f.placement.frame.scale)
    return [describe(rgb, f.landmarks, bundle, [other.placement.frame for other in found]) for f in found]


def require_faces(photo: PhotoSource) -> list[Face]:
    """Return the faces in a photo, or say what to try if there is none."""
    if faces := find_faces(photo):
        return faces
    raise FacecoreError(
        "No human face was found in this photo. Try a sharper, brighter one that shows the eyes, nose and mouth, "
        "or crop it closer to the head."
    )


def find_face_at(photo: PhotoSource, xy: tuple[float, float]) -> Face:
    """Return the face at a point, looking closer and accepting weaker evidence than `find_faces` does."""
    rgb, bundle = load_photo(photo), default_bundle()
    height, width = rgb.shape[:2]
    if not isinstance(xy, Sequence | np.ndarray) or len(xy) != 2:
        raise FacecoreError(f"The point must be a pair of numbers, x and y, not {xy!r}.")
    point = complex(checked_number("point's x", xy[0], (0, width)), checked_number("point's y", xy[1], (0, height)))
    frames = []
    for size in np.geomspace(2 * LEAST_FACE_PX, max(height, width, 3 * LEAST_FACE_PX), 10):
        left, top = (max(0, int(value - 2 * size)) for value in (point.real, point.imag))
        near = propose(rgb[top : top + int(4 * size), left : left + int(4 * size)], 160, LEAST_PROPOSAL / 3, bundle)
        frames += [Frame(point, size), *(Frame(complex(left, top), 1) @ p.frame for p in near)]
    meshed = [fit_mesh(rgb, frame, bundle) for frame in frames if abs(frame.origin - point) < frame.scale]
    at_point = [m for m in meshed if abs(m.placement.frame.origin - point) < 0.7 * m.placement.frame.scale]
    best = max(at_point, key=lambda m: m.odds, default=None)
    if best is None or best.odds < LEAST_EVIDENCE_AT_CLICK:
        raise FacecoreError("No face could be made out there. Click on the nose, or try a clearer photo.")
    return describe(rgb, best.landmarks, bundle, [face.frame for face in faces_in(rgb, bundle)])


def _verify(rgb: np.ndarray, proposals: list[Proposal], known: list[MeshFit], bundle: Bundle) -> list[MeshFit]:
    found = list(known)
    for proposal in sorted(proposals, key=lambda p: -p.score):
        if proposal.frame.scale < LEAST_FACE_PX or any(same_face(proposal.frame, f.placement.frame) for f in found):
            continue
        needed = LEAST_EVIDENCE - 2 * np.log(proposal.score / (1 - proposal.score + 1e-6))
        meshed = fit_mesh(rgb, proposal.frame, bundle)
        if meshed.odds < 0 and proposal.score > 0.5:  # a sure proposal may have its roll wrong
            turned = (fit_mesh(rgb, proposal.frame @ Frame(0, turn), bundle) for turn in (1j, -1, -1j))
            meshed = max(turned, key=lambda m: m.odds)
        if meshed.odds > max(needed, 0) and not any(
            same_face(meshed.placement.frame, f.placement.frame) for f in found
        ):
            found.append(meshed)
    return found


def fit_mesh(rgb: np.ndarray, frame: Frame, bundle: Bundle, most_passes: int = MOST_PASSES) -> MeshFit:
    """Run the landmark network, each time on the crop that its last answer implies, until the crop settles."""
    mean_shape = bundle.model("mesh", Mesh).mean_shape
    for attempt in range(most_passes):
        points, odds = bundle.run("landmarks", LANDMARK_WINDOW.crop(rgb, frame).transpose(2, 0, 1)[None])
        half = LANDMARK_WINDOW.side_px / 2
        landmarks = (frame @ LANDMARK_WINDOW.frame).outward(points[0] + np.array([half, half, 0]))
        placement = Placement.of(landmarks, mean_shape)
        moved = abs(placement.frame.origin - frame.origin) + abs(placement.frame.axis - frame.axis)
        if odds[0] < -4 or (attempt and moved < SETTLED_WITHIN * frame.scale):
            break
        frame = placement.frame
    return MeshFit(landmarks, placement, float(odds[0]))


def age_and_sex(rgb: np.ndarray, frame: Frame, bundle: Bundle) -> tuple[float, str]:
    """Estimate both from the face in a frame, and from its mirror image."""
    crop = ATTRIBUTE_WINDOW.crop(rgb, frame)
    log_chances, female_odds = bundle.run("attributes", np.stack([crop, cv2.flip(crop, 1)]).transpose(0, 3, 1, 2))
    below = np.exp(log_chances).mean(0).cumsum()
    median_age = np.interp(0.5, below, np.arange(len(below)) + 0.5)
    return float(median_age), "female" if female_odds.mean() > 0 else "male"


def describe(rgb: np.ndarray, landmarks: np.ndarray, bundle: Bundle, everyone: Sequence[Frame] = ()) -> Face:
    """Return the face with these landmarks, with its angles and its estimated age and sex."""
    placement = Placement.of(landmarks, bundle.model("mesh", Mesh).mean_shape)
    age, sex = age_and_sex(rgb, placement.frame, bundle)
    left, top, right, bottom = map(float, (*landmarks[:, :2].min(0), *landmarks[:, :2].max(0)))
    return Face(
        photo=rgb,
        box=(left, top, right, bottom),
        landmarks=landmarks,
        yaw=true_yaw(placement.yaw),
        pitch=placement.pitch,
        roll=placement.roll,
        age=float(round(age)),
        sex=sex,
        frame=placement.frame,
        neighbours=tuple(frame for frame in everyone if not same_face(frame, placement.frame)),
    )
