"""Grey hair, in the photo's own light and with its own shadows."""

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.recolouring import Recolouring, Relief
from facecore.aging.hair.traces import faded_strays, lifted_shadow
from facecore.aging.head import Head
from facecore.face.parts import Part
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

GREY_LEVEL = 0.73  # of what white would be in this light
IVORY = np.array([1.01, 1.0, 0.965], np.float32)
FAIR_GAIN = 1.12  # fair hair loses its colour, and grows only a little lighter
MOST_GAIN = 8.0  # hair that the camera saw as black lies in shadow, and must not glow
LEAST_LIFT = 28.0  # grey levels; white hair scatters light into its deepest shadows
# Pale hair keeps these shares of the relief, up to these spreads of log brightness.
SHADING_SHARE, (LOCK_SHARE, LOCK_SPREAD), (STRAND_SHARE, STRAND_SPREAD) = 0.85, (1.2, 0.19), (1.3, 0.08)
GLOSS_SHARE = 0.65  # a highlight lies on the hair's surface, so it does not brighten with the hair
OUTSHINING = 1.15, 1.5  # what is this much brighter than grey hair would be is an earring, a clip or a gap
FOREIGN = 0.02, 0.15  # if the parser gives such a thing even this chance
DRAWN_SPREADS = 0.06, 0.2  # among the palest hair and the dimmest, where single hairs catch the light
FACE_LIGHT_SHARE, FACE_LIGHT_REACH = 0.5, 0.15  # dark hair hides which side is lit, but the skin beside it shows that
NAPE_SHADE, NAPE_REACH = 1.1, 0.09  # log brightness; face heights. Hair beside the jaw and neck lies behind them
# Pale hair lets skin shine through. Shares of the skin's hue: everywhere, at the roots, and per unit of shade.
SKIN_GLOW, ROOT_WARMTH, SHADE_WARMTH, MOST_WARMTH = 0.1, 0.95, 0.22, 0.8
MOST_SKIN_HUE = 0.5  # red less blue, over brightness
ROOT_REACH = 0.035  # face heights
PASSED_ON = 0.24  # of the brightest grey
TEMPLE_XY, TEMPLE_LEAD = (0.42, -0.2), 0.25  # temples turn first


def greying(head: Head, matte: HairMatte, is_scalp: bool = False) -> Recolouring:
    light, relief, rgb = head.light, Relief.of(head, matte), head.rgb[matte.box.slices]
    level = max(GREY_LEVEL * light.level, FAIR_GAIN * relief.level)
    lighting, roots, temples = _surroundings(head, relief, rgb)
    lit = level * cv2.exp(_matt(SHADING_SHARE * relief.shading + lighting))
    above_black = (relief.level + DARK_FLOOR) * cv2.exp(relief.shading) - DARK_FLOOR - light.black
    seen = light.black + MOST_GAIN * np.maximum(above_black, 0) + LEAST_LIFT
    base = _soft_least(lit, seen)
    # White hair passes light on, so one side of a head is never black while the other is white.
    weight = resized(relief.weight, base.shape)
    brightest = float(np.quantile(base[weight >= weight.max() / 4], 0.9))
    base += PASSED_ON * brightest * np.square(np.maximum(1 - base / brightest, 0))
    warmth = np.minimum(SKIN_GLOW + ROOT_WARMTH * roots + SHADE_WARMTH * np.maximum(1 - base / level, 0), MOST_WARMTH)
    warmth *= min(float(head.skin_rgb[1] / light.tint[1]) / level, 1) ** 2  # dark skin shines through less

    locks = relief.locks * min(LOCK_SHARE, LOCK_SPREAD / relief.spread_of(relief.locks))
    strand_share = min(STRAND_SHARE, STRAND_SPREAD / relief.spread_of(relief.strands))
    strands, drawn = strand_share * relief.strands, relief.drawn * (0.35 + 0.65 * head.fineness)
    grey, own = cv2.exp(_matt(locks) + strands) * resized(base, rgb.shape), light.brightness(matte.own)
    foreign = head.parsing.seen_through(relief.grid, base.shape, Part.OTHER, Part.CLOTHES, Part.HEADWEAR)
    alpha = matte.alpha * (
        1 - ramp(own / (grey + LEAST_LIFT), *OUTSHINING) * resized(ramp(foreign, *FOREIGN), rgb.shape)
    )
    drawn_spread = resized(np.interp(base / level, (0.25, 0.9), DRAWN_SPREADS[::-1]).astype(np.float32), rgb.shape)
    grey = _soft_least(cv2.max(grey, own + LEAST_LIFT * (1 - own / 255)) * cv2.exp(drawn_spread * drawn), 270)
    target = times(resized(_tint(warmth, head), rgb.shape), grey)
    change = target - matte.own
    edge = luminance(change) * matte.steepness
    change *= spread(alpha)
    # A pixel that is partly a bright background must not end brighter than both.
    target -= rgb
    np.minimum(change, target.clip(0, 255, out=target), out=change)
    if is_scalp:
        change += lifted_shadow(head, relief, matte, rgb)
        change += faded_strays(head, relief, rgb, rgb + change, alpha)
    lead = 0.16 * drawn + 0.9 * strands + 0.3 * locks + resized(TEMPLE_LEAD * temples, rgb.shape)
    gain = float(np.clip(0.5 * strand_share * level / (relief.level + DARK_FLOOR) - 1, 0, 1))
    return Recolouring(matte.box, change, lead, matte.alpha * matte.alpha * gain + edge)


def _surroundings(head: Head, relief: Relief, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return coarse planes: the light that the head's form gives, and nearness to the roots and to the temples."""
    x, y, face_px = relief.places.real, relief.places.imag, head.face_px / relief.grid.scale
    skin = head.parsing.seen_through(relief.grid, x.shape, Part.SKIN)
    levels = log_levels(luminance(resized(rgb, x.shape)))
    lit = local_mean(levels, skin + 1e-6, FACE_LIGHT_REACH * face_px) - weighted_mean(levels, skin + 1e-6)
    behind = blur(relief.skin, NAPE_REACH * face_px) * ramp(y, -0.1, 0.3) * ramp(np.abs(x), 0.15, 0.3)
    temples = np.exp(-((np.abs(x) - TEMPLE_XY[0]) ** 2 + (y - TEMPLE_XY[1]) ** 2) / 0.06)
    lighting = FACE_LIGHT_SHARE * lit - NAPE_SHADE * behind
    return lighting, blur(relief.skin, ROOT_REACH * face_px), temples


def _tint(warmth: np.ndarray, head: Head) -> np.ndarray:
    """Return the light's colour, with a share of the skin's own hue."""
    skin = head.skin_rgb / head.light.tint + 1
    hue = skin / luminance(skin[None, None])[0, 0] - 1
    hue *= min(1, MOST_SKIN_HUE / (np.ptp(hue) + 1e-6))
    return (1 + warmth[..., None] * hue) * head.light.tint * IVORY


def _matt(relief: np.ndarray) -> np.ndarray:
    return cv2.min(relief, GLOSS_SHARE * relief)


def _soft_least(levels: np.ndarray, most: np.ndarray | float) -> np.ndarray:
    return levels / np.sqrt(np.sqrt(1 + np.square(np.square(levels / most))))
