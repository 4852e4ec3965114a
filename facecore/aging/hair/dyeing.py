"""Give grey hair a colour again."""

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.recolouring import Recolouring, Relief
from facecore.aging.hair.scalp import scalp_colour
from facecore.aging.head import Head
from facecore.face.parts import Part
from facecore.geometry.align import Frame
from facecore.geometry.filters import blur, log_levels, luminance, ramp, resized, times, weighted_mean

Colour = tuple[float, ...]  # RGB under a white light

BLACK, BROWN, FAIR = np.array([[28, 23, 22], [62, 44, 33], [98, 74, 54]], np.float32)
SKIN_SHARES = 0.5, 0.8  # of white: skin this dark goes with black hair, and this pale with any
BROW_SHARES = 0.35, 0.6, 0.9  # the brows' darkest hairs beside the skin, for black, brown and fair hair
GREY_WARMTH = 1.1, 0.85  # log red over blue beside the skin's: from fair hair to grey
GREY_LEVELS = 0.17, 0.3  # of white: from hair that is still dark to hair with grey in it
PALER_THAN_DYE = 0.85, 1.2  # hair that is darker than the colour has not lost its own
SCALP_WARMTH = 0.25, 1.05  # from the hair's warmth to the skin's: what is as warm as skin is scalp
ROOT_REACH, SCALP_REACH = 0.022, 0.04  # face heights from the skin: the hairline's softness, and where scalp may show
STRAND_SPREAD, LOCK_SPREAD, DRAWN_SPREAD, MOST_RELIEF_GAIN = 0.2, 0.45, 0.16, 4.0  # log brightness, but the last
STRAND_HOLD = 3.0  # thin hair is dense along its strands, and bare between them
WHISKER_SPREAD, WHISKER_FEATHER = 0.26, 0.014  # log brightness; face heights
LEAST_THICKNESS, MOST_THICKNESS = 0.6, 0.96  # the share of the skin that whiskers hide
THICK_PALENESS, THICKNESS_REACH = (-0.1, 0.45), 0.03  # log blue above the skin's; face heights
WHISKER_WARMTH = 1.35, 0.75  # from skin to a grey whisker
BEARD_SHADE = 0.15  # log brightness; it faces away from a light overhead
BRIGHTEST_FORM = 1.0  # log brightness
GLOSS = 130.0  # grey levels that the palest locks still mirror


def guessed_colour(head: Head) -> Colour:
    """Return the colour that the person's hair may have had: brows keep their colour longest."""
    brightness, skin = luminance(head.levels), float(luminance(head.skin_rgb[None, None])[0, 0]) + 1
    brows = brightness[head.parsing.seen_through(Frame(0, 1), brightness.shape, Part.BROWS) > 0.5]
    share = np.quantile(brows, 0.15) / skin if len(brows) else BROW_SHARES[1]
    by_brows = np.array([np.interp(share, BROW_SHARES, channel) for channel in zip(BLACK, BROWN, FAIR, strict=True)])
    return tuple(map(float, BLACK + (by_brows - BLACK) * ramp((head.skin_rgb / head.light.white).max(), *SKIN_SHARES)))


def dyeing(head: Head, matte: HairMatte, colour: Colour) -> Recolouring:
    """Recolour hair that is pale and has little colour."""
    light, relief, rgb = head.light, Relief.of(head, matte), head.rgb[matte.box.slices]
    face_px = head.face_px / relief.grid.scale
    skin, warmth = relief.skin, _warmth(head, rgb, 0.008)
    usual = weighted_mean(warmth, relief.weight)
    greyness = float(ramp(usual, *GREY_WARMTH) * ramp(relief.level / light.level, *GREY_LEVELS))
    greyness *= float(ramp(relief.level / light.level * 255 / (np.mean(colour) + 1), *PALER_THAN_DYE))
    locks = relief.locks * _relief_gain(LOCK_SPREAD / relief.spread_of(relief.locks))
    strands = relief.strands * _relief_gain(STRAND_SPREAD / relief.spread_of(relief.strands))
    strands += DRAWN_SPREAD * (0.4 + 0.6 * head.fineness) * relief.drawn
    form = _softened(resized(1.8 * relief.shading, rgb.shape) + locks) + _softened(strands)
    dye = _lit(head, colour, form)

    # Pale hair is too near the skin's colour for a sharp matte. Towards the skin it thins out over a drawn scalp.
    roots, by_skin = (resized(blur(skin, reach * face_px), rgb.shape) for reach in (ROOT_REACH, SCALP_REACH))
    densest = min(usual, 0.8)
    thin = np.clip((warmth - densest) / max(1 - densest, 0.55), 0, 1) * ramp(by_skin, 0, 0.1)
    density = ramp(roots, 0.8, 0.1) * ramp(thin, *SCALP_WARMTH[::-1])
    density = np.clip(density + STRAND_HOLD * density * (1 - density) * strands, 0, 1)
    scalp = scalp_colour(rgb, skin, face_px)
    target = scalp + times(dye - scalp, density)
    alpha = matte.alpha + (blur(matte.alpha, 0.012 * head.face_px) - matte.alpha) * ramp(roots, 0.05, 0.3)
    # A pixel that is partly a dark background must not end darker than both.
    change = np.maximum(times(target - matte.own, alpha * greyness), np.minimum(target - rgb, 0))
    edge = luminance(target - matte.own) * matte.steepness * density
    return Recolouring(matte.box, change, -0.5 * strands, (edge - 0.3 * alpha * density) * greyness)


def dyeing_whiskers(head: Head, matte: HairMatte, colour: Colour) -> Recolouring:
    """Darken each pale whisker, and leave the skin that shows between them."""
    relief, rgb = Relief.of(head, matte), head.rgb[matte.box.slices]
    strands = relief.strands * _relief_gain(WHISKER_SPREAD / relief.spread_of(relief.strands))
    form = _softened(resized(1.5 * relief.shading, rgb.shape) + 1.3 * relief.locks) + _softened(strands)
    form += DRAWN_SPREAD * relief.drawn - BEARD_SHADE
    dye = _lit(head, colour, form)
    # Stubble is little paler than skin, and any beard thins out towards the cheeks.
    face_px = head.face_px / relief.grid.scale
    skin = scalp_colour(rgb, relief.skin, face_px)
    paler = blur(log_levels(rgb[..., 2]) - log_levels(skin[..., 2]), THICKNESS_REACH * head.face_px)
    thick = LEAST_THICKNESS + (1 - LEAST_THICKNESS) * ramp(paler, *THICK_PALENESS)
    thick *= resized(ramp(blur(relief.skin, THICKNESS_REACH * face_px), 0.85, 0.0), rgb.shape)
    whiskers = strands + 0.15 * relief.drawn
    skin = times(skin, cv2.exp(0.7 * (resized(relief.shading, rgb.shape) + relief.locks)))
    target = skin + times(dye - skin, np.clip(thick + STRAND_HOLD * thick * (1 - thick) * whiskers, 0, MOST_THICKNESS))
    alpha = blur(matte.alpha, WHISKER_FEATHER * head.face_px) * ramp(_warmth(head, rgb, 0.003), *WHISKER_WARMTH)
    alpha = np.clip(alpha + 3 * alpha * (1 - alpha) * whiskers, 0, 1)
    return Recolouring(matte.box, times(np.minimum(target - rgb, 0), alpha), -0.5 * strands, -0.4 * alpha)


def _relief_gain(wanted: float) -> float:
    """Dark hair needs all of its relief, and more, or it is a flat patch."""
    return float(np.clip(wanted, 1, MOST_RELIEF_GAIN))


def _softened(form: np.ndarray) -> np.ndarray:
    """Hold highlights down without cutting them off."""
    return form / (1 + np.maximum(form, 0) / BRIGHTEST_FORM)


def _lit(head: Head, colour: Colour, form: np.ndarray) -> np.ndarray:
    """Return hair of a colour in the photo's light. `form` is its log brightness."""
    shade, sheen = cv2.exp(form), GLOSS * np.square(np.maximum(form, 0))
    return cv2.merge([(shade * own + sheen) * white / 255 for own, white in zip(colour, head.light.white, strict=True)])


def _warmth(head: Head, rgb: np.ndarray, reach: float) -> np.ndarray:
    """Return log red over blue, from 0 for the light's own colour to 1 for the skin's."""
    red, _, blue = cv2.split(log_levels(blur(rgb, max(reach * head.face_px, 0.7)) / head.light.tint))
    skin_red, _, skin_blue = log_levels((head.skin_rgb / head.light.tint)[None])[0]
    return (red - blue) / max(float(skin_red - skin_blue), 0.25)
