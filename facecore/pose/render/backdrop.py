"""What lies behind the shell: the portrait with its face and ears taken off, leaving a skull on a neck."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.geometry.warp import look_up, pixel_places
from facecore.pose.render.paint import FLOOR, HAIR_GRAIN, SKIN_GRAIN, grain_of, mixed, painted
from facecore.pose.render.portrait import COARSE, SIDE, Portrait

# Face heights about the pivot.
EARS_Y = (-0.3, 0.16)
BROWS_Y = -0.4
NECK_SEEN_Y = 0.2
NAPE_Y = (0.0, 0.1)  # where the hair behind an ear gives way to the neck
NAPE_DIP, NAPE_DIP_WIDTH = 0.1, 0.1  # it reaches this much lower at the back
# The back of a head, by height: how far its width has gone from the skull's to the neck's.
NARROWING = {-0.3: 0.0, -0.15: 0.17, 0.0: 0.55, 0.12: 0.86, 0.22: 0.98, 0.3: 1.0}
SKULL_HALF_WIDTH, NECK_HALF_WIDTH = (0.42, 0.52), (0.25, 0.4)
DOME_ASPECT = 0.7  # the crown's half width over its height above the brows
SKULL_BULGE = 0.17  # how much further the back of the skull reaches than its side
FAR_SIDE_SHRINK = 0.4  # of that, by which the other side draws in behind the face
JAW_SHADOW, SHADOW_DROP = 0.3, 0.045  # its depth, and how far below and behind the jaw it falls
BARE_THROAT = (0.03, 0.25)  # its area over the cheeks'


@dataclass(frozen=True)
class Backdrop:
    rgb: np.ndarray
    body: np.ndarray  # coarse; skull, hair and neck
    neck: np.ndarray  # coarse; the painted part, on which the jaw casts its shadow
    portrait: Portrait

    @classmethod
    def of(cls, portrait: Portrait) -> "Backdrop":
        y, masks, shape = portrait.places[1], portrait.masks, portrait.rgb.shape
        inland, long_hair = _inland(portrait), _long_hair(portrait)
        hole = _hole(portrait, inland, long_hair)
        body, kept = ramp(inland, -0.01, 0.01), 1 - grown(hole, 1)
        nape = ramp(y - NAPE_DIP * np.clip(1 - inland / NAPE_DIP_WIDTH, 0, 1), *NAPE_Y)
        hair, cheeks = grown(ramp(masks.hair, 0.7, 1), -1), portrait.region(*regions.CHEEKS) * masks.face_skin
        crown = grown(ramp(masks.face_skin, 0.6, 0.9), -1) * (y < BROWS_Y)

        fill = mixed(_scalp_colours(portrait, hair, crown, kept), _neck_colours(portrait, cheeks, kept), nape)
        joined = kept * grown(body, -1) * ramp(portrait.head, 0.6, 0.9)  # the fill meets these pixels without a step
        fill = mixed(
            fill, fill + local_mean(portrait.small - fill, joined + FLOOR, 1.2), ramp(blur(joined, 3.0), 0, 0.3)
        )
        around = _background_colours(portrait, kept * (1 - grown(body, 1)), long_hair)

        face_px = 1 / portrait.frame.scale
        hairy = body * (1 - nape) * ramp(blur(crown * kept, 4), 0.15, 0) + (1 - body) * long_hair
        grain = resized(hairy, shape) * grain_of(portrait.rgb, hair, HAIR_GRAIN * face_px, shape)
        grain += resized(body * (1 - hairy), shape) * grain_of(portrait.rgb, cheeks, SKIN_GRAIN * face_px, shape)
        outline = ramp(resized(inland, shape) + 0.015 * grain, -0.006, 0.006)  # ragged where there is hair
        back = mixed(painted(around, shape), painted(fill, shape), outline)
        rgb = mixed(portrait.rgb, painted(back, shape, grain), blur(hole, 0.8))
        return cls(rgb, np.maximum(body, ramp(portrait.head, 0.05, 0.3)), blur(hole, 2) * body * nape, portrait)

    def seen(self, rotation: np.ndarray, bared: float) -> np.ndarray:
        """Return the backdrop with the back of the skull swung out on the side that the face has left."""
        rgb = self.rgb if bared == 1 else cv2.addWeighted(self.rgb, bared, self.portrait.rgb, 1 - bared, 0)
        (x, y), now, then = self.portrait.places, float(rotation[2, 0]), self.portrait.sideways
        swing = _swing(-np.sign(x) * now) - _swing(-np.sign(x) * then)
        near = ramp(np.abs(x), 1.1, 0.62)
        skull = np.clip(x / 0.45, -1, 1) * ramp(y, -1.1, -0.35) * ramp(y, 0.4, -0.1)
        move = near * SKULL_BULGE * swing * skull
        jaw = COARSE.frame.inward(
            self.portrait.shape @ rotation.T + self.portrait.shift(rotation) + SHADOW_DROP * np.array([-now, 1, 0])
        )
        shadow = blur(regions.region_mask(jaw, [regions.OVAL], x.shape), 2.5) * self.neck
        light = cv2.merge([cv2.convertScaleAbs(1 - JAW_SHADOW * bared * shadow, alpha=255)] * 3)
        rgb = cv2.multiply(rgb, resized(light, rgb.shape), scale=1 / 255)
        # The background stays where it is, except where the skull has been or now is.
        moving = np.maximum(self.body, _slid(self.body, move))
        return mixed(rgb, _slid(rgb, move), blur(grown(moving, 2), 1.0))


def _slid(picture: np.ndarray, right_by: np.ndarray) -> np.ndarray:
    """Move a portrait of any size sideways, by a coarse field in face heights."""
    places = pixel_places(picture.shape)
    places[..., 0] -= resized(right_by * (len(picture) / SIDE), picture.shape)
    return look_up(picture, places)


def _swing(facing: np.ndarray) -> np.ndarray:
    return np.where(facing > 0, facing**2, FAR_SIDE_SHRINK * facing)


def _hole(portrait: Portrait, inland: np.ndarray, long_hair: np.ndarray) -> np.ndarray:
    """Return all that leaves with the face."""
    (x, y), skin = portrait.places, ramp(portrait.skin, 0.1, 0.3)
    ears = grown(skin * (y > EARS_Y[0]) * (y < EARS_Y[1]) * (np.abs(x) < 0.7), 1)
    brow = skin * (y < 0) * grown(portrait.face_area, 11)
    beard = ramp(portrait.masks.face_skin, 0.4, 0.6) * grown(portrait.face_area, 6)
    # The fringe of a turned head juts out past the skull.
    fringe = grown(ramp(portrait.head, 0.05, 0.2), 2) * ramp(x * portrait.sideways, 0, 0.15) * ramp(inland, 0.02, -0.02)
    fringe *= ramp(portrait.one_sided, 0.4, 0.7) * (1 - long_hair) * (y < 0.45)
    return grown(np.maximum.reduce([portrait.face_area, ears, brow, beard, fringe]), 1.5)


def _scalp_colours(portrait: Portrait, hair: np.ndarray, crown: np.ndarray, kept: np.ndarray) -> np.ndarray:
    y = portrait.places[1]
    bald = float(ramp(portrait.masks.hair[y < EARS_Y[0]].sum() / (crown.sum() + 1), 0.5, 0.15))
    return local_mean(portrait.small, hair * (y < 0.3) + crown * np.maximum(kept, bald) + FLOOR, 2.5)


def _neck_colours(portrait: Portrait, cheeks: np.ndarray, kept: np.ndarray) -> np.ndarray:
    y = portrait.places[1]
    throat = grown(ramp(portrait.masks.body_skin, 0.6, 0.9), -1) * (y > NECK_SEEN_Y) * (y < 0.7) * kept
    bare = float(ramp(throat.sum() / (cheeks.sum() + 1), *BARE_THROAT))
    cover = kept * grown(portrait.face_area, 8) * (y > NECK_SEEN_Y)  # a scarf or a collar stays one
    return local_mean(portrait.small, bare * (throat + 0.1 * cheeks) + (1 - bare) * cover + FLOOR, 4.0)


def _background_colours(portrait: Portrait, outside: np.ndarray, long_hair: np.ndarray) -> np.ndarray:
    """Hair that ends above the ears is no guide to what lies behind them."""
    cropped = grown(ramp(portrait.masks.hair, 0.05, 0.3), 1) * ramp(portrait.places[1], 0.05, -0.05) * (1 - long_hair)
    return local_mean(portrait.small, outside * ramp(portrait.skin, 0.3, 0.1) * (1 - cropped) + FLOOR, 1.5)


def _long_hair(portrait: Portrait) -> np.ndarray:
    """Return how much hair hangs beside the jaw, on each pixel's side."""
    x, y = portrait.places
    beside = (y > 0.1) & (y < 0.35) & (grown(portrait.face_area, 10) > 0.5) & (portrait.skin < 0.5)
    left, right = (
        ramp(portrait.masks.hair[beside & side].sum() / (np.sum(beside & side) + 1), 0.25, 0.6)
        for side in (x < 0, x > 0)
    )
    return np.where(x < 0, left, right).astype(np.float32)


def _inland(portrait: Portrait) -> np.ndarray:
    """Return how far each pixel lies inside the outline of a skull on a neck."""
    x, y = portrait.places
    neck = _neck_half_widths(portrait)
    skull = _half_widths(portrait, portrait.head, (-0.36, -0.28), SKULL_HALF_WIDTH)
    side = int(portrait.sideways > 0)  # a turned face hides this edge of both
    throat = _half_widths(portrait, portrait.skin, (0.5, 0.6), (0.1, NECK_HALF_WIDTH[1]))
    neck[side] += portrait.one_sided * (throat[side] - neck[side])
    skull[side] += portrait.one_sided * (np.mean(SKULL_HALF_WIDTH) - skull[side])
    narrowing = np.interp(y[:, :1], list(NARROWING), list(NARROWING.values()))
    half_widths = skull + narrowing * (neck - skull)
    dome = np.minimum(y - BROWS_Y, 0) * DOME_ASPECT
    below = (np.where(x < 0, half_widths[:, :1], half_widths[:, 1:]) - np.hypot(x, dome)).astype(np.float32)
    above = (blur(np.maximum(portrait.head, grown(portrait.face_area, 1)), 1.5) - 0.5) * 0.07
    # A turned face juts out past the skull on one side, and on the other all that shows is skull and neck.
    far = x * portrait.sideways > 0
    below += portrait.one_sided * ~far * (np.maximum(above, below) - below)
    above += portrait.one_sided * far * (np.minimum(above, below) - above)
    return above + ramp(y, -0.4, -0.3) * (below - above)


def _neck_half_widths(portrait: Portrait) -> np.ndarray:
    """Return the neck's reach left and right where it comes out from behind the jaw, above any collar."""
    x, y = portrait.places
    rows, widths = y[:, 0] > NECK_SEEN_Y, []
    for side in (x < 0, x > 0):
        jaw, neck = (
            (mask * side)[rows].sum(1) for mask in (portrait.face_area, np.maximum(portrait.skin, portrait.face_area))
        )
        beside = np.flatnonzero(neck > jaw + 1.5)
        widths.append(neck[beside[:3]].mean() * COARSE.frame.scale if len(beside) else np.mean(NECK_HALF_WIDTH))
    return np.clip(widths, *NECK_HALF_WIDTH)


def _half_widths(
    portrait: Portrait, mask: np.ndarray, heights: tuple[float, float], limits: tuple[float, float]
) -> np.ndarray:
    """Return how far a mask reaches left and right of the pivot, at its narrowest between two heights."""
    x, y = portrait.places
    rows = (y[:, 0] > heights[0]) & (y[:, 0] < heights[1])
    left, right = ((mask * (side * x > 0))[rows].sum(1).min() * COARSE.frame.scale for side in (-1, 1))
    return np.clip([left, right], *limits)
