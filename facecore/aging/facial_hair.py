"""Brows and beard: find them by how they differ from the skin that would be there."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.zones import beard_zone, brow_zone
from facecore.geometry import regions
from facecore.geometry.filters import blur, local_mean, log_levels, luminance, ramp, times

BARE_FACE_PX = 80  # bare skin is smooth, so it is estimated small
SHAVE_BLUR = 0.02  # face heights
BEARD_ROUGHNESS, ROUGHNESS_FLOOR = (1.0, 2.0), 0.02  # times that of the cheeks and forehead
BEARDED_SHARE = 0.12, 0.3  # of the lower face; less is taken for creases
UNDER_JAW_SHADE = 0.42  # log brightness
BROW_SHARE = 0.4  # brows grey later than the rest, and a face without them is a stranger's


@dataclass(frozen=True)
class FacialHair:
    """Planes over the head's skin box."""

    beard: np.ndarray  # where whiskers are
    dark: np.ndarray  # how much of each pixel is coloured hair
    pale: np.ndarray  # and how much is grey hair
    relief: np.ndarray  # strands and shading, in log brightness
    shave: np.ndarray  # the log-ratio of RGB that would leave bare skin

    @classmethod
    def of(cls, head: Head, can_have_beard: bool, mean_shading: np.ndarray) -> "FacialHair":
        """`mean_shading` is the average face's log brightness, which says where bare skin is in shadow."""
        atlas = head.long_atlas(BARE_FACE_PX)
        levels = log_levels(head.levels[head.skin_box.slices])
        oval = atlas.region(regions.OVAL)
        jaw = head.draped(blur(oval, 0.6), atlas)
        shading = -UNDER_JAW_SHADE * (1 - blur(oval, 1.0)) * ramp(blur(oval, 9.0), -0.15, 0.4)
        shading[: len(mean_shading)] += mean_shading
        beard, brows = beard_zone(atlas) * can_have_beard, brow_zone(atlas)
        beard, brows, shading, on_face = cv2.split(
            head.draped(cv2.merge([beard, brows, shading, atlas.face_weight]), atlas)
        )
        clear = head.plain_skin * (1 - beard) ** 2 * (1 - brows) * (on_face + 0.02)
        shading = cv2.merge([shading * beard] * 3)
        bare = local_mean(levels, clear, 0.04 * head.face_px) + shading
        brightness = luminance(levels)
        strands = brightness - blur(brightness, max(0.006 * head.face_px, 1.0))
        rough = _roughness(head, clear, beard * on_face)
        apart = blur(levels - bare, 0.003 * head.face_px + 0.3)
        darker, greyer = (
            -luminance(apart),
            (apart[..., 2] - apart[..., 0]) / (np.abs(bare[..., 0] - bare[..., 2]) + 0.1),
        )
        whiskered = beard * rough
        dark = (whiskered * ramp(darker, 0.0, 0.9) + BROW_SHARE * brows * ramp(darker, 0.1, 0.8)) * head.skin
        pale = (whiskered + 0.5 * brows) * ramp(greyer, 0.15, 0.6) * ramp(darker, 0.7, 0.2) * head.skin
        # Face and neck are smoothed apart, or the line of the jaw would go with the beard.
        face, neck = (
            local_mean(levels, (beard * head.skin + clear) * side, SHAVE_BLUR * head.face_px) for side in (jaw, 1 - jaw)
        )
        shaven = neck + times(face - neck, jaw)
        shaven += times(bare - shaven, 0.3 + 0.62 * blur(rough, 0.03 * head.face_px))
        shaven += cv2.merge([np.clip(strands, -0.016, 0.016)] * 3)
        light = blur(brightness, 0.05 * head.face_px)
        relief = np.clip(1.6 * strands, -0.6, 0.4) + np.minimum(
            0.7 * (light - np.average(light, weights=dark + pale + 1e-9)), 0.1
        )
        return cls(
            whiskered * head.skin,
            dark,
            pale,
            relief,
            times(shaven - levels, beard * (0.6 + 0.4 * ramp(blur(rough, 0.03 * head.face_px), 0, 0.5))),
        )


def _roughness(head: Head, clear: np.ndarray, chin: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, where skin is rough in every direction: an edge or a shadow is not a beard."""
    levels = blur(np.sqrt(luminance(head.rgb[head.skin_box.slices])), 0.5)  # a camera's noise is even in the root
    reach = max(1, round(0.005 * head.face_px))
    bends = [np.abs(2 * levels - np.roll(levels, reach, axis) - np.roll(levels, -reach, axis)) for axis in (0, 1)]
    across, down = (local_mean(np.minimum(bend, 1), head.plain_skin, 0.018 * head.face_px) for bend in bends)
    rough = np.minimum(across, down)
    rough = ramp(rough / (np.average(rough, weights=clear + 1e-9) + ROUGHNESS_FLOOR), *BEARD_ROUGHNESS)
    return rough * float(ramp(np.average(rough, weights=chin * head.plain_skin + 1e-9 * clear + 1e-15), *BEARDED_SHARE))
