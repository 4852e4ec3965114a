"""Where in the mean shape each kind of change may be made. Each zone is a weight from 0 to 1."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from facecore.geometry import regions
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur, grown, ramp


def soft_region(atlas: Atlas, outlines: Sequence[Sequence[int]], grow: float, feather: float) -> np.ndarray:
    """Return the outlines' inside, grown and feathered by lengths in face heights."""
    return blur(grown(atlas.region(*outlines), grow * atlas.face_px), feather * atlas.face_px)


@cache
def painted_zone(atlas: Atlas) -> np.ndarray:
    """All but the eyeballs and the inside of the mouth."""
    inland = ramp(blur(np.pad(atlas.raster.covered[2:-2, 2:-2], 2).astype(np.float32), 0.02 * atlas.face_px), 0.6, 1)
    return inland * ramp(soft_region(atlas, [*regions.EYES, regions.MOUTH], 0.004, 0.005), 0.6, 0.05)


@cache
def featureless_zone(atlas: Atlas) -> np.ndarray:
    """Skin without lashes, brows, nostrils or lips."""
    features = soft_region(atlas, [*regions.EYES, *regions.BROWS, regions.NOSTRILS, regions.LIPS], 0.014, 0.008)
    return painted_zone(atlas) * ramp(features, 0.7, 0)


@cache
def crease_zone(atlas: Atlas) -> np.ndarray:
    """Plain skin, less the nose and the line of the jaw, which no two meshes place alike."""
    jaw = np.abs(2 * blur(atlas.region(regions.OVAL), 0.02 * atlas.face_px) - 1)
    outline = np.maximum(ramp(jaw, 0.45, 0.95), ramp(atlas.places[1], -0.25, -0.4))
    beside = np.maximum(ramp(np.abs(atlas.places[0]), 0.41, 0.33), atlas.region(regions.OVAL))
    return featureless_zone(atlas) * outline * beside * (1 - 0.6 * nose_zone(atlas))


@cache
def ironed_zone(atlas: Atlas) -> np.ndarray:
    """Skin on which even a young face has no line, but the faintest."""
    lids = soft_region(atlas, regions.EYES, 0.022, 0.008)
    wings = soft_region(atlas, [regions.NOSTRILS], 0.03, 0.012)
    return (
        featureless_zone(atlas)
        * (1 - lids)
        * (1 - wings)
        * (1 - 0.5 * nose_zone(atlas))
        * (0.4 + 0.6 * crease_zone(atlas))
    )


@cache
def nose_zone(atlas: Atlas) -> np.ndarray:
    return soft_region(atlas, [regions.NOSE], 0, 0.02)


@cache
def moustache_and_chin(atlas: Atlas) -> np.ndarray:
    beard = atlas.region(regions.BEARD) * (1 - soft_region(atlas, [regions.LIPS], 0.02, 0.01))
    return beard * (np.abs(atlas.places[0]) < 0.2) * (atlas.places[1] < 0.46)


@cache
def predicted_zone(atlas: Atlas) -> np.ndarray:
    """Where the photos with known ages show skin: inside the jaw, and short of the hairline."""
    widened = np.maximum(atlas.region(regions.OVAL), (atlas.places[1] < -0.35) & (np.abs(atlas.places[0]) < 0.3))
    inside = ramp(blur(widened, 0.018 * atlas.face_px), 0.35, 0.97)
    return inside * ramp(atlas.places[1], -0.62, -0.4) * painted_zone(atlas)


@cache
def beard_zone(atlas: Atlas) -> np.ndarray:
    x, y = atlas.places
    under_jaw = ramp(y, 0.1, 0.25) * ramp(y, 0.72, 0.55) * ramp(np.abs(x), 0.46, 0.38)
    outside = 1 - soft_region(atlas, [regions.OVAL], -0.05, 0.02)
    zone = np.maximum(soft_region(atlas, [regions.BEARD], 0.015, 0.025), under_jaw * outside)
    return zone * (1 - soft_region(atlas, [regions.LIPS, regions.NOSTRILS], 0.002, 0.006))


@cache
def brow_zone(atlas: Atlas, grow: float = 0.012) -> np.ndarray:
    return soft_region(atlas, regions.BROWS, grow, 0.012)


@cache
def lined_zone(atlas: Atlas) -> np.ndarray:
    """Skin right up to the lashes, lips and nostrils, less the line of the jaw, which no two meshes place alike."""
    features = soft_region(atlas, [*regions.EYES, regions.NOSTRILS, regions.LIPS], 0.008, 0.004)
    jaw = np.abs(2 * blur(atlas.region(regions.OVAL), 0.012 * atlas.face_px) - 1)
    outline = np.maximum(ramp(jaw, 0.3, 0.9), ramp(atlas.places[1], -0.25, -0.4))
    beside = np.maximum(ramp(np.abs(atlas.places[0]), 0.41, 0.33), atlas.region(regions.OVAL))
    return ramp(features, 0.6, 0.1) * outline * beside * atlas.raster.covered


@cache
def lash_zone(atlas: Atlas) -> np.ndarray:
    """Where lashes, liner and eye shadow lie."""
    return soft_region(atlas, regions.EYES, 0.035, 0.012)


@cache
def lip_zone(atlas: Atlas) -> np.ndarray:
    return soft_region(atlas, [regions.LIPS], 0.006, 0.006)


@cache
def finished_zone(atlas: Atlas) -> np.ndarray:
    """Less the temples: hair hides them in so many of the finisher's examples that it would shade them."""
    x, y = atlas.places
    return painted_zone(atlas) * (1 - ramp(np.abs(x) - 0.25 * y, 0.3, 0.44) * ramp(y, -0.2, -0.3))


@cache
def young_finish_zone(atlas: Atlas) -> np.ndarray:
    """Less the lips and the face's sides, where the finisher draws a notch and a line."""
    return (1 - soft_region(atlas, [regions.LIPS], 0.02, 0.01)) * ramp(np.abs(atlas.places[0]), 0.4, 0.32)


@cache
def cheekbone_zone(atlas: Atlas) -> np.ndarray:
    x, y = atlas.places
    return ramp(np.hypot((np.abs(x) - 0.27) / 0.15, (y - 0.02) / 0.13), 1.2, 0.75)
