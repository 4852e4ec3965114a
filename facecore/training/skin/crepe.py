"""The web of fine lines between the creases of old skin. Few donors are sharp enough to show it, so it is drawn.

Its lines run the way that the donors' creases do, and are deepest where the donors are most lined.
"""

import cv2
import numpy as np

from facecore.aging.skin.detail import BANK_FACE_PX
from facecore.geometry.filters import blur
from facecore.geometry.warp import look_up, pixel_places

LIE_REACH, DEPTH_REACH = 0.03, 0.035  # face heights over which the donors' direction and depth are averaged
# Each family of lines: its turn from the creases in radians, its spacing and length in face heights, and its depth.
FAMILIES = (0.0, 0.0075, 0.05, 1.0), (0.25, 0.004, 0.03, 0.5), (-0.35, 0.004, 0.03, 0.4)
FURROW_WIDTH, PATCHINESS, PATCH_SIZE = 0.3, 0.3, 0.012  # in the noise's deviations; log; face heights
TOP_LIGHT = 0.45  # a furrow's upper side is in shade


def crepe(layers: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return log brightness of unit spread, from the donors' layers."""
    along, depth = lie_of(np.concatenate([layers, layers[..., ::-1]]), LIE_REACH)
    furrows = sum(depth * _furrows(along + turn, spacing, length, random) for turn, spacing, length, depth in FAMILIES)
    relief = blur(np.negative(furrows), 0.45)
    relief += 2 * TOP_LIGHT * np.gradient(relief)[0]
    depth = blur(depth, DEPTH_REACH * BANK_FACE_PX) ** 0.7
    relief = (relief - blur(relief, 4.0)) * depth
    return relief / relief[depth > depth.mean()].std()


def lie_of(layers: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the direction of the layers' lines in radians, averaged over a reach in face heights, and their depth."""
    down, across = np.gradient([blur(layer, 0.8) - blur(layer, 3.0) for layer in layers], axis=(1, 2))
    slopes = across + 1j * down
    doubled = (slopes**2 / (np.abs(slopes) + 1e-6)).mean(0)
    sine, cosine = (blur(part, reach * BANK_FACE_PX) for part in (doubled.imag, doubled.real))
    return (np.arctan2(sine, cosine) + np.pi) / 2, np.abs(slopes).mean(0)


def drawn_out(plane: np.ndarray, along: np.ndarray, length: float) -> np.ndarray:
    """Blur each place along its own direction, over a length in face heights."""
    step = cv2.merge([np.cos(along), np.sin(along)]).astype(np.float32) * (length * BANK_FACE_PX)
    reaches = np.arange(-2, 2.01, 0.125, dtype=np.float32)
    seen = [look_up(plane, pixel_places(along.shape) + reach * step) for reach in reaches]
    return np.average(seen, 0, np.exp(-(reaches**2) / 2))


def _furrows(along: np.ndarray, spacing: float, length: float, random: np.random.Generator) -> np.ndarray:
    """Furrows lie where noise that is drawn out along a direction crosses zero."""
    drawn = drawn_out(_noise(along.shape, spacing, random), along, length)
    furrows = np.exp(-np.square(drawn / np.std(drawn) / FURROW_WIDTH))
    return ((furrows - furrows.mean()) * np.exp(PATCHINESS * _noise(along.shape, PATCH_SIZE, random))).astype(
        np.float32
    )


def _noise(shape_hw: tuple[int, ...], size: float, random: np.random.Generator) -> np.ndarray:
    white = random.standard_normal(shape_hw, np.float32)
    band = blur(white, size * BANK_FACE_PX) - blur(white, 2 * size * BANK_FACE_PX)
    return band / band.std()
