"""Grey the hair, or give it its colour back, keeping its strands."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.facial_hair import FacialHair
from facecore.aging.hair.matte import combed_noise, hair_matte
from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.geometry.box import Box
from facecore.geometry.filters import (
    DARK_FLOOR,
    blur,
    local_mean,
    log_levels,
    luminance,
    ramp,
    resized,
    spread,
    times,
    weighted_mean,
)

GREY_LEVEL, DYED_LEVEL = 0.62, 0.22  # of what white would be in this light
GREY_TINT, DYED_TINT = (1.02, 0.995, 0.965), (1.22, 0.94, 0.7)
GREY_WARMTH = 1.2, 0.8  # red over blue beside the skin's: from fair hair to grey
DYED_STRANDS = 0.015, 0.045  # log brightness
MOST_DARKENING = 0.42  # white hair made black would show every flaw of the matte
STRAND_CONTRAST = 0.17  # of grey hair, in log brightness
SHADING_SHARE = 0.7  # pale hair scatters light into its own shadows
COMBED_CONTRAST = 0.1
TEMPLE_XY, TEMPLE_LEAD = (0.42, -0.2), 0.25  # temples turn first
FAINTEST_COVER = 0.002  # half a grey level
PEPPER = 2.6  # how unevenly strands turn


@dataclass(frozen=True)
class Recolouring:
    """The change that would recolour all of the hair, and how soon each pixel's turn comes."""

    change: np.ndarray
    lead: np.ndarray
    contrast: np.ndarray

    def apply(self, canvas: Canvas, amount: float) -> None:
        share = np.clip(amount + self.lead * (PEPPER * amount * (1.15 - min(amount, 1))), 0, 1)
        canvas.rgb += times(self.change, share)
        canvas.contrast += self.contrast * share


def _relief(head: Head, own: np.ndarray, weight: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Split the hair's log brightness into its usual level, its shading and its strands."""
    levels = log_levels(luminance(own))
    base, usual = local_mean(levels, weight, 0.025 * head.face_px), weighted_mean(levels, weight)
    return usual, base - usual, levels - base


def _coloured(levels: np.ndarray, tint: tuple[float, float, float]) -> np.ndarray:
    return cv2.merge([levels * share for share in tint])


def greying(head: Head) -> Recolouring:
    alpha, own = hair_matte(head)
    weight = alpha * alpha * alpha + 1e-6
    usual, shading, strands = _relief(head, own, weight)
    strands *= float(np.clip(STRAND_CONTRAST / (np.sqrt(weighted_mean(strands * strands, weight)) + 1e-3), 0.6, 1.6))
    combed = combed_noise(head, weight) * (0.3 + 0.7 * head.fineness)
    level = max(GREY_LEVEL * head.white_level, float(np.exp(usual)) - DARK_FLOOR)
    grey = (
        cv2.exp(
            np.minimum(SHADING_SHARE * shading, 0.45 * shading) + 0.5 * np.tanh(2 * strands) + COMBED_CONTRAST * combed
        )
        * level
    )
    target = _coloured(grey / np.sqrt(np.sqrt(1 + np.square(np.square(grey / 250)))), GREY_TINT)
    # A pixel that is partly a bright background must not end brighter than both.
    change = np.subtract(target, own, out=own)
    change *= spread(alpha)
    target -= head.rgb
    np.minimum(change, target.clip(0, 255, out=target), out=change)
    x, y = np.abs(head.field_places.real) - TEMPLE_XY[0], head.field_places.imag - TEMPLE_XY[1]
    temples = resized(np.exp(-(x * x + y * y) / 0.06).astype(np.float32), alpha.shape)
    lead = 0.1 * combed + 0.7 * strands + TEMPLE_LEAD * temples
    return Recolouring(change, lead, alpha * float(np.clip(0.6 * level / np.exp(usual) - 1, 0, 1.5)))


def dyeing(head: Head) -> Recolouring:
    """Darken the hair that is pale and has little colour. Its first colour is unknown, so it becomes brown."""
    alpha, own = hair_matte(head)
    weight = alpha * alpha * alpha + 1e-6
    usual, shading, strands = _relief(head, own, weight)
    red, _, blue = cv2.split(log_levels(own))
    skin_red, _, skin_blue = np.log(head.skin_rgb + DARK_FLOOR)
    warmth = weighted_mean(red - blue, weight) / max(float(skin_red - skin_blue), 0.25)
    now, darkest = float(np.exp(usual)) - DARK_FLOOR, DYED_LEVEL * min(head.white_level, 1.3 * head.skin_rgb.max())
    grey = ramp(now, darkest, 1.6 * darkest) * (ramp(warmth, *GREY_WARMTH) if head.toning is None else 1)
    # Pale hair is too near the skin's colour for a sharp matte, and a bald crown has no strands to dye.
    inner = ramp(blur(alpha, 0.015 * head.face_px), 0.6, 1.0)
    stranded = ramp(local_mean(np.minimum(np.abs(strands), 0.1), inner, 0.06 * head.face_px), *DYED_STRANDS)
    cover = np.minimum(head.masks.hair, blur(alpha, 0.02 * head.face_px) * 1.3) * stranded * float(grey)
    level = float(max(darkest, MOST_DARKENING * now))
    target = _coloured(cv2.exp(1.1 * shading + 1.9 * np.clip(strands, -0.5, 0.3)) * level, DYED_TINT)
    # Mixed as dye is, by absorption: half a dose of paint would leave a grey veil.
    dyed = (head.rgb + DARK_FLOOR) * cv2.exp(times(log_levels(target) - log_levels(own), cover)) - DARK_FLOOR
    return Recolouring(np.maximum(dyed - head.rgb, np.minimum(target - head.rgb, 0)), 0 * alpha, -0.2 * cover)


def recolour_facial_hair(canvas: Canvas, head: Head, facial: FacialHair, amount: float) -> None:
    """Grey the brows and beard by a positive amount, or darken them by a negative one."""
    cover = facial.dark if amount > 0 else facial.pale
    box = Box.holding(cover > FAINTEST_COVER).slices  # without a beard, the brows alone
    rgb, shading = canvas.rgb[head.skin_box.slices][box], cv2.exp(facial.relief[box]) * head.white_level
    if amount > 0:
        rgb += times(_coloured(shading * GREY_LEVEL, GREY_TINT) - rgb, cover[box] * (0.8 * min(amount, 1)))
    else:
        target = _coloured(shading * (1.3 * DYED_LEVEL), DYED_TINT)
        rgb += times(np.minimum(target - rgb, 0), cover[box] * (0.75 * min(-amount, 1)))
