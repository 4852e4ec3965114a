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
FAMILIES = (0.0, 0.0075, 0.035, 1.0), (0.35, 0.004, 0.02, 0.55), (-0.5, 0.004, 0.02, 0.55)
FURROW_WIDTH, PATCHINESS, PATCH_SIZE = 0.3, 0.3, 0.012  # in the noise's deviations; log; face heights
TOP_LIGHT = 0.45  # a furrow's upper side is in shade


def crepe(layers: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return log brightness of unit spread, from the donors' layers."""
    both = [blur(layer, 0.8) - blur(layer, 3.0) for layer in np.concatenate([layers, layers[..., ::-1]])]
    slopes = np.array([np.gradient(band)[1] + 1j * np.gradient(band)[0] for band in both])
    doubled = (slopes**2 / (np.abs(slopes) + 1e-6)).mean(0)
    along = np.arctan2(*(blur(part, LIE_REACH * BANK_FACE_PX) for part in (doubled.imag, doubled.real))) / 2 + np.pi / 2
    furrows = sum(depth * _furrows(along + turn, spacing, length, random) for turn, spacing, length, depth in FAMILIES)
    relief = blur(np.negative(furrows), 0.45)
    relief += 2 * TOP_LIGHT * np.gradient(relief)[0]
    depth = blur(np.abs(slopes).mean(0), DEPTH_REACH * BANK_FACE_PX) ** 0.7
    relief = (relief - blur(relief, 4.0)) * depth
    return relief / relief[depth > depth.mean()].std()


def _furrows(along: np.ndarray, spacing: float, length: float, random: np.random.Generator) -> np.ndarray:
    """Furrows lie where noise that is drawn out along a direction crosses zero."""
    noise, step = _noise(along.shape, spacing, random), cv2.merge([np.cos(along), np.sin(along)]).astype(np.float32)
    reaches = np.arange(-2, 2.01, 0.125)
    places = (pixel_places(along.shape) + step * float(reach * length * BANK_FACE_PX) for reach in reaches)
    drawn = sum(np.exp(-(reach**2) / 2) * look_up(noise, at) for reach, at in zip(reaches, places, strict=True))
    furrows = np.exp(-np.square(drawn / np.std(drawn) / FURROW_WIDTH))
    return ((furrows - furrows.mean()) * np.exp(PATCHINESS * _noise(along.shape, PATCH_SIZE, random))).astype(
        np.float32
    )


def _noise(shape_hw: tuple[int, ...], size: float, random: np.random.Generator) -> np.ndarray:
    white = random.standard_normal(shape_hw, np.float32)
    band = blur(white, size * BANK_FACE_PX) - blur(white, 2 * size * BANK_FACE_PX)
    return band / band.std()
