"""Separate hair from what is behind it, strand by strand, and find which way it lies."""

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.geometry.align import as_xy
from facecore.geometry.box import Box
from facecore.geometry.filters import (
    blur,
    channel_sum,
    local_mean,
    log_levels,
    ramp,
    resized,
    spread,
    times,
    weighted_mean,
)
from facecore.geometry.warp import look_up, pixel_places

EDGE_BLUR = 0.025  # face heights: how far the network's outline may be off
LEAST_GAP, CLEAR_GAP = 20.0, 70.0  # RGB distance at which colour starts to tell hair from its background
SCALP_REACH = 0.16, 0.4  # face heights from the skin: nearer, a blank patch is hair; farther, it is a coat or a wall
LEAST_STRANDS, CLEAR_STRANDS = 0.012, 0.035  # log brightness
PROFILE_YAWS = 45, 65  # degrees; what is dark in front of a profile is background
COMB_REACHES = (0.0026, 0.007, 0.017)  # face heights; each pass triples a streak's length


def hair_matte(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Return how much of each pixel is hair, and that hair's colour with the background taken out."""
    chance, small_hw = head.masks.hair, head.field[1].covered.shape
    rgb, rough, face_px = resized(head.rgb, small_hw), resized(chance, small_hw), head.face_px / head.field[0].scale
    wide = blur(rough, EDGE_BLUR * face_px)
    front = local_mean(rgb, ramp(rough, 0.7, 1.0) * ramp(wide, 0.45, 0.9), 0.02 * face_px)
    behind = local_mean(rgb, ramp(rough, 0.2, 0.0) * ramp(wide, 0.4, 0.08), 0.02 * face_px)
    gap = front - behind
    contrast = channel_sum(gap * gap)
    axis = times(gap, 1 / (contrast + 1))
    trust = ramp(contrast, LEAST_GAP**2, CLEAR_GAP**2) * ramp(blur(wide, 1.5 * EDGE_BLUR * face_px), 0.99, 0.85)
    smooth = channel_sum(behind * axis), trust, ramp(wide, 0.03, 0.3), _plausible(head, rgb, rough, front, face_px)
    offset, trust, near, plausible = (resized(plane, chance.shape) for plane in smooth)
    by_colour = np.clip(channel_sum(head.rgb * resized(axis, chance.shape)) - offset, 0, 1)
    alpha = chance + trust * (by_colour * near - chance)
    # In place, since at this size a new array costs as much as the sum that fills it.
    front, own = resized(front, chance.shape), times(resized(gap, chance.shape), 1 - alpha)
    own += head.rgb
    own -= front
    own *= spread(alpha * alpha)
    own += front
    return alpha * plausible, own.clip(0, 255, out=own)


def _plausible(head: Head, rgb: np.ndarray, hair: np.ndarray, colour: np.ndarray, face_px: float) -> np.ndarray:
    """The network takes dark cloth and bare scalp for hair. Neither has strands."""
    small_hw, levels = colour.shape[:2], head.log_luminance
    skin = resized(head.masks.face_skin, small_hw)
    fine = resized(np.abs(levels - blur(levels, max(0.005 * head.face_px, 1.0))), small_hw)
    inner = ramp(blur(hair, 0.012 * face_px), 0.7, 1.0)
    strands = ramp(local_mean(np.minimum(fine, 0.08), inner, 0.045 * face_px), LEAST_STRANDS, CLEAR_STRANDS)
    distance = cv2.distanceTransform((skin < 0.5).view(np.uint8), cv2.DIST_L2, 3) / face_px
    on_scalp = ramp(distance, *SCALP_REACH[::-1]) * ramp(head.field_places.imag, 0.05, -0.3)
    unlike_skin = _unlike_skin(head, colour)
    # Among hair that is plainly not skin-coloured, what is skin-coloured is an ear.
    plainly = float(ramp(weighted_mean(unlike_skin, inner + 1e-6), 0.6, 0.9))
    beside = ramp(np.abs(head.field_places.real), 0.3, 0.38) * ramp(np.abs(head.field_places.imag + 0.03), 0.3, 0.22)
    not_ear = 1 - plainly * beside * (1 - _unlike_skin(head, blur(rgb, 0.008 * face_px)))
    ahead = ramp(head.field_places.real * float(np.sign(head.yaw)), 0.0, 0.15) * ramp(
        head.field_places.imag, -0.55, -0.35
    )
    before_profile = ahead * float(ramp(abs(head.yaw), *PROFILE_YAWS))
    sure = ramp(local_mean(hair, ramp(hair, 0.1, 0.5), 0.04 * face_px), 0.4, 0.65)
    return np.maximum(strands, on_scalp * unlike_skin) * sure * not_ear * (1 - before_profile)


def _unlike_skin(head: Head, rgb: np.ndarray) -> np.ndarray:
    red, green, blue = map(np.subtract, cv2.split(log_levels(rgb)), log_levels(head.skin_rgb[None])[0])
    return ramp(0.7 * np.abs(green) + 2 * np.abs(red - blue), 0.2, 0.55)


def combed_noise(head: Head, weight: np.ndarray) -> np.ndarray:
    """Return unit noise drawn out along the hair (line integral convolution), since dark hair shows few strands."""
    box, combed = Box.holding(weight > 1e-3).slices, np.zeros_like(weight)
    cosine, sine = (resized(plane, weight.shape)[box] for plane in cv2.split(_doubled_angle(head, weight)))
    angle = cv2.phase(cosine, sine) / 2
    along, places = cv2.merge([-np.sin(angle), np.cos(angle)]), pixel_places(angle.shape)
    noise = np.random.default_rng(0).random(angle.shape, np.float32) - 0.5
    for reach in COMB_REACHES:
        step = along * max(reach * head.face_px, 0.8)
        noise = noise + look_up(noise, places + step) + look_up(noise, places - step)
    noise -= 0.8 * blur(noise, max(0.01 * head.face_px, 1.0))
    combed[box] = noise / (weighted_mean(noise * noise, weight[box]) ** 0.5 + 1e-6)
    return combed


def _doubled_angle(head: Head, weight: np.ndarray) -> np.ndarray:
    """Return the direction across the strands on the coarse grid, at twice its angle so that opposites agree."""
    half_hw = (len(weight) + 1) // 2, (weight.shape[1] + 1) // 2
    levels, weight = (cv2.resize(plane, half_hw[::-1]) for plane in (head.log_luminance, weight))
    across, down = cv2.Sobel(levels, cv2.CV_32F, 1, 0), cv2.Sobel(levels, cv2.CV_32F, 0, 1)
    doubled = cv2.merge([across * across - down * down, 2 * across * down])
    doubled = resized(times(doubled, weight / (across * across + down * down + 0.04)), head.field[1].covered.shape)
    # Where nothing shows, hair is taken to fall round the head.
    outward = head.field_places.real + 0.35j * np.minimum(head.field_places.imag + 0.3, 0) + 1e-6
    falling = 0.02 * (outward / abs(outward) * head.frame.axis / head.face_px) ** 2
    return blur(doubled, 0.025 * head.face_px / head.field[0].scale) + as_xy(falling).astype(np.float32)
