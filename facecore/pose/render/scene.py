"""A picture of a head, ready to be drawn at any angles."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import grown, resized
from facecore.pose.render.canvas import Canvas, fine_weight, mixed
from facecore.pose.render.enlarging import enlarge
from facecore.pose.render.flow import Flow
from facecore.pose.render.grain import Grain
from facecore.pose.render.layers import Layers, laid_on
from facecore.pose.render.motion import Motion
from facecore.pose.render.twin import Twin, mirrored_share

MOST_FACE_PX = 640  # a larger head is turned at this size, and its finer detail follows
STILL_PX = 0.2  # where nothing moves as far as this, the picture keeps its own pixels


@dataclass(frozen=True)
class Scene:
    """All that does not depend on the angles. It is worked out once for a face and a picture of it."""

    picture: np.ndarray
    box: Box  # the part that the canvas shows
    motion: Motion
    canvas: Canvas
    layers: Layers
    grain: Grain

    @classmethod
    def of(cls, picture: np.ndarray, frame: Frame, parsing: Parsing, motion: Motion) -> "Scene":
        """The frames of the picture and the parsing lead to face heights about the pivot."""
        box = Box.around(frame.inward(motion.reach), 0, picture.shape)
        shape_hw, to_picture = box.grid(1 / frame.scale / MOST_FACE_PX)
        canvas = Canvas.of(np.ascontiguousarray(resized(picture[box.slices], shape_hw)), frame @ to_picture, parsing)
        return cls(picture, box, motion, canvas, Layers.of(canvas, motion), Grain.of(canvas, motion.relief))

    @cached_property
    def twin(self) -> Twin:
        return Twin.of(self.canvas, self.motion, self.layers.person)

    def draw(self, rotation: np.ndarray) -> np.ndarray:
        canvas, layers, flow = self.canvas, self.layers, Flow.of(self.canvas, self.motion, rotation)
        person = flow.carry(layers.person)
        stirred = grown((cv2.magnitude(*cv2.split(flow.coarse)) > STILL_PX).astype(np.float32), 2)
        if mirrored_share(self.motion.head, rotation):
            person = self.twin.joined(person, flow, canvas, self.motion, rotation)
            stirred = np.maximum(stirred, self.twin.area)
        turned = laid_on(person, layers.backdrop)
        self.grain.add_to(turned, flow)
        flow.smooth_folds(turned)
        cv2.copyTo(canvas.rgb, (fine_weight(stirred, turned.shape) == 0).view(np.uint8), turned)
        if layers.cover.any():
            turned = mixed(turned, canvas.rgb, layers.cover)
        result, own = self.picture.copy(), self.picture[self.box.slices]
        if turned.shape == own.shape:
            result[self.box.slices] = turned
        else:
            stirred *= 1 - layers.cover
            moved = resized(stirred, turned.shape) * person[..., 3] * np.float32(1 / 255)
            still = (1 - moved) * resized(1 - stirred * layers.hole, turned.shape)
            enlarge(own, canvas.rgb, turned, flow, moved, still, result[self.box.slices])
        return result
