"""Blend coarse fills into a picture, and give them the grain of the real thing."""

from functools import cache

import cv2
import numpy as np

from facecore.geometry.filters import blur, log_levels, luminance, resized

FLOOR = 1e-6  # keeps a weighted mean defined where its mask is empty
HAIR_GRAIN, SKIN_GRAIN = 0.025, 0.012  # face heights: the coarsest detail that is copied
TILE_PX = 192
MOST_GRAIN = 0.45  # log-ratio; more is an edge, not grain


def mixed(under: np.ndarray, over: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Blend two pictures by a weight of any size."""
    weight = resized(weight.astype(np.float32, copy=False), under.shape)
    return cv2.blendLinear(over, under, weight, 1 - weight)


def painted(colours: np.ndarray, shape_hw: tuple[int, ...], grain: np.ndarray | None = None) -> np.ndarray:
    """Return coarse colours as a picture of that size, with grain given as a log-ratio."""
    picture = resized(cv2.convertScaleAbs(np.maximum(colours, 0)), shape_hw)
    return picture if grain is None else cv2.multiply(picture, cv2.merge([cv2.exp(grain)] * 3), dtype=cv2.CV_8U)


def grain_of(rgb: np.ndarray, where: np.ndarray, finer_than_px: float, shape_hw: tuple[int, ...]) -> np.ndarray:
    """Return a log-ratio of that shape, like the fine detail of the largest square inside a coarse mask."""
    room = cv2.distanceTransform(np.pad(where > 0.5, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    _, reach, _, centre = cv2.minMaxLoc(room)
    zoom = len(rgb) / len(where)
    side = min(int((2 * reach - 1) * zoom), TILE_PX)
    if reach < 2 or side < 3:
        return np.zeros(shape_hw[:2], np.float32)
    levels = log_levels(luminance(cv2.getRectSubPix(rgb, (side, side), (np.array(centre) + 0.5) * zoom - 0.5)))
    patch = np.clip(levels - blur(levels, finer_than_px), -MOST_GRAIN, MOST_GRAIN)
    # Noise with the patch's spectrum keeps the direction and coarseness of strands, and repeats no one of them.
    spectrum = np.fft.rfft2(patch * np.outer(np.hanning(side), np.hanning(side)), (TILE_PX, TILE_PX))
    tile = np.fft.irfft2(spectrum * _noise_spectrum()).astype(np.float32)
    tile *= np.abs(patch).mean() / (tile.std() + 1e-6)
    return np.tile(tile, np.array(shape_hw[:2]) // TILE_PX + 1)[: shape_hw[0], : shape_hw[1]]


@cache
def _noise_spectrum() -> np.ndarray:
    return np.fft.rfft2(np.random.default_rng(0).normal(size=(TILE_PX, TILE_PX)))
