"""A picture of a head, ready to be drawn at any angles."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized, spread
from facecore.pose.render.canvas import FLOOR, MID_GREY, Canvas, mixed
from facecore.pose.render.enlarging import enlarge
from facecore.pose.render.flow import Flow
from facecore.pose.render.grain import Grain
from facecore.pose.render.motion import Motion
from facecore.pose.render.twin import Twin

MOST_FACE_PX = 640  # a larger head is turned at this size, and its finer detail follows
SLIGHT_PX = 0.2  # a head that moves less than this has not come out from behind anything


@dataclass(frozen=True)
class Scene:
    """All that does not depend on the angles. It is worked out once for a face and a picture of it."""

    picture: np.ndarray
    box: Box  # the part that the canvas shows
    motion: Motion
    canvas: Canvas
    held: np.ndarray  # coarse: what stays in front of the face
    moving: np.ndarray  # the canvas's picture without that, as RGBA, which is quicker to look up in
    grain: Grain

    @classmethod
    def of(cls, picture: np.ndarray, frame: Frame, parsing: Parsing, motion: Motion) -> "Scene":
        """The frames of the picture and the parsing lead to face heights about the pivot."""
        box = Box.around(frame.inward(motion.reach), 0, picture.shape)
        shape_hw, to_picture = box.grid(1 / frame.scale / MOST_FACE_PX)
        canvas = Canvas.of(np.ascontiguousarray(resized(picture[box.slices], shape_hw)), frame @ to_picture, parsing)
        held, grain = canvas.from_grid(motion.held), Grain.of(canvas, motion.relief)
        rgb = _uncovered(canvas, held, canvas.from_grid(motion.relief.features), grain) if held.any() else canvas.rgb
        return cls(picture, box, motion, canvas, held, cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), grain)

    @cached_property
    def twin(self) -> Twin:
        return Twin.of(self.canvas, self.motion, self.moving)

    def draw(self, rotation: np.ndarray) -> np.ndarray:
        canvas, flow = self.canvas, Flow.of(self.canvas, self.motion, rotation)
        turned, moved, still = cv2.cvtColor(flow.carry(self.moving), cv2.COLOR_RGBA2RGB), 1 - self.held, self.held
        self.grain.add_to(turned, flow)
        flow.smooth_folds(turned)
        if self.motion.head.mirrored_share(rotation):
            turned, mirrored = self.twin.joined(turned, flow, canvas, self.motion, rotation)
            moved *= 1 - mirrored
        if self.held.any():
            unmoved = ramp(cv2.magnitude(*cv2.split(flow.coarse)), 2 * SLIGHT_PX, SLIGHT_PX)
            moved, still = moved * (1 - flow.carry(grown(self.held, 2))) * (1 - unmoved), np.maximum(still, unmoved)
            turned = mixed(turned, canvas.rgb, still)
        result, own = self.picture.copy(), self.picture[self.box.slices]
        if turned.shape == own.shape:
            result[self.box.slices] = turned
        else:
            moved, still = resized(moved, turned.shape), resized(still, turned.shape)
            enlarge(own, canvas.rgb, turned, flow, moved, still, result[self.box.slices])
        return result


def _uncovered(canvas: Canvas, held: np.ndarray, features: np.ndarray, grain: Grain) -> np.ndarray:
    """Return the picture with what lies beside a held thing carried on behind it. The masks are coarse."""
    hidden = grown(held, 2)
    beside = (1 - grown(hidden, 1)) * (1 - grown(features, 1))
    behind = cv2.convertScaleAbs(local_mean(canvas.small, beside + FLOOR, 2.0))
    skin = grain.scattered(canvas.chance(Part.SKIN) * grain.where * beside)
    behind = cv2.addWeighted(resized(behind, canvas.rgb.shape), 1, spread(skin), 1, -MID_GREY)
    return mixed(canvas.rgb, behind, blur(hidden, 1.0))
