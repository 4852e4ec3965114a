"""Repaint the skin: the predicted change of texture, then creases added or taken away."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.detail import BANK_FACE_PX, SEARCH_FACE_PX, DetailBank, choose_donors, detail_ratio, stitch
from facecore.aging.head import Head
from facecore.aging.render import Canvas
from facecore.aging.zones import crease_zone
from facecore.face.texture import sharpness
from facecore.geometry.filters import DARK_FLOOR, blur, local_mean, log_levels, luminance, ramp, resized, times

CRISP = 0.62  # the sharpness of a well-focused photo
BLUR_WHEN_SOFT = 0.02  # face heights of blur on the creases per unit of sharpness missing
SHADE_TINT = (0.88, 1.03, 1.1)  # light that leaves skin through a crease is redder
HIGHLIGHT_KNEE = 0.75  # share of the room below white that brightening may use


@dataclass(frozen=True)
class Creases:
    """The stages of the paper's Figure 9, as log brightness in the mean shape."""

    pasted: np.ndarray
    blended: np.ndarray
    ratio: np.ndarray

    @classmethod
    def search(cls, head: Head, old_texture: np.ndarray, sex: str, variation: int, bank: DetailBank) -> "Creases":
        """`old_texture` is this face's predicted log RGB in old age. Searching once lets creases deepen in place."""
        small, large = head.long_atlas(SEARCH_FACE_PX), head.long_atlas(BANK_FACE_PX)
        face = cv2.resize(luminance(old_texture), None, fx=SEARCH_FACE_PX / head.atlas.face_px, fy=SEARCH_FACE_PX / head.atlas.face_px, interpolation=cv2.INTER_AREA)
        target = np.zeros(small.size_wh[::-1], np.float32)
        target[: len(face)] = detail_ratio(face, SEARCH_FACE_PX)
        allowed = bank.female | (sex == "male")  # a man's skin may carry stubble
        pasted, blended = stitch(choose_donors(target * crease_zone(small), bank, allowed, variation), bank)
        ratio = detail_ratio(blended, BANK_FACE_PX) * crease_zone(large)
        missing = CRISP - sharpness(head.texture.rgb, head.atlas)
        return cls(pasted, blended, blur(ratio, max(missing * BLUR_WHEN_SOFT * BANK_FACE_PX, 0.01)))


def shade(canvas: Canvas, log_ratio: np.ndarray) -> None:
    """Multiply the canvas by a ratio (Eq. 13), bending the brightening so that nothing clips to white."""
    change = (canvas.rgb + DARK_FLOOR) * (cv2.exp(log_ratio) - 1)
    room = (255.5 - canvas.rgb) * HIGHLIGHT_KNEE
    canvas.rgb += change * (room / (room + np.maximum(change, 0) * 0.5))


def tinted(log_ratio: np.ndarray) -> np.ndarray:
    return cv2.merge([log_ratio * share for share in SHADE_TINT])


def smooth(canvas: Canvas, head: Head, amount: float) -> None:
    """Fill creases and spots, which are thin and dark, and leave pores, which are finer still."""
    levels, unit = log_levels(luminance(canvas.rgb)), head.face_px / 100
    zone = head.draped(crease_zone(head.atlas), head.atlas) * head.skin
    pores_out = blur(levels, 0.22 * unit)
    relief = pores_out - local_mean(levels, zone**2 + 1e-4, 1.3 * unit)
    canvas.rgb = times(canvas.rgb + DARK_FLOOR, cv2.exp(-relief * zone * amount)) - DARK_FLOOR
