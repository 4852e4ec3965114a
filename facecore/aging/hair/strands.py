"""Draw single hairs the way that the real ones lie, since dark hair shows few of its own."""

import cv2
import numpy as np

from facecore.geometry.align import as_xy
from facecore.geometry.filters import blur, ramp, resized, times, weighted_mean
from facecore.geometry.warp import look_up, pixel_places

COMB_REACHES = (0.0035, 0.008, 0.02)  # face heights; each pass triples a streak's length
LIE_REACH = 0.025  # face heights over which the hair's direction is averaged
STRAIGHTNESS = 0.25, 0.6  # how well its edges agree: from tight curls to combed hair
CURL_SHARE = 0.45  # of the drawn strands; in curls they would look like brush strokes
STRAND_WIDTH = 0.004  # face heights
FALLING_WEIGHT = 0.06  # beside a clear edge's 1
FAINT_EDGE = 0.06  # squared slope of log brightness; fainter edges say little about the direction


def combed(
    strands: np.ndarray, levels: np.ndarray, weight: np.ndarray, falling: np.ndarray, face_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Draw the hair's own fine detail, and unit noise, out along the hair (Cabral and Leedom 1993).

    The first loses the camera's grain that way. `levels` is log brightness. `falling` is coarse: the direction across
    the strands, as x + iy, where none shows.
    """
    along, straightness = _lie(levels, weight, falling, face_px)
    cosine, sine = (resized(plane, levels.shape) for plane in cv2.split(along))
    angle, straightness = cv2.phase(cosine, sine) / 2, resized(straightness, levels.shape)
    along, places = cv2.merge([-np.sin(angle), np.cos(angle)]), pixel_places(angle.shape)

    def on_either_side(plane: np.ndarray, reach: float) -> np.ndarray:
        ends = (cv2.scaleAdd(along, side * max(reach * face_px, 0.8), places) for side in (1, -1))
        return look_up(plane, next(ends)) + look_up(plane, next(ends))

    near, middle, far = COMB_REACHES
    strands = 0.6 * strands + 0.2 * on_either_side(strands, near)
    noise = np.random.default_rng(0).random(angle.shape, np.float32) - 0.5
    noise += on_either_side(noise, middle)
    noise += straightness * on_either_side(noise, far)
    noise += on_either_side(noise, near)
    noise -= 0.85 * blur(noise, max(STRAND_WIDTH * face_px, 0.9))
    noise /= weighted_mean(noise * noise, weight) ** 0.5 + 1e-6
    return strands, noise * (CURL_SHARE + (1 - CURL_SHARE) * straightness)


def _lie(levels: np.ndarray, weight: np.ndarray, falling: np.ndarray, face_px: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the direction across the strands, at twice its angle so that opposites agree, and their straightness."""
    levels = blur(levels, 1.0)
    across, down = cv2.Scharr(levels, cv2.CV_32F, 1, 0, scale=0.25), cv2.Scharr(levels, cv2.CV_32F, 0, 1, scale=0.25)
    energy = across * across + down * down
    edges = times(cv2.merge([across * across - down * down, 2 * across * down, energy]), weight / (energy + FAINT_EDGE))
    edges = blur(resized(edges, falling.shape), LIE_REACH * face_px * len(falling) / len(levels))
    doubled = edges[..., :2] + FALLING_WEIGHT * as_xy(falling**2).astype(np.float32)
    return doubled, ramp(np.hypot(*cv2.split(doubled)) / (edges[..., 2] + FALLING_WEIGHT), *STRAIGHTNESS)
