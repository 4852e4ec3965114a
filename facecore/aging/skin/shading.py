"""Repaint the skin: the predicted change of texture, then creases added or taken away."""

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.aging.skin.complexion import Complexion
from facecore.aging.skin.finisher import FINISHED_ROWS
from facecore.aging.zones import crease_zone, predicted_zone
from facecore.geometry.atlas import Atlas, atlas_of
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

SHADE_TINT = (0.88, 1.03, 1.1)  # light that leaves skin through a crease is redder
HIGHLIGHT_KNEE, BRIGHTEST = 1.5, 251  # brightening slows as it nears white, so that it never clips
# A camera squeezes its brightest levels, red first, so they darken less. By red's level, that share of each channel.
SHOULDER = ramp(np.arange(256, dtype=np.float32), 175, 265)[None, :, None] * np.array([0.45, 0.16, 0.06], np.float32)
TONE_BLUR = 0.06  # face heights
PORE_SHARE = 0.7  # of the usual size of the grain
PORE_BLUR, GRAIN_BLUR, CREASE_BLUR = 0.0018, 0.008, 0.022  # face heights; the modelling of the face is coarser


def tinted(log_ratio: np.ndarray) -> np.ndarray:
    return cv2.merge([log_ratio * share for share in SHADE_TINT])


def on_plain_skin(skin: Complexion, change: np.ndarray) -> np.ndarray:
    """Take a change of brightness that is known only on the mesh, keep the skin's tone, and let it run out softly."""
    atlas = atlas_of(skin.atlas.mesh, skin.atlas.face_px)
    known = predicted_zone(atlas) * skin.seen[FINISHED_ROWS]
    change = resized(change, known.shape)
    change = change - weighted_mean(change, _tone_weight(skin, atlas))
    reach_px = TONE_BLUR * atlas.face_px
    tone = local_mean(change, known, reach_px) * ramp(blur(known, reach_px), 0.0, 0.6)
    return tone + (change - tone) * known


def keep_tone(skin: Complexion, ratio: np.ndarray) -> None:
    """Take out of a log-ratio of RGB what would change the skin's usual colour."""
    atlas = atlas_of(skin.atlas.mesh, skin.atlas.face_px)
    weight = _tone_weight(skin, atlas)
    cast = np.array(cv2.sumElems(times(ratio, weight))[:3], np.float32) / weight.sum()
    ratio -= cv2.merge([channel * atlas.face_weight for channel in cast])


def _tone_weight(skin: Complexion, atlas: Atlas) -> np.ndarray:
    plain = predicted_zone(atlas) * crease_zone(atlas) * skin.seen[FINISHED_ROWS]
    return plain * (1 + 3 * atlas.cheeks_and_nose) + 1e-6


def shade(canvas: Canvas, head: Head, log_ratio: np.ndarray) -> None:
    """Multiply the skin by a ratio (Eq. 13)."""
    rgb = canvas.rgb[head.skin_box.slices]
    change: np.ndarray = cv2.exp(times(log_ratio, head.skin))
    change -= 1
    change *= rgb + DARK_FLOOR
    slowing = change.clip(0, np.inf)
    change -= (change - slowing) * cv2.LUT(spread(head.levels[head.skin_box.slices][..., 0]), SHOULDER)
    slowing /= (BRIGHTEST - rgb).clip(0.5, np.inf)
    slowing += HIGHLIGHT_KNEE
    change *= HIGHLIGHT_KNEE
    rgb += np.divide(change, slowing, out=change)


def smooth(canvas: Canvas, head: Head, amount: np.ndarray) -> None:
    """Level the creases and spots that the user has brushed. What is both small and faint is pores, and stays."""
    rgb = canvas.rgb[head.skin_box.slices]
    levels, zone = log_levels(rgb.clip(0, np.inf)), head.plain_skin
    fine = blur(levels, PORE_BLUR * head.face_px)
    grain = luminance(fine - blur(levels, GRAIN_BLUR * head.face_px))
    usual = PORE_SHARE * weighted_mean(np.abs(grain), zone + 1e-6)
    relief = fine - local_mean(levels, zone * zone, CREASE_BLUR * head.face_px) - spread(grain.clip(-usual, usual))
    rgb += (rgb + DARK_FLOOR) * np.expm1(times(relief, -amount * zone))  # exactly nothing where there is no brush
