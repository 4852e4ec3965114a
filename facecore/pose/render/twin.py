"""The half of a head that a photo from the side hides, made from the half that it shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.geometry.mesh import MIRROR_XYZ
from facecore.pose.head import Head
from facecore.pose.options import HALF_HIDDEN_YAW, ONE_SIDED_YAW
from facecore.pose.render.canvas import FLOOR, Canvas, faded, fine_weight, mixed
from facecore.pose.render.flow import Flow
from facecore.pose.render.grid import GRID, X, Y, chance_of
from facecore.pose.render.layers import laid_on
from facecore.pose.render.motion import Motion

# Face heights.
SKULL_WH, SKULL_RISE = (0.53, 0.58), 0.33  # half an oval, outside which hair is not repeated
SEAM = (0.01, -0.025)  # from the midline towards the hidden side, over which the halves join
THROAT = 0.1  # below the chin
FIRST_BAND, WIDEST = 0.26, 0.8  # from the midline: the twin starts as a band on the cheek, and widens both ways
# The differences of sines over which it widens, for a photo from the side and one half turned.
SOON, LATE = (0.05, 0.3), (0.6, 0.78)


def mirrored_share(head: Head, rotation: np.ndarray) -> float:
    """Return from 0, for a view that stretching can give, to 1, for one whose hidden half is all a mirror image."""
    if abs(head.yaw) <= ONE_SIDED_YAW:
        return 0
    return float(ramp(head.opened(rotation), *(SOON if abs(head.yaw) > HALF_HIDDEN_YAW else LATE)))


@dataclass(frozen=True)
class Twin:
    """The mirror image replaces what lies beyond a seam, so no feature is ever seen twice."""

    rgba: np.ndarray  # the head without its neck
    across: np.ndarray  # coarse: how far each place lies from the midline, towards the hidden side
    upper: np.ndarray  # coarse: above the jaw, where the twin's outline replaces the photo's
    neck: np.ndarray  # RGBA: the neck carried straight up behind the jaw, where it stays
    area: np.ndarray  # coarse: all that it may cover

    @classmethod
    def of(cls, canvas: Canvas, motion: Motion, person: np.ndarray) -> "Twin":
        head, relief = motion.head, motion.relief
        across = cv2.transform(cv2.merge([X, Y, relief.receding]), head.placement.rotation.T[:1])
        across = canvas.from_grid((across - relief.lopsidedness[..., 0]) * float(np.sign(head.sideways)))
        skull = ramp(np.hypot(X / SKULL_WH[0], (Y + SKULL_RISE) / SKULL_WH[1]), 1.03, 0.97)
        body = canvas.chance(Part.NECK, Part.CLOTHES, Part.COVER) * (1 - canvas.from_grid(relief.face))
        taken = canvas.from_grid(np.maximum(skull, ramp(relief.apart, 0.025, 0.01))) * ramp(body, 0.7, 0.3)
        rgba = faded(person, fine_weight(taken, person.shape))
        _keep_gaze(rgba, canvas.frame.inward(head.points)[regions.EYES[1 - head.far_side]], canvas.face_px)
        upper, area = canvas.from_grid(ramp(Y, 0.25, 0.1)), canvas.from_grid(np.hypot(X, Y + 0.1) < 0.8)
        return cls(rgba, across, upper, _standing_neck(canvas, head, person), area)

    def joined(self, own: np.ndarray, flow: Flow, canvas: Canvas, motion: Motion, rotation: np.ndarray) -> np.ndarray:
        """Return a view of the person, `own`, with the hidden half in place."""
        share, mirrored = mirrored_share(motion.head, rotation), rotation * np.outer(MIRROR_XYZ, MIRROR_XYZ)
        inner, outer = FIRST_BAND * (1 - share), FIRST_BAND + share * (WIDEST - FIRST_BAND)
        band = ramp(self.across + inner, *SEAM) * ramp(-self.across - outer, *SEAM)
        other = flow if np.allclose(mirrored, rotation) else Flow.of(canvas, motion, mirrored)
        twin = _reflected(other.carry(faded(self.rgba, fine_weight(band, own.shape))), canvas.frame)
        if abs(motion.head.yaw) > HALF_HIDDEN_YAW:  # its far side is a profile, which would show round the twin
            replaced = flow.carry(ramp(self.across, 0.05, 0.1) * self.upper) * float(ramp(share, 0.8, 1))
            own = laid_on(faded(own, fine_weight(1 - replaced, own.shape)), cv2.convertScaleAbs(self.neck, alpha=share))
        return laid_on(twin, own)


def _standing_neck(canvas: Canvas, head: Head, person: np.ndarray) -> np.ndarray:
    below_chin = Y - float(head.points[regions.CHIN, 1])
    throat = chance_of(canvas.parsing, GRID.frame, X.shape, Part.NECK)[np.abs(below_chin[:, 0] - THROAT).argmin()]
    column = canvas.from_grid(ramp(throat, 0.3, 0.9) * ramp(below_chin, -0.45, -0.35) * ramp(below_chin, 0.3, 0.2))
    skin = local_mean(canvas.small, grown(ramp(canvas.chance(Part.NECK), 0.6, 0.9), -2) + FLOOR, 3.0)
    plain = resized(cv2.cvtColor(cv2.convertScaleAbs(skin), cv2.COLOR_RGB2RGBA), person.shape)
    return faded(plain, cv2.min(fine_weight(column, person.shape), cv2.extractChannel(person, 3)))


def _reflected(picture: np.ndarray, frame: Frame) -> np.ndarray:
    there, back = (np.vstack([f.matrix, [0, 0, 1]]) for f in (frame, frame.inverse()))
    return cv2.warpAffine(picture, (back * MIRROR_XYZ @ there)[:2], picture.shape[1::-1])


def _keep_gaze(rgba: np.ndarray, eye: np.ndarray, face_px: float) -> None:
    """Flip what shows between the lids, so that in the mirror image it looks the same way as the real eye."""
    box = Box.around(eye, 0, rgba.shape)
    patch = rgba[box.slices]
    opening = regions.region_mask(eye[:, :2] - [box.left, box.top], [range(len(eye))], patch.shape)
    both = ramp(blur(opening * opening[:, ::-1], 0.004 * face_px + 0.3), 0.5, 0.95)
    patch[:] = mixed(patch, cv2.flip(patch, 1), both)
