"""Repaint the skin: the predicted change of texture, then creases added or taken away."""

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.aging.zones import crease_zone, painted_zone, predicted_zone
from facecore.face.parts import Part
from facecore.geometry.filters import DARK_FLOOR, blur, local_mean, log_levels, luminance, ramp, resized, times

SHADE_TINT = (0.88, 1.03, 1.1)  # light that leaves skin through a crease is redder
HIGHLIGHT_KNEE = 1.5  # brightening slows as it nears white, so that it never clips
COLOUR_SHARE = 0.7  # of the predicted change of colour; its blotches show more than those of brightness
TRAIT_REACH, FAINT_TRAIT = 0.06, 0.03  # face heights; log brightness
TONE_BLUR = 0.06  # face heights
# Creases lie between these sizes, in face heights. Pores are finer and the modelling of the face is coarser.
PORE_BLUR, CREASE_BLUR, FOLD_BLUR = 0.003, 0.013, 0.04
LEAST_EDGE, MOST_EDGE = 0.2, 0.45  # log brightness; relief this strong is a frame or a hair, not a crease


def tinted(log_ratio: np.ndarray) -> np.ndarray:
    return cv2.merge([log_ratio * share for share in SHADE_TINT])


def guided_ratio(head: Head, texture_change: np.ndarray) -> np.ndarray:
    """Return the paper's grey change as a log-ratio of RGB in the mean shape, so that colour is carried over."""
    return tinted(resized(texture_change, head.texture.visible.shape) * painted_zone(head.atlas))


def keeping_tone(head: Head, ratio: np.ndarray) -> np.ndarray:
    """Keep the skin's tone, and let a change that is known only on the mesh run out softly beyond it."""
    known = predicted_zone(head.atlas) * head.texture.visible
    plain = known * crease_zone(head.atlas) * (1 + 3 * head.atlas.cheeks_and_nose) + 1e-6
    ratio = ratio - np.array(cv2.sumElems(times(ratio, plain))[:3], np.float32) / plain.sum()
    natural = tinted(luminance(ratio))
    ratio = natural + COLOUR_SHARE * blur(ratio - natural, 1.0)
    tone = local_mean(ratio, known, TONE_BLUR * head.atlas.face_px)
    tone = times(tone, ramp(blur(known, TONE_BLUR * head.atlas.face_px), 0.0, 0.6))
    return tone + times(ratio - tone, known)


def shade(canvas: Canvas, head: Head, log_ratio: np.ndarray) -> None:
    """Multiply the skin by a ratio (Eq. 13)."""
    rgb = canvas.rgb[head.skin_box.slices]
    change: np.ndarray = cv2.exp(times(log_ratio, head.skin))
    change -= 1
    change *= rgb + DARK_FLOOR
    slowing = change.clip(0, np.inf)
    slowing /= (255.5 - rgb).clip(0.5, np.inf)
    slowing += HIGHLIGHT_KNEE
    change *= HIGHLIGHT_KNEE
    rgb += np.divide(change, slowing, out=change)


def smooth(canvas: Canvas, head: Head, amount: float | np.ndarray, by_hand: bool = False) -> None:
    """Level creases and spots, and leave the pores. Where the user has brushed, finer and stronger marks go too."""
    rgb = canvas.rgb[head.skin_box.slices]
    levels, zone = log_levels(luminance(rgb.clip(0, np.inf))), head.plain_skin
    reach = 1.7 if by_hand else 1.0
    relief = blur(levels, PORE_BLUR / reach * head.face_px)
    relief -= local_mean(levels, zone * zone, CREASE_BLUR * reach * head.face_px)
    neck = head.on_skin_box(Part.NECK) * zone  # no prediction reaches it, and its folds are wide
    relief += neck * (
        local_mean(levels, neck, CREASE_BLUR * head.face_px) - local_mean(levels, neck, FOLD_BLUR * head.face_px)
    )
    if not by_hand:
        relief *= ramp(cv2.dilate(np.abs(relief), np.ones((3, 3))), MOST_EDGE, LEAST_EDGE)
    rgb[:] = times(rgb + DARK_FLOOR, cv2.exp(-amount * relief * (zone + 0.7 * neck))) - DARK_FLOOR


def keeping_traits(head: Head, correction: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Take out of a correction the part that only undoes the person's own traits, as Eq. 6 would keep them."""
    own, reach = resized(traits, correction.shape), TRAIT_REACH * head.atlas.face_px
    undone = np.minimum(blur(luminance(correction) * own, reach), 0) / (blur(own * own, reach) + FAINT_TRAIT**2)
    return correction - tinted(undone * own)
