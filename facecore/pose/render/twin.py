"""The half of a head that a photo from the side hides, made from the half that it shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parts import FACE_PARTS, HEAD_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.geometry.matting import ColourMatte
from facecore.geometry.mesh import MIRROR_XYZ
from facecore.pose.head import Head
from facecore.pose.render.canvas import FLOOR, Canvas, faded, fine_weight, mixed
from facecore.pose.render.flow import Flow
from facecore.pose.render.grid import GRID, X, Y, chance_of
from facecore.pose.render.motion import Motion

# Face heights.
SKULL_WH, SKULL_RISE = (0.53, 0.58), 0.33  # half an oval, outside which hair is not repeated
SEAM = (0.01, -0.025)  # from the midline towards the hidden side, over which the halves join
FIRST_BAND, WIDEST = 0.26, 0.8  # from the midline: the twin starts as a band on the cheek, and widens both ways
MATTE_FACE_PX = 320  # a finer outline than this is not seen
THROAT = 0.1  # below the chin


@dataclass(frozen=True)
class Twin:
    """The mirror image replaces what lies beyond a seam, so no feature is ever seen twice."""

    rgba: np.ndarray  # the head without its neck, with its colours multiplied by its opacity
    across: np.ndarray  # coarse: how far each place lies from the midline, towards the hidden side
    neck: np.ndarray  # the picture, with the neck carried straight up behind the jaw
    throat: np.ndarray  # coarse: where that stays, since a jaw that goes so far would draw the throat away
    head: np.ndarray  # coarse: what is in front of it

    @classmethod
    def of(cls, canvas: Canvas, motion: Motion, picture: np.ndarray) -> "Twin":
        head, relief = motion.head, motion.relief
        person = np.maximum(canvas.chance(*HEAD_PARTS), grown(canvas.from_grid(relief.face), -3))
        across = cv2.transform(cv2.merge([X, Y, relief.receding]), head.placement.rotation.T[:1])
        across = canvas.from_grid((across - relief.lopsidedness[..., 0]) * float(np.sign(head.sideways)))
        skull = ramp(np.hypot(X / SKULL_WH[0], (Y + SKULL_RISE) / SKULL_WH[1]), 1.03, 0.97)
        body = canvas.chance(Part.NECK, Part.CLOTHES, Part.COVER) * (1 - canvas.from_grid(relief.face))
        taken = canvas.from_grid(np.maximum(skull, ramp(relief.apart, 0.025, 0.01))) * ramp(body, 0.7, 0.3)
        opacity = cv2.multiply(_matte(canvas, person), fine_weight(taken, picture.shape), scale=1 / 255)
        rgba = faded(picture, opacity)
        return cls(rgba, across, *_standing_neck(canvas, head, person), ramp(person - body, 0.3, 0.8))

    def joined(
        self, own: np.ndarray, flow: Flow, canvas: Canvas, motion: Motion, rotation: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a view, `own`, with the hidden half in place, and the coarse weight of what was added."""
        share, mirrored = motion.head.mirrored_share(rotation), rotation * np.outer(MIRROR_XYZ, MIRROR_XYZ)
        inner, outer = FIRST_BAND * (1 - share), FIRST_BAND + share * (WIDEST - FIRST_BAND)
        band = ramp(self.across + inner, *SEAM) * ramp(-self.across - outer, *SEAM)
        other = flow if np.allclose(mirrored, rotation) else Flow.of(canvas, motion, mirrored)
        twin = _reflected(other.carry(faded(self.rgba, fine_weight(band, own.shape))), canvas.frame)
        standing = share * self.throat * (1 - flow.carry(self.head))
        own = mixed(own, self.neck, standing)
        opacity = cv2.extractChannel(twin, 3)
        joined = cv2.add(cv2.cvtColor(twin, cv2.COLOR_RGBA2RGB), faded(own, cv2.bitwise_not(opacity)))
        return joined, np.maximum(resized(opacity, band.shape) / np.float32(255), standing)


def _matte(canvas: Canvas, person: np.ndarray) -> np.ndarray:
    """Return the head's opacity from 0 to 255, given its coarse chance."""
    sure, clear = grown(ramp(person, 0.6, 0.9), -1), grown(ramp(person, 0.3, 0.1), -1)
    matte = ColourMatte.of(canvas.small, ramp(person, 0.25, 0.7), sure, clear, 1.5, 0.12)
    step = max(1, round(canvas.face_px / MATTE_FACE_PX))
    alpha = matte.alpha(resized(canvas.rgb, tuple(max(1, side // step) for side in canvas.rgb.shape[:2])))
    return resized(cv2.convertScaleAbs(alpha, alpha=255), canvas.rgb.shape)


def _reflected(picture: np.ndarray, frame: Frame) -> np.ndarray:
    there, back = (np.vstack([f.matrix, [0, 0, 1]]) for f in (frame, frame.inverse()))
    return cv2.warpAffine(picture, (back * MIRROR_XYZ @ there)[:2], picture.shape[1::-1])


def _standing_neck(canvas: Canvas, head: Head, person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    below_chin = Y - float(head.points[regions.CHIN, 1])
    throat = chance_of(canvas.parsing, GRID.frame, X.shape, Part.NECK)[np.abs(below_chin[:, 0] - THROAT).argmin()]
    column = canvas.from_grid(ramp(throat, 0.3, 0.9) * ramp(below_chin, -0.45, -0.35)) * ramp(person, 0.3, 0.7)
    neck = ramp(canvas.chance(Part.NECK), 0.6, 0.9)
    skin = cv2.convertScaleAbs(local_mean(canvas.small, grown(neck, -2) + FLOOR, 3.0))
    behind_jaw = blur(grown(ramp(canvas.chance(*FACE_PARTS), 0.1, 0.4), 2), 1.0)
    far = canvas.from_grid(ramp(X * float(np.sign(head.sideways)), -0.2, 0.0))
    return mixed(canvas.rgb, resized(skin, canvas.rgb.shape), behind_jaw), np.maximum(column, neck) * far
