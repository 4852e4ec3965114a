"""Blend coarse fills into a picture, and give them the grain of the real thing."""

import cv2
import numpy as np

from facecore.geometry.filters import blur, log_levels, luminance, resized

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
    """Return the fine detail of the largest square inside a coarse mask, tiled over a shape as a log-ratio."""
    room = cv2.distanceTransform(np.pad(where > 0.5, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    _, reach, _, centre = cv2.minMaxLoc(room)
    zoom = len(rgb) / len(where)
    side = int((2 * reach - 1) * zoom)
    if reach < 2:
        return np.zeros(shape_hw[:2], np.float32)
    levels = log_levels(luminance(cv2.getRectSubPix(rgb, (side, side), (np.array(centre) + 0.5) * zoom - 0.5)))
    patch = np.clip(levels - blur(levels, finer_than_px), -MOST_GRAIN, MOST_GRAIN)
    # Each copy lies at a random offset, so that no mirror pattern shows.
    rows, columns = (np.arange(length) for length in shape_hw[:2])
    shifts = np.random.default_rng(0).integers(2 * side, size=(2, max(shape_hw) // side + 2))
    mirrored = np.pad(patch, ((0, 3 * side + len(rows)), (0, 0)), "symmetric")
    strips = [mirrored[shift : shift + len(rows), :: 1 if flip % 2 else -1] for shift, flip in shifts.T]
    return np.hstack(strips)[:, : len(columns)].copy()
