"""Brows and beard: find them by how they differ from the skin that would be there."""

from functools import cached_property

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.zones import beard_zone, brow_zone, moustache_and_chin
from facecore.geometry import regions
from facecore.geometry.filters import blur, local_mean, log_levels, luminance, ramp, times, weighted_mean

BARE_FACE_PX = 80  # bare skin is smooth, so its zones are drawn small
BARE_BLUR, SHAVE_BLUR = 0.04, 0.02  # face heights
BEARD_ROUGHNESS, ROUGHNESS_FLOOR = (1.0, 2.0), 0.02  # times that of the cheeks and forehead
BEARD_DARKNESS = 0.3, 0.6  # log brightness
BEARDED_SHARE = 0.12, 0.3  # of the lower face; less is taken for creases
UNDER_JAW_SHADE = 0.5  # log brightness
CLEAN_SHAVE = 0.5  # even a clean-shaven man's chin is darker and rougher than a boy's
SHAVEN_GRAIN = 0.016  # log brightness left of the whiskers, to pass for pores
BROW_SHARE = 0.45  # brows grey later than the rest, and a face without them is a stranger's


class FacialHair:
    """Planes over the head's skin box, each worked out when it is first needed."""

    def __init__(self, head: Head, can_have_beard: bool, mean_shading: np.ndarray) -> None:
        """`mean_shading` is the average face's log brightness, which says where bare skin is in shadow."""
        self._head, self.can_have_beard = head, can_have_beard
        atlas = head.long_atlas(BARE_FACE_PX)
        oval = atlas.region(regions.OVAL)
        shading = -UNDER_JAW_SHADE * (1 - blur(oval, 1.0)) * ramp(blur(oval, 9.0), -0.15, 0.4)
        shading[: len(mean_shading)] += mean_shading
        zones = cv2.merge([beard_zone(atlas) * can_have_beard, brow_zone(atlas), shading, blur(oval, 0.6)])
        self._zone, self._brows, shading, self._on_face = cv2.split(head.warp_to_photo(zones, atlas))
        self._shading = shading * self._zone
        self._clear = head.plain_skin * np.square(1 - self._zone) * (1 - self._brows) * (self._on_face + 0.02)
        self._rough = np.maximum(self._roughness(), self._dark_beard()) if can_have_beard else np.zeros_like(shading)
        self.beard = self._zone * self._rough * head.skin

    @cached_property
    def dark(self) -> np.ndarray:
        """How much of each pixel is coloured hair."""
        brows = BROW_SHARE * self._brows * self._head.skin
        return self.beard * ramp(self._darker, 0.0, 0.9) + brows * ramp(self._darker, 0.1, 0.8)

    @cached_property
    def pale(self) -> np.ndarray:
        """How much of each pixel is grey hair."""
        red, _, blue = cv2.split(self._levels())
        warmth = blur(red - blue, 0.003 * self._head.face_px + 0.3)
        bare = local_mean(warmth, self._clear, BARE_BLUR * self._head.face_px)
        greyer = ramp((bare - warmth) / (np.abs(bare) + 0.1), 0.15, 0.6) * ramp(self._darker, 0.7, 0.2)
        return (self.beard + 0.5 * self._brows * self._head.skin) * greyer

    @cached_property
    def relief(self) -> np.ndarray:
        """Strands and shading, in log brightness."""
        light = blur(self._brightness, 0.05 * self._head.face_px)
        light -= weighted_mean(light, self.beard + 0.1 * self._brows + 1e-9)
        return np.clip(1.6 * self._strands(), -0.6, 0.4) + np.minimum(0.7 * light, 0.1)

    @cached_property
    def shave(self) -> np.ndarray:
        """The log-ratio of RGB that would leave bare skin."""
        levels, face_px = self._levels(), self._head.face_px
        bare = local_mean(levels, self._clear, BARE_BLUR * face_px) + self._shading[..., None]
        # Face and neck are smoothed apart, or the line of the jaw would go with the beard.
        skin, sides = self._zone * self._head.skin + self._clear, (self._on_face, 1 - self._on_face)
        face, neck = (local_mean(levels, skin * side, SHAVE_BLUR * face_px) for side in sides)
        shaven, rough = neck + times(face - neck, self._on_face), blur(self._rough, 0.03 * face_px)
        shaven += times(bare - shaven, 0.3 + 0.62 * rough)
        shaven += np.clip(self._strands(), -SHAVEN_GRAIN, SHAVEN_GRAIN)[..., None]
        return times(shaven - levels, self._zone * np.maximum(ramp(rough, 0, 0.45), CLEAN_SHAVE * self._on_face))

    @property
    def _brightness(self) -> np.ndarray:
        return self._head.log_luminance[self._head.skin_box.slices]

    @cached_property
    def _darker(self) -> np.ndarray:
        bare = local_mean(self._brightness, self._clear, BARE_BLUR * self._head.face_px) + self._shading
        return bare - blur(self._brightness, 0.003 * self._head.face_px + 0.3)

    def _levels(self) -> np.ndarray:
        return log_levels(self._head.levels[self._head.skin_box.slices])

    def _strands(self) -> np.ndarray:
        return self._brightness - blur(self._brightness, max(0.006 * self._head.face_px, 1.0))

    def _dark_beard(self) -> np.ndarray:
        """Find a beard too small or too black to look rough: it darkens the upper lip and chin more than light can."""
        atlas = self._head.long_atlas(BARE_FACE_PX)
        middle = self._darker[self._head.warp_to_photo(moustache_and_chin(atlas), atlas) * self._head.skin > 0.5]
        bearded = float(ramp(np.median(middle), *BEARD_DARKNESS)) if middle.size else 0.0
        return bearded * ramp(blur(self._darker, 0.015 * self._head.face_px), *BEARD_DARKNESS)

    def _roughness(self) -> np.ndarray:
        """Return, from 0 to 1, where skin is rough in every direction: an edge or a shadow is not a beard."""
        head = self._head
        levels = blur(np.sqrt(luminance(head.rgb[head.skin_box.slices])), 0.5)  # a camera's noise is even in the root
        reach = max(1, round(0.005 * head.face_px))
        bends = [np.abs(2 * levels - np.roll(levels, reach, axis) - np.roll(levels, -reach, axis)) for axis in (0, 1)]
        across, down = (local_mean(np.minimum(bend, 1), head.plain_skin, 0.018 * head.face_px) for bend in bends)
        rough = np.minimum(across, down)
        rough = ramp(rough / (weighted_mean(rough, self._clear + 1e-9) + ROUGHNESS_FLOOR), *BEARD_ROUGHNESS)
        share = weighted_mean(rough, self._zone * self._on_face * head.plain_skin + 1e-9)
        return rough * float(ramp(share, *BEARDED_SHARE))
