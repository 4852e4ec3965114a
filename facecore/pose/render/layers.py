"""A picture as three layers: what is behind the person, the person, and what is held in front of their face."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parts import HEAD_PARTS, Part
from facecore.geometry.filters import blur, grown, ramp, resized, spread
from facecore.geometry.matting import ColourMatte
from facecore.pose.render.canvas import Canvas, faded, mixed
from facecore.pose.render.cover import held_cover
from facecore.pose.render.grid import GRID, X, Y
from facecore.pose.render.infill import continued
from facecore.pose.render.motion import Motion

NEIGHBOUR_FEATURES = 0.36  # face heights from a neighbour's centre
MATTE_FACE_PX = 320  # a finer outline than this is not seen


def laid_on(rgba: np.ndarray, under: np.ndarray) -> np.ndarray:
    """Return RGBA, whose colours are already multiplied by its opacity, over RGB or over its like."""
    through = faded(under, cv2.bitwise_not(cv2.extractChannel(rgba, 3)))
    return cv2.add(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB) if under.shape[2] == 3 else rgba, through, through)


@dataclass(frozen=True)
class Layers:
    backdrop: np.ndarray
    person: np.ndarray  # RGBA, with its colours multiplied by its opacity
    hole: np.ndarray  # coarse; where the backdrop is not the picture's own
    cover: np.ndarray  # coarse

    @classmethod
    def of(cls, canvas: Canvas, motion: Motion) -> "Layers":
        rgb, face, cover = canvas.rgb, canvas.from_grid(motion.relief.face), held_cover(canvas, motion.head)
        person = canvas.chance(*HEAD_PARTS, Part.CLOTHES, Part.COVER)
        person = np.maximum(person, np.maximum(grown(face, -3), cover * face))  # the face goes on behind a hand
        alpha = _matte(canvas, person)
        hole = grown(ramp(np.maximum(person, resized(alpha, person.shape) / np.float32(255)), 0.1, 0.3), 1)
        usable = 1 - grown(hole, 1)  # a little further out, the head has left no trace
        for neighbour in motion.head.neighbours:  # whose eyes must not be repeated
            if abs(neighbour.origin) < GRID.side:
                usable *= (
                    canvas.from_grid(np.abs(X + 1j * Y - neighbour.origin) < NEIGHBOUR_FEATURES * neighbour.scale) == 0
                )
        backdrop = mixed(rgb, continued(rgb, usable, canvas.from_grid(motion.receding)), hole)
        if cover.any():
            hidden, features = grown(cover, 2), grown(canvas.from_grid(motion.relief.features), 1)
            skin = ramp(canvas.chance(Part.SKIN, Part.NECK, Part.BEARD), 0.5, 0.9) * (1 - hidden) * (1 - features)
            rgb = mixed(rgb, continued(rgb, skin, hidden * face), blur(hidden, 1.0))
        own = cv2.min(cv2.subtract(rgb, faded(backdrop, ~alpha)), spread(alpha))
        return cls(backdrop, cv2.insertChannel(alpha, cv2.cvtColor(own, cv2.COLOR_RGB2RGBA), 3), hole, cover)


def _matte(canvas: Canvas, person: np.ndarray) -> np.ndarray:
    """Return the person's opacity from 0 to 255, given its coarse chance."""
    sure, clear = grown(ramp(person, 0.6, 0.9), -1), grown(ramp(person, 0.3, 0.1), -1)
    matte = ColourMatte.of(canvas.small, ramp(person, 0.25, 0.7), sure, clear, 1.5, 0.12)
    step = max(1, round(canvas.face_px / MATTE_FACE_PX))
    alpha = matte.alpha(resized(canvas.rgb, tuple(max(1, side // step) for side in canvas.rgb.shape[:2])))
    return resized(cv2.convertScaleAbs(alpha, alpha=255), canvas.rgb.shape)
