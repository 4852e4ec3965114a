"""One face's creases in old age: stitched from the bank, and fitted to its photo."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facecore.aging.head import Head
from facecore.aging.sketch import Sketch, sketch_atlas
from facecore.aging.skin.complexion import Complexion, valleys
from facecore.aging.skin.detail import (
    BANK_FACE_PX,
    CREPE_LEVELS,
    SEARCH_FACE_PX,
    DetailBank,
    choose_donors,
    detail_ratio,
    stitch,
)
from facecore.aging.skin.spots import age_spots
from facecore.aging.zones import featureless_zone, lined_zone, nose_zone
from facecore.geometry.atlas import NECK_BOTTOM, Atlas, atlas_of
from facecore.geometry.filters import blur, log_levels, ramp, resized

SEARCH_AGE = 75  # creases are chosen once, to suit the face at this age
CRISP = 0.45  # the sharpness of a well-focused photo
BLUR_WHEN_SOFT = 0.02  # face heights of blur on the creases, per unit of sharpness missing
DEEPEST = 0.33  # log brightness; a darker line looks drawn on
GRAIN_BLUR = 0.0042  # face heights; the renderer draws nothing finer
NECK_FADE = 1.0, 0.75  # face heights; lower down, the donors' layers hold collars and necklaces
NECK_SHARE = 0.6
NOSE_SHARE = 0.25  # a donor's nose would show through
CHEEK_SHARE = 0.55  # there, a line that follows another's expression looks like a scar
BRUSH_FEATHER = 0.007  # face heights
CREPE_DEPTH = 0.025  # log brightness
FREE_STRETCH, STRETCH_FACE_PX = 1.3, 40  # lines fade where a turn widens them more than this; where that is measured
OWN_MARKS_GAIN = 0.15  # how much the person's own lines, freckles and pores deepen


@dataclass(frozen=True, eq=False)
class Creases:
    """Log brightness in the mean shape: the paper's Figure 9b and 9c, and the ratio that is taken from them."""

    pasted: np.ndarray
    blended: np.ndarray
    ratio: np.ndarray
    spots: np.ndarray  # log RGB, at a complexion's size

    @classmethod
    def search(cls, skin: Complexion, aging: np.ndarray, sex: str, variation: int, bank: DetailBank) -> "Creases":
        """`aging` is the log-ratio that the prediction adds by old age. One search lets creases deepen in place."""
        small, large = (atlas_of(skin.atlas.mesh, side, NECK_BOTTOM) for side in (SEARCH_FACE_PX, BANK_FACE_PX))
        old = resized(skin.brightness, small.size_wh[::-1]).copy()
        old[: len(aging)] += aging
        target = detail_ratio(old, SEARCH_FACE_PX) * resized(skin.lined, old.shape)
        chosen = choose_donors(target, bank, bank.misfit(sex, skin.smile), variation)
        pasted, blended = stitch(chosen, bank)
        spots = age_spots(skin.atlas, np.random.default_rng([variation, *chosen.ravel() + 1]))
        return cls(pasted, blended, detail_ratio(blended, 2 * BANK_FACE_PX) * _donor_zone(large), spots)

    def lit(self, skin: Complexion, bank: DetailBank) -> tuple[np.ndarray, np.ndarray]:
        """Return the ratio as deep and as sharp as one photo would show it, and its valleys."""
        depth = resized(bank.depth_in(skin.light_measures).astype(np.float32), self.ratio.shape)
        ratio = DEEPEST * np.tanh(_softened(skin, self.ratio) * depth / DEEPEST)
        return ratio, valleys(resized(ratio, skin.bare.shape))


@dataclass(frozen=True, eq=False)
class FittedCreases:
    valleys: np.ndarray  # in the mean shape, for the renderer
    grain: np.ndarray  # log brightness over the skin box: what is too fine for it, and the skin's own marks deepened

    @classmethod
    def of(cls, creases: Creases, head: Head, bank: DetailBank) -> "FittedCreases":
        ratio, lines = creases.lit(head.complexion, bank)
        atlas, unstretched = head.long_atlas(BANK_FACE_PX), _unstretched(head)
        grain = ratio - blur(ratio, GRAIN_BLUR * BANK_FACE_PX)
        grain += _softened(head.complexion, bank.crepe * (CREPE_DEPTH / CREPE_LEVELS * _donor_zone(atlas)))
        grain = head.warp_to_photo(grain * resized(unstretched, grain.shape), atlas)
        return cls(lines * resized(unstretched, lines.shape[1:]), grain + OWN_MARKS_GAIN * _own_marks(head))


@dataclass(frozen=True, eq=False)
class SketchedCreases:
    """Planes in the mean shape; once fitted to a head, over its skin box."""

    ratio: np.ndarray
    cover: np.ndarray  # where they take the place of other creases
    smoothing: np.ndarray

    @classmethod
    def search(cls, sketch: Sketch, sex: str, bank: DetailBank) -> "SketchedCreases":
        from facecore.aging.skin.strokes import sketched_creases  # SciPy and scikit-image are slow to import

        ratio, cover = sketched_creases(sketch.strokes, bank, bank.suited_to(sex))
        smoothing = np.minimum(blur(np.maximum(-sketch.strokes, 0), BRUSH_FEATHER * BANK_FACE_PX) * 1.3, 1)
        zone = featureless_zone(sketch_atlas())
        return cls(ratio * zone, cover * zone, smoothing)

    def fitted_to(self, head: Head) -> "SketchedCreases":
        planes = _softened(head.complexion, self.ratio), self.cover, self.smoothing
        return SketchedCreases(*(head.warp_to_photo(plane, sketch_atlas()) for plane in planes))


@cache
def _donor_zone(atlas: Atlas) -> np.ndarray:
    x, y = atlas.places
    cheeks = ramp(np.abs(x), 0.1, 0.18) * ramp(y, -0.04, 0.08) * ramp(y, 0.55, 0.42)
    shares = (1 - (1 - NOSE_SHARE) * nose_zone(atlas)) * (1 - (1 - CHEEK_SHARE) * cheeks)
    return lined_zone(atlas) * ramp(y, *NECK_FADE) * shares * (NECK_SHARE + (1 - NECK_SHARE) * ramp(y, 0.55, 0.45))


def _unstretched(head: Head) -> np.ndarray:
    """Return a weight that falls on the near side of a turned head, where a line would come out broad and soft."""
    atlas = head.long_atlas(STRETCH_FACE_PX)
    across = np.gradient(atlas.raster.interpolate(head.points[:, :2]), axis=1)
    stretch = np.linalg.norm(across, axis=-1).clip(0, 4 * head.face_px / atlas.face_px) * atlas.face_px / head.face_px
    return np.minimum(FREE_STRETCH / (blur(stretch, 1.0) + 1e-6), 1) ** 1.5


def _softened(skin: Complexion, ratio: np.ndarray) -> np.ndarray:
    """Make the bank's detail no sharper than the photo is."""
    missing = CRISP - skin.sharpness
    return blur(ratio, missing * BLUR_WHEN_SOFT * BANK_FACE_PX) if missing > 0 else ratio


def _own_marks(head: Head) -> np.ndarray:
    """Return the faint dark marks that the skin already has; blue shows pigment best."""
    levels = log_levels(head.levels[head.skin_box.slices][..., 2])
    marks = blur(levels, max(0.002 * head.face_px, 0.6)) - blur(levels, 0.016 * head.face_px)
    faint = ramp(blur(np.abs(marks), 0.01 * head.face_px), 0.08, 0.03)  # strong ones are whiskers or frames
    return np.clip(marks, -0.08, 0.02) * faint * head.plain_skin
