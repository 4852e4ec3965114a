"""Bring high dynamic range down to an ordinary screen's, keeping faces as bright as ITU-R BT.2408 shows them."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorTrc

from facecore.geometry.filters import times

PQ, HLG = ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67
WHITE_NITS, PQ_PEAK_NITS, HLG_PEAK_NITS = 203, 10_000, 1000
HLG_SYSTEM_GAMMA, SCREEN_GAMMA = 1.2, 2.4
KNEE = 0.6  # of white; brighter light is squeezed into what is left
BT2020_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
STEPS_TO_WHITE = 2**13  # so 16 bits hold light of up to eight times white


def tone_mapped(signal: np.ndarray, curve: int) -> np.ndarray:
    """Return 8-bit BT.709 for 16-bit BT.2020 RGB on either curve."""
    light = _light_of_signal(curve).take(signal)
    if curve == HLG:
        light = times(light, cv2.pow(cv2.transform(light, BT2020_LUMINANCE), HLG_SYSTEM_GAMMA - 1))
    steps = (HLG_PEAK_NITS if curve == HLG else PQ_PEAK_NITS) / WHITE_NITS * STEPS_TO_WHITE
    return _level_of_light().take(cv2.transform(light, steps * BT2020_TO_BT709).clip(0, 2**16 - 1).astype(np.uint16))


@cache
def _light_of_signal(curve: int) -> np.ndarray:
    """From 0 to 1, by ITU-R BT.2100, tables 4 and 5."""
    signal = np.linspace(0, 1, 2**16)
    if curve == HLG:
        light = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        root = signal ** (1 / 78.84375)
        light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return light.astype(np.float32)


@cache
def _level_of_light() -> np.ndarray:
    light = np.arange(2**16) / STEPS_TO_WHITE
    over = np.maximum(light - KNEE, 0) / (1 - KNEE)
    shown = np.minimum(light, KNEE) + (1 - KNEE) * over / (1 + over)
    return np.rint(255 * shown ** (1 / SCREEN_GAMMA)).astype(np.uint8)
