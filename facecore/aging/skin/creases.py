"""One face's creases in old age: stitched from the bank, and fitted to its photo."""

from dataclasses import dataclass

import numpy as np

from facecore.aging.head import Head
from facecore.aging.sketch import Sketch, sketch_atlas
from facecore.aging.skin.detail import BANK_FACE_PX, SEARCH_FACE_PX, DetailBank, choose_donors, detail_ratio, stitch
from facecore.aging.zones import crease_zone, featureless_zone, predicted_zone
from facecore.geometry.filters import blur, log_levels, luminance, ramp, resized

CRISP = 0.45  # the sharpness of a well-focused photo
BLUR_WHEN_SOFT = 0.03  # face heights of blur on the creases, per unit of sharpness missing
FOLD_BLUR = 0.011  # face heights; coarser relief is a fold, finer is a line
FOLD_SHARE = 0.35  # on the face, where the prediction has its own folds
NECK_FADE = 0.9, 0.6  # face heights; lower down, the donors' layers hold collars and necklaces
LINE_GAIN = 1.15
BRUSH_FEATHER = 0.007  # face heights
DEEPEST = 0.26  # log brightness
OWN_MARKS_GAIN = 0.55  # how much the person's own lines, freckles and pores deepen
DARK_SKIN_GAIN = 0.4  # dark skin shows creases by their sheen, which a ratio of a low level understates


@dataclass(frozen=True, eq=False)
class Creases:
    """Log brightness in the mean shape: the paper's Figure 9b and 9c, and the ratio that is taken from them."""

    pasted: np.ndarray
    blended: np.ndarray
    ratio: np.ndarray

    @classmethod
    def search(cls, head: Head, old_texture: np.ndarray, sex: str, variation: int, bank: DetailBank) -> "Creases":
        """`old_texture` is the face's predicted log RGB in old age. One search lets creases deepen in place."""
        small, large = head.long_atlas(SEARCH_FACE_PX), head.long_atlas(BANK_FACE_PX)
        face = resized(
            luminance(old_texture), (len(old_texture) * SEARCH_FACE_PX // head.atlas.face_px, SEARCH_FACE_PX)
        )
        target = np.zeros(small.size_wh[::-1], np.float32)
        target[: len(face)] = detail_ratio(face, SEARCH_FACE_PX)
        pasted, blended = stitch(choose_donors(target * crease_zone(small), bank, bank.suited_to(sex), variation), bank)
        ratio = detail_ratio(blended, BANK_FACE_PX)
        folds = blur(ratio, FOLD_BLUR * BANK_FACE_PX)
        ratio = LINE_GAIN * (ratio - folds) + folds * (0.8 + (FOLD_SHARE - 0.8) * predicted_zone(large))
        ratio *= crease_zone(large) * ramp(large.places[1], *NECK_FADE)
        return cls(pasted, blended, DEEPEST * np.tanh(ratio / DEEPEST))

    def fitted_to(self, head: Head) -> np.ndarray:
        """Return the ratio over the head's skin box, with the skin's own marks deepened."""
        return _fitted(head, self.ratio) + OWN_MARKS_GAIN * _own_marks(head)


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
        cover, smoothing = (head.warp_to_photo(plane, sketch_atlas()) for plane in (self.cover, self.smoothing))
        return SketchedCreases(_fitted(head, self.ratio), cover, smoothing)


def _fitted(head: Head, ratio: np.ndarray) -> np.ndarray:
    """Lay the bank's detail over the skin, no sharper than the photo is."""
    if (missing := CRISP - head.sharpness) > 0:
        ratio = blur(ratio, missing * BLUR_WHEN_SOFT * BANK_FACE_PX)
    gain = 1 + DARK_SKIN_GAIN * float(ramp(head.skin_rgb[1], 110, 50))
    return head.warp_to_photo(ratio * gain, head.long_atlas(BANK_FACE_PX))


def _own_marks(head: Head) -> np.ndarray:
    """Return the faint dark marks that the skin already has; blue shows pigment best."""
    levels = log_levels(head.levels[head.skin_box.slices][..., 2])
    marks = blur(levels, max(0.002 * head.face_px, 0.6)) - blur(levels, 0.016 * head.face_px)
    faint = ramp(blur(np.abs(marks), 0.01 * head.face_px), 0.08, 0.03)  # strong ones are whiskers or frames
    return np.clip(marks, -0.08, 0.02) * faint * head.plain_skin
