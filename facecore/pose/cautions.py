"""When a photo cannot be turned, and when a view of it cannot be good."""

import numpy as np

from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.face.parsing import Parsing
from facecore.face.parts import PARSER_FACE_PX, Part
from facecore.geometry import regions
from facecore.geometry.box import Box
from facecore.pose.options import HALF_HIDDEN_YAW, ONE_SIDED_YAW, SATURATED_YAW

# Degrees.
MOST_INPUT_YAW = {"head": 64.0, "paper": 22.5}
MOST_INPUT_PITCH = 40.0
GOOD_TURN, GOOD_NOD = 40.0, 25.0  # from the photo's own angles
GOOD_OPENING = 35.0  # less towards the side that a turned photo hides
SLIGHT_TURN = 5.0
LEAST_MARGIN = 0.08  # face heights from the eyes and the mouth to the photo's edge
COVERED_SHARE = 0.02  # of the box round the face


class RoughViewWarning(UserWarning):
    """The photo does not hold what a view needs, so the view will not pass for a photograph."""


def check_pose(face: Face, method: str) -> None:
    if abs(face.yaw) > (most := MOST_INPUT_YAW[method]):
        good = f"A photo within {HALF_HIDDEN_YAW:g}° of the front works best."
        advice = good if method == "head" else "Use a photo from the front, or turn the whole head instead."
        raise FacecoreError(f"This face is turned too far: about {abs(face.yaw):.0f}°, of {most:g}° at most. {advice}")
    if abs(face.pitch) > MOST_INPUT_PITCH:
        raise FacecoreError(
            f"This face is tilted too far {'up' if face.pitch > 0 else 'down'}. Use a more level photo."
        )


def caution(face: Face, yaw: float, pitch: float, method: str) -> str:
    """Return why a view cannot be good, or nothing."""
    if method == "paper":
        return f"Views past {SATURATED_YAW:g}° are unverified." if abs(yaw) > SATURATED_YAW else ""
    turn, nod = yaw - face.yaw, pitch - face.pitch
    opens = turn * face.yaw < 0
    if opens and abs(face.yaw) > HALF_HIDDEN_YAW and abs(turn) > SLIGHT_TURN:
        return (
            "The photo hides half of this face, so that half is a mirror image and will look wrong. "
            f"Use a photo within {HALF_HIDDEN_YAW:g}° of the front."
        )
    good_turn = GOOD_OPENING if opens and abs(face.yaw) > ONE_SIDED_YAW else GOOD_TURN
    if abs(turn) > good_turn or abs(nod) > GOOD_NOD:
        return (
            f"The photo shows too little for this view, so it looks stretched. Stay within {good_turn:g}° of the "
            f"photo's angle sideways, and {GOOD_NOD:g}° up or down."
        )
    if max(abs(turn), abs(nod)) <= SLIGHT_TURN:
        return ""
    corners = face.landmarks[regions.OUTER_EYE_CORNERS + regions.MOUTH_CORNERS, :2]
    if np.minimum(corners, face.photo.shape[1::-1] - corners).min() < LEAST_MARGIN * face.frame.scale:
        return "The photo's edge cuts this face, so the part beside that edge is stretched."
    if face.prepared(_covered_share, default_bundle()) > COVERED_SHARE:
        return "Something covers part of this face. It may bend with the turn, and what was behind it is a guess."
    return ""


def _covered_share(face: Face, bundle: Bundle) -> float:
    """Count only inside the photo, since to the parser its edge covers a face too."""
    shape_hw, view = Box.around(face.landmarks, 0, face.photo.shape).grid(face.frame.scale / PARSER_FACE_PX)
    return float((face.prepared(Parsing.of, bundle).seen_through(view, shape_hw, Part.COVER) > 0.5).mean())
