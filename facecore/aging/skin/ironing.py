"""Take out the lines that the renderer leaves on a face made young: at its rim, on the neck, and the very finest."""

from functools import cache

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.aging.zones import ironed_zone
from facecore.face.parts import Part
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import DARK_FLOOR, blur, log_levels, ramp, resized, times, weighted_mean

MEDIAN_FACE_PX, MEDIAN_PASSES = 130, 2  # a median of 5 px levels a line, and leaves the edge of a jaw or a shadow
LINE_DEPTHS = 0.0015, 0.005  # mean log brightness: from skin that needs no ironing to skin that needs it all
MOST_CHANGE = -0.05, 0.4  # log brightness
PORE_FACE_PX, PORE_DEPTHS = 320, (0.02, 0.03)  # log brightness, in a soft photo and a sharp one
FINEST_FADE = 0.7  # of what is finer than the view


def iron(canvas: Canvas, head: Head, amount: float, beard: np.ndarray) -> None:
    box, skin, atlas = head.skin_box, head.complexion, head.complexion.atlas
    rgb, bare = canvas.rgb[box.slices], ramp(head.on_skin_box(Part.SKIN, Part.NECK, Part.BEARD), 0.6, 0.97)
    amount *= float(ramp(weighted_mean(skin.valleys[0], skin.lined**2 + 1e-9), *LINE_DEPTHS))
    share = amount * bare * (1 - beard) * head.skin * head.warp_to_photo(ironed_zone(atlas), atlas)
    level = cv2.convertScaleAbs(resized(rgb, box.zoomed_hw(min(MEDIAN_FACE_PX / head.face_px, 1))))
    for _ in range(MEDIAN_PASSES):
        level = cv2.medianBlur(level, 5)
    levels = log_levels(rgb.clip(0, 255))
    lines = resized(blur(log_levels(level), 0.6), rgb.shape) - levels
    pores = head.warp_to_photo(_pores(fine := head.long_atlas(PORE_FACE_PX)), fine)
    pores *= float(np.interp(head.fineness, (0, 1), PORE_DEPTHS))
    rgb[:] = cv2.exp(levels + times(lines.clip(*MOST_CHANGE) + pores[..., None], share)) - DARK_FLOOR
    canvas.contrast[box.slices] *= 1 - FINEST_FADE * share


@cache
def _pores(atlas: Atlas) -> np.ndarray:
    """Return young skin's grain, of about unit spread. The person's own would trace the old lines."""
    white = np.random.default_rng(0).standard_normal(atlas.size_wh[::-1], np.float32)
    return 0.45 * white + 1.6 * blur(white, 0.9) + 2.0 * blur(white, 2.5)
