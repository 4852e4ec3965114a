"""Turn a head: the public calls, and the checks on what they are given."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face, check_face, checked_number
from facecore.face.prepared import Latest
from facecore.geometry import regions
from facecore.geometry.filters import spread
from facecore.photo import Alpha
from facecore.pose.options import METHODS, PITCH_RANGE, SIZE_PX, SIZE_RANGE, VIEW_YAWS, YAW_RANGE
from facecore.pose.render.bust import Bust
from facecore.pose.render.portrait import Portrait

# Degrees. The head takes inputs to 45; the rest is room for the error of the estimate, and for the camera's height.
MOST_INPUT_YAW = {"head": 64.0, "paper": 22.5}
MOST_INPUT_PITCH = 40.0


@dataclass(frozen=True)
class View:
    picture: np.ndarray
    landmarks: np.ndarray  # 468 x 3, in the picture's pixels


@dataclass(frozen=True)
class PreparedTurn:
    """The work that is kept from one angle to the next, for the last size asked for."""

    portrait: Latest[Portrait] = field(default_factory=Latest)
    bust: Latest[Bust] = field(default_factory=Latest)

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "PreparedTurn":
        return cls()


def turn(face: Face, yaw: float = 0, pitch: float = 0, *, method: str = "head", size: int = SIZE_PX) -> np.ndarray:
    """Return a square, upright RGB portrait of the face at absolute angles; +yaw is nose right, +pitch is nose up.

    The method "head" draws the whole head in its surroundings; "paper" draws the face alone, as Asthana et al. do.
    """
    return view(face, yaw, pitch, method=method, size=size).picture


def view(face: Face, yaw: float = 0, pitch: float = 0, *, method: str = "head", size: int = SIZE_PX) -> View:
    """Do the work of `turn`, and also return where the landmarks went."""
    yaw, pitch = checked_number("yaw", yaw, YAW_RANGE), checked_number("pitch", pitch, PITCH_RANGE)
    if method == "head":
        picture, points = bust_of(face, size).draw(yaw, pitch)
        return View(picture, points[: regions.POINT_COUNT])
    from facecore.pose.regression.synthesis import synthesise  # SciPy is slow to import

    portrait = _portrait(face, method, size)
    if pitch:
        raise FacecoreError(
            "The paper's method turns a face only sideways. Leave the pitch at 0, or use the whole head."
        )
    return View(*synthesise(portrait, yaw, default_bundle()))


def turned_alpha(face: Face, alpha: Alpha, yaw: float, pitch: float, size: int) -> Alpha:
    """Return a cut-out's transparency in a view of the whole head: how much the view changes on black."""
    on_white = bust_of(face, size)
    on_black = Bust.of(on_white.portrait.showing(cv2.subtract(face.photo, spread(~alpha))), default_bundle())
    shining_through = cv2.subtract(on_white.draw(yaw, pitch)[0], on_black.draw(yaw, pitch)[0])
    return ~shining_through.min(axis=2)


def six_views(face: Face, *, method: str = "head", size: int = SIZE_PX) -> dict[float, View]:
    """Return the paper's six synthetic views, by yaw."""
    return {yaw: view(face, yaw, method=method, size=size) for yaw in VIEW_YAWS}


def bust_of(face: Face, size: int = SIZE_PX) -> Bust:
    portrait, bundle = _portrait(face, "head", size), default_bundle()
    return face.prepared(PreparedTurn.of, bundle).bust.get(len(portrait.rgb), lambda: Bust.of(portrait, bundle))


def _portrait(face: Face, method: str, size: int) -> Portrait:
    check_face("the photo", face)
    if method not in METHODS:
        raise FacecoreError(f"The method must be {' or '.join(map(repr, METHODS))}, not {method!r}.")
    side_px = round(checked_number("size", size, SIZE_RANGE))
    if abs(face.yaw) > MOST_INPUT_YAW[method]:
        advice = "turned 45° or less" if method == "head" else "from the front, or turn the whole head instead"
        raise FacecoreError(f"This face is turned too far, by about {abs(face.yaw):.0f}°. Use a photo {advice}.")
    if abs(face.pitch) > MOST_INPUT_PITCH:
        raise FacecoreError(
            f"This face is tilted too far {'up' if face.pitch > 0 else 'down'}. Use a more level photo."
        )
    bundle = default_bundle()
    return face.prepared(PreparedTurn.of, bundle).portrait.get(side_px, lambda: Portrait.of(face, side_px, bundle))
