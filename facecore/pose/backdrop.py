"""What lies behind the shell: the portrait with its face and ears taken off, leaving a skull on a neck."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.geometry.warp import look_up, pixel_places
from facecore.pose.paint import grain_of, mixed, painted
from facecore.pose.portrait import COARSE, Portrait

# Face heights about the pivot.
EARS_Y = (-0.3, 0.16)
NAPE_Y = (0.0, 0.12)  # where the hair behind an ear gives way to the neck
# The back of a head, by height: how far its width has gone from the skull's to the neck's.
NARROWING = {-0.3: 0.0, -0.15: 0.15, 0.0: 0.5, 0.12: 0.88, 0.22: 1.0}
SKULL_HALF_WIDTH, NECK_HALF_WIDTH = (0.42, 0.52), (0.25, 0.4)
SKULL_BULGE = 0.17  # how much further the back of the skull reaches than its side
NECK_LEAN = 0.07  # how far the top of the neck follows the face
HAIR_GRAIN, SKIN_GRAIN = 0.03, 0.012  # the coarsest detail that is copied
FLOOR = 1e-6  # keeps a mean defined where a mask is empty


@dataclass(frozen=True)
class Backdrop:
    rgb: np.ndarray
    portrait: Portrait

    @classmethod
    def of(cls, portrait: Portrait) -> "Backdrop":
        (x, y), masks, small, shape = portrait.places, portrait.masks, portrait.small, portrait.rgb.shape
        skin = ramp(portrait.skin, 0.1, 0.3)
        ears = skin * (y > EARS_Y[0]) * (y < EARS_Y[1]) * (np.abs(x) < 0.7)
        brow = skin * (y < 0) * grown(portrait.face_area, 11)
        beard = ramp(masks.face_skin, 0.4, 0.6) * grown(portrait.face_area, 6)
        hole = grown(np.maximum.reduce([portrait.face_area, ears, brow, beard]), 1.5)
        kept, inland = 1 - grown(hole, 1), _inland(portrait)
        body = ramp(inland, -0.01, 0.01)

        hair = grown(ramp(masks.hair, 0.7, 1), -1)
        cheeks = portrait.region(*regions.CHEEKS) * masks.face_skin
        throat = grown(ramp(masks.body_skin, 0.6, 0.9), -1) * (y > 0.2) * (y < 0.7) * kept
        neck = local_mean(small, throat + 0.15 * cheeks + FLOOR, 4.0)
        crown = grown(ramp(masks.face_skin, 0.6, 0.9), -1) * (y < EARS_Y[0])
        scalp = local_mean(small, hair * (y < 0.3) + crown * (kept + 0.3 * float(hair.sum() < 30)) + FLOOR, 2.5)
        # Hair that ends above the ears is no guide to what lies behind them.
        cropped = grown(ramp(masks.hair, 0.05, 0.3), 1) * ramp(y, 0.05, -0.05) * (1 - _long_hair(portrait))
        around = local_mean(small, kept * (1 - grown(body, 1)) * (1 - skin) * (1 - cropped) + FLOOR, 1.5)
        nape = ramp(y, *NAPE_Y)
        fill = mixed(scalp, neck, nape)
        joined = kept * grown(body, -1) * ramp(portrait.head, 0.6, 0.9)  # the fill meets these pixels without a step
        fill = mixed(fill, fill + local_mean(small - fill, joined + FLOOR, 1.2), ramp(blur(joined, 3.0), 0, 0.3))

        face_px = 1 / portrait.frame.scale
        hairy = body * (1 - nape) * ramp(blur(crown * kept, 4), 0.15, 0) + (1 - body) * _long_hair(portrait)
        grain = resized(hairy, shape) * grain_of(portrait.rgb, hair, HAIR_GRAIN * face_px, shape)
        grain += resized(body * (1 - hairy), shape) * grain_of(portrait.rgb, cheeks, SKIN_GRAIN * face_px, shape)
        outline = ramp(resized(inland, shape) + 0.03 * grain, -0.006, 0.006)
        back = mixed(painted(around, shape), painted(fill, shape), outline)
        return cls(mixed(portrait.rgb, painted(back, shape, grain), blur(hole, 0.8)), portrait)

    def seen(self, rotation: np.ndarray, bared: float) -> np.ndarray:
        """Return the backdrop with the back of the skull swung out on the side that the face has left."""
        rgb = self.rgb if bared == 1 else cv2.addWeighted(self.rgb, bared, self.portrait.rgb, 1 - bared, 0)
        (x, y), now, then = self.portrait.places, float(rotation[2, 0]), self.portrait.sideways
        swing = np.maximum(-np.sign(x) * now, 0) ** 2 - np.maximum(-np.sign(x) * then, 0) ** 2
        near = ramp(np.abs(x), 1.1, 0.62)
        skull = np.clip(x / 0.45, -1, 1) * ramp(y, -1.1, -0.35) * ramp(y, 0.4, -0.1)
        neck = ramp(y, -0.1, 0.25) * ramp(y, 0.8, 0.35)
        move = near * (SKULL_BULGE * swing * skull + NECK_LEAN * (now - then) * neck) / self.portrait.frame.scale
        places = pixel_places(rgb.shape)
        places[..., 0] -= resized(move, rgb.shape)
        return look_up(rgb, places)


def _long_hair(portrait: Portrait) -> np.ndarray:
    """Return how much hair hangs beside the jaw, on each pixel's side."""
    x, y = portrait.places
    beside = (y > 0.1) & (y < 0.35) & (np.abs(x) > 0.35) & (np.abs(x) < 0.55)
    left, right = (ramp(portrait.masks.hair[beside & side].mean(), 0.15, 0.5) for side in (x < 0, x > 0))
    return np.where(x < 0, left, right).astype(np.float32)


def _inland(portrait: Portrait) -> np.ndarray:
    """Return how far each pixel lies inside the outline of a skull on a neck."""
    x, y = portrait.places
    neck = _half_widths(portrait, portrait.skin, (0.3, 0.45), NECK_HALF_WIDTH)
    skull = _half_widths(portrait, portrait.head, (-0.36, -0.28), SKULL_HALF_WIDTH)
    narrowing = np.interp(y[:, :1], list(NARROWING), list(NARROWING.values()))
    half_widths = skull + narrowing * (neck - skull)
    below = np.minimum(x + half_widths[:, :1], half_widths[:, 1:] - x).astype(np.float32)
    above = (blur(np.maximum(portrait.head, grown(portrait.face_area, 1)), 1.5) - 0.5) * 0.07
    if abs(portrait.sideways) > 0.2:  # a turned brow juts out past the skull
        above = np.minimum(above, below)
    return above + ramp(y, -0.4, -0.3) * (below - above)


def _half_widths(
    portrait: Portrait, mask: np.ndarray, heights: tuple[float, float], limits: tuple[float, float]
) -> np.ndarray:
    """Return how far a mask reaches left and right of the pivot, at its narrowest between two heights."""
    x, y = portrait.places
    rows = (y[:, 0] > heights[0]) & (y[:, 0] < heights[1])
    left, right = ((mask * (side * x > 0))[rows].sum(1).min() * COARSE.frame.scale for side in (-1, 1))
    if abs(portrait.sideways) > 0.2:  # the face hides the far edge
        left = right = left if portrait.sideways > 0 else right
    return np.clip([left, right], *limits)
