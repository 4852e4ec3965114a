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
CROPPED_AREAS = 0.65, 0.35  # square face heights of hair
MURKY_SMEAR = 0.62
STRAND_WIDTH = 0.004  # face heights
FALLING_WEIGHT = 0.06  # beside a clear edge's 1
MURKY_REACH, MURKY_DOUBT = 0.07, 0.15  # where edges may be the camera's grain: face heights; their share that is
FAINT_EDGE = 0.06  # squared slope of log brightness; fainter edges say little about the direction


def combed(
    locks: np.ndarray,
    strands: np.ndarray,
    levels: np.ndarray,
    weight: np.ndarray,
    falling: np.ndarray,
    murk: np.ndarray,
    face_px: float,
) -> list[np.ndarray]:
    """Draw the hair's own locks and strands, and unit noise, out along the hair (Cabral and Leedom 1993).

    The first two lose the camera's grain that way, the more so the more `murk` says that they are grain. `levels` is
    log brightness. `falling` is coarse: the direction across the strands, as x + iy, where none shows.
    """
    along, straightness = _lie(levels, weight, falling, murk, face_px)
    cosine, sine = (resized(plane, levels.shape) for plane in cv2.split(along))
    angle = cv2.phase(cosine, sine) / 2 + np.pi / 2
    along, places = cv2.merge(cv2.polarToCart(None, angle)), pixel_places(angle.shape)  # type: ignore[call-overload]
    shown = resized(weight, murk.shape) * (1.02 - murk)  # where nothing shows, hair is as curly as elsewhere
    straight = straightness + (weighted_mean(straightness, shown) - straightness) * murk
    cropped = float(ramp(cv2.sumElems(weight)[0] / face_px**2, *CROPPED_AREAS)) * murk  # too short to lie any way
    straight *= 1 - cropped
    near, middle, far = (
        [cv2.scaleAdd(along, side * max(reach * face_px, 0.8), places) for side in (1, -1)] for reach in COMB_REACHES
    )

    def comb(plane: np.ndarray, ends: list[np.ndarray], share: np.ndarray | float) -> np.ndarray:
        return plane + share * ((look_up(plane, ends[0]) + look_up(plane, ends[1])) / 2 - plane)

    straight, murk = resized(straight, angle.shape), resized(murk, angle.shape)
    smear, noise = MURKY_SMEAR * murk * straight, np.random.default_rng(0).random(angle.shape, np.float32) - 0.5
    locks = comb(comb(locks, middle, smear), far, smear)
    strands = comb(comb(strands, near, 0.4 + 0.25 * murk), middle, smear)
    cropped = resized(cropped, angle.shape)
    noise += cropped * (1.5 * blur(noise, 0.8) - noise)
    noise = comb(comb(comb(noise, middle, (1 - cropped) * (2 / 3)), far, straight * (2 / 3)), near, 2 / 3)
    noise -= 0.85 * blur(noise, max(STRAND_WIDTH * face_px, 0.9))
    noise /= weighted_mean(noise * noise, weight) ** 0.5 + 1e-6
    return [locks, strands, noise * (CURL_SHARE + (1 - CURL_SHARE) * straight + 0.45 * cropped)]


def _lie(
    levels: np.ndarray, weight: np.ndarray, falling: np.ndarray, murk: np.ndarray, face_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the direction across the strands, at twice its angle so that opposites agree, and their straightness."""
    levels = blur(levels, 1.0)
    across, down = cv2.Scharr(levels, cv2.CV_32F, 1, 0, scale=0.25), cv2.Scharr(levels, cv2.CV_32F, 0, 1, scale=0.25)
    energy = across * across + down * down
    edges = times(cv2.merge([across * across - down * down, 2 * across * down, energy]), weight / (energy + FAINT_EDGE))
    edges = blur(resized(edges, falling.shape), LIE_REACH * face_px * len(falling) / len(levels))
    edges += times(blur(edges, MURKY_REACH * face_px * len(falling) / len(levels)) - edges, 0.8 * murk)
    prior = FALLING_WEIGHT + MURKY_DOUBT * murk * edges[..., 2]
    doubled = edges[..., :2] + as_xy(prior * falling**2).astype(np.float32)
    return doubled, ramp(np.hypot(*cv2.split(doubled)) / (edges[..., 2] + prior), *STRAIGHTNESS)
