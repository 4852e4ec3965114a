"""What hair leaves round itself, and must go when it greys: its shadow, and its colour in strays."""

import cv2
import numpy as np

from facecore.aging.hair.matte import WORN, HairMatte
from facecore.aging.hair.recolouring import Relief
from facecore.aging.hair.scalp import scalp_colour
from facecore.aging.head import Head
from facecore.face.parts import Part
from facecore.geometry.filters import blur, luminance, ramp, resized, times

SHADOW_REACH, SHADOW_LIFT = 0.04, 0.6  # face heights; share
LUMA = [0.299, 0.587, 0.114]
STRAY_REACH, STRAY_CHANCES = 0.014, (0.1, 0.4)  # face heights
SAME_HUE, COLOURED_HAIR = (0.86, 0.97), (10, 30)  # cosines; grey levels of colour


def lifted_shadow(head: Head, relief: Relief, matte: HairMatte, rgb: np.ndarray) -> np.ndarray:
    """Dark hair shades the forehead and strays over it. Left so under grey hair, that would be a brown band."""
    face_px, small_hw = head.face_px / relief.grid.scale, relief.skin.shape
    small, alpha = resized(rgb, small_hw), resized(matte.alpha, small_hw)
    near = ramp(blur(alpha, SHADOW_REACH * face_px), 0.02, 0.35) * ramp(relief.places.imag, -0.15, -0.3)
    near *= ramp(relief.skin + alpha, 0.6, 0.95) * ramp(blur(relief.skin, 1.0), 0.0, 0.3)
    scalp = scalp_colour(small, relief.skin, face_px)
    lacking = np.maximum(1 - luminance(small) / (luminance(scalp) + 1), 0)
    return resized(times(scalp, SHADOW_LIFT * lacking * near * (1 - alpha)), rgb.shape)


def faded_strays(head: Head, relief: Relief, rgb: np.ndarray, greyed: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Take the colour out of what has the hair's hue and may be hair. It is too doubtful to be made lighter."""
    tint = head.light.tint / luminance(head.light.tint[None, None])[0, 0]
    to_colour = (np.eye(3) - np.outer(tint, LUMA)).astype(np.float32)
    small, weight = (resized(plane, relief.skin.shape) for plane in (rgb, relief.weight))
    hue = to_colour @ np.average(small.reshape(-1, 3), 0, weight.ravel())
    colours, strength = cv2.transform(small, to_colour), float(np.linalg.norm(hue)) + 1e-6
    alike = ramp(colours @ hue / (np.linalg.norm(colours, axis=2) * strength + 1), *SAME_HUE)
    chance, worn = (head.parsing.seen_through(relief.grid, weight.shape, *parts) for parts in ([Part.HAIR], WORN))
    may_be = ramp(blur(chance, STRAY_REACH * head.face_px / relief.grid.scale), *STRAY_CHANCES)
    may_be *= ramp(worn, 0.3, 0.05)
    share = alike * may_be * ramp(blur(relief.skin, 1.0), 0.25, 0.02) * float(ramp(strength, *COLOURED_HAIR))
    return times(cv2.transform(greyed, to_colour), resized(-share, rgb.shape) * (1 - alpha))
