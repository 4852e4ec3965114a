"""Turn a head: the public calls, and the checks on what they are given."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face, check_face, checked_number
from facecore.face.parsing import Parsing
from facecore.face.prepared import Latest
from facecore.geometry.box import Box
from facecore.geometry.filters import luminance, spread
from facecore.photo import Alpha
from facecore.pose.cautions import RoughViewWarning, caution, check_pose
from facecore.pose.framing import Crop, Portrait
from facecore.pose.head import Head
from facecore.pose.options import FRAMES, METHODS, PITCH_RANGE, SIZE_PX, SIZE_RANGE, VIEW_YAWS, YAW_RANGE
from facecore.pose.render.motion import Motion
from facecore.pose.render.scene import Scene


@dataclass(frozen=True)
class View:
    picture: np.ndarray
    landmarks: np.ndarray  # 468 x 3, in the picture's pixels
    caution: str  # why the view cannot be good; empty if it can


@dataclass(frozen=True)
class PreparedTurn:
    """The work that is kept from one angle to the next, for the last portrait and the last crop asked for."""

    parsing: Parsing  # its frame leads to face heights about the pivot
    motion: Motion
    scenes: dict[type, Latest[Scene]] = field(default_factory=lambda: {Portrait: Latest(), Crop: Latest()})

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "PreparedTurn":
        head = face.prepared(Head.of, bundle)
        parsing = face.prepared(Parsing.of, bundle).inside(head.frame)
        return cls(parsing, Motion.of(head, parsing, face.photo))

    def scene(self, photo: np.ndarray, framing: Portrait | Crop) -> Scene:
        frame = self.motion.head.frame.inverse() @ framing.frame
        return Scene.of(framing.cut_from(photo), frame, self.parsing, self.motion)


def turn(
    face: Face,
    yaw: float = 0,
    pitch: float = 0,
    *,
    method: str = "head",
    size: int | None = None,
    frame: str = "portrait",
) -> np.ndarray:
    """Return an RGB picture of the face at absolute angles; +yaw is nose right, +pitch is nose up.

    The frame "portrait" is a square round the head, `size` px wide (512 by default). The frame "photo" is the whole
    photo with the head turned in place, shrunk only if a `size` is given for its longer side.
    The method "head" turns the whole head; "paper" draws the face alone, as Asthana et al. do.
    A view that cannot be good comes with a `RoughViewWarning`.
    """
    turned = view(face, yaw, pitch, method=method, size=size, frame=frame)
    if turned.caution:
        warnings.warn(turned.caution, RoughViewWarning, stacklevel=2)
    return turned.picture


def view(
    face: Face,
    yaw: float = 0,
    pitch: float = 0,
    *,
    method: str = "head",
    size: int | None = None,
    frame: str = "portrait",
) -> View:
    """Do the work of `turn`, and return the landmarks and any caution with the picture."""
    return view_in(framing_of(face, method, size, frame), face, yaw, pitch, method)


def six_views(face: Face, *, method: str = "head", size: int = SIZE_PX) -> dict[float, View]:
    """Return the paper's six synthetic views, by yaw."""
    return {yaw: view(face, yaw, method=method, size=size) for yaw in VIEW_YAWS}


def framing_of(face: Face, method: str, size: int | None, frame: str, part: Box | None = None) -> Portrait | Crop:
    """Check the options, and return the picture that they ask for. The frame "photo" may show just a `part`."""
    check_face("the photo", face)
    for name, value, choices in ("method", method, METHODS), ("frame", frame, FRAMES):
        if value not in choices:
            raise FacecoreError(f"The {name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    side_px = None if size is None else round(checked_number("size", size, SIZE_RANGE))
    check_pose(face, method)
    if frame == "photo":
        if method == "paper":
            raise FacecoreError("The paper's method draws the face alone, so it makes only a portrait.")
        return Crop(part or Box.whole(face.photo.shape), side_px)
    head = face.prepared(Head.of, default_bundle()).frame
    if method == "paper":
        return Portrait.upright(head, side_px or SIZE_PX)
    return Portrait.inside(face.photo.shape, head, side_px or SIZE_PX)


def view_in(framing: Portrait | Crop, face: Face, yaw: float, pitch: float, method: str) -> View:
    yaw = checked_number("yaw", yaw, YAW_RANGE)
    pitch = checked_number("pitch", pitch, (min(PITCH_RANGE[0], face.pitch), max(PITCH_RANGE[1], face.pitch)))
    bundle = default_bundle()
    head = face.prepared(Head.of, bundle)
    to_picture = framing.frame.inverse() @ head.frame
    if method == "paper":
        from facecore.pose.regression.synthesis import synthesise  # SciPy is slow to import

        if pitch:
            raise FacecoreError(
                "The paper's method turns a face only sideways. Leave the pitch at 0, or use the whole head."
            )
        picture, landmarks = synthesise(framing.cut_from(face.photo), to_picture, head.points, yaw, bundle)
    else:
        prepared, rotation = face.prepared(PreparedTurn.of, bundle), head.rotation(yaw, pitch)
        scene = prepared.scenes[type(framing)].get(framing, lambda: prepared.scene(face.photo, framing))
        picture, landmarks = scene.draw(rotation), to_picture.outward(head.turned(rotation))
    return View(picture, landmarks, caution(face, yaw, pitch, method))


def turned_alpha(framing: Portrait | Crop, face: Face, alpha: Alpha, yaw: float, pitch: float) -> Alpha:
    """Return a cut-out's transparency in a view of the whole head, by turning it as a picture of its own."""
    prepared = face.prepared(PreparedTurn.of, default_bundle())
    return luminance(prepared.scene(spread(alpha), framing).draw(prepared.motion.head.rotation(yaw, pitch)))
