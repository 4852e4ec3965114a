"""Brows and beard: how much of each pixel is hair, and the skin that would be there without it."""

from functools import cached_property

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.head import Head
from facecore.aging.zones import beard_zone
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, local_mean, log_levels, ramp, times

BARE_FACE_PX = 80  # bare skin is smooth, so its zones are drawn small
BARE_BLUR, SHAVE_BLUR = 0.04, 0.02  # face heights
UNDER_JAW_SHADE = 0.5  # log brightness
CLEAN_SHAVE = 0.5  # even a clean-shaven man's chin is darker and rougher than a boy's
SHAVEN_GRAIN = 0.016  # log brightness left of the whiskers, to pass for pores
DENSE_DARKNESS = 0.85  # log brightness below the bare skin's, at which hair hides it
BEARD_CHANCES, BROW_CHANCES = (0.25, 0.8), (0.2, 0.7)  # over which the parser comes to be believed
WHISKER_GRAIN, MOST_DOUBT = (0.012, 0.04), 0.5  # log brightness; share
ROUGH_GRAIN, ROUGH_SHARE = (0.025, 0.06), 0.65  # a beard this rough is hair, though it be as pale as the skin
SIDES_REACH = 0.1  # face heights; the parser often stops short of a beard's thin sides
BEARD_SHARE = 0.85  # the shadows between whiskers stay
BROW_SHARE = 0.2  # brows grey later than the rest, and a face without them is a stranger's
DYED_BROW_SHARE = 0.5
FEATHER_ROOM = 0.018  # face heights round a beard, over which its dye runs out
FAINTEST_COVER = 0.004  # one grey level


class FacialHair:
    """Planes over the head's skin box, each worked out when it is first needed."""

    def __init__(self, head: Head, can_have_beard: bool, mean_shading: np.ndarray) -> None:
        """`mean_shading` is the average face's log brightness, which says where bare skin is in shadow."""
        self._head, self.can_have_beard = head, can_have_beard
        atlas = head.long_atlas(BARE_FACE_PX)
        oval = atlas.region(regions.OVAL)
        shading = -UNDER_JAW_SHADE * (1 - blur(oval, 1.0)) * ramp(blur(oval, 9.0), -0.15, 0.4)
        shading[: len(mean_shading)] += mean_shading
        zones = cv2.merge([beard_zone(atlas) * can_have_beard, shading, blur(oval, 0.6)])
        zone, shading, self._on_face = cv2.split(head.warp_to_photo(zones, atlas))
        beard, brows = head.on_skin_box(Part.BEARD), head.on_skin_box(Part.BROWS)
        self.beard, self._brows = ramp(beard, *BEARD_CHANCES) * can_have_beard, ramp(brows, *BROW_CHANCES)
        self._zone = np.maximum(zone, self.beard)
        self._shading = shading * zone
        self._clear = head.plain_skin * np.square(1 - self._zone) * (1 - self._brows) * (self._on_face + 0.02)

    @cached_property
    def dark(self) -> np.ndarray:
        """How much of each pixel is coloured hair."""
        blue = log_levels(self._head.levels[self._head.skin_box.slices][..., 2])  # ginger is dark only in blue
        levels, face_px = cv2.merge([blue, self._brightness]), self._head.face_px
        gaps = cv2.split(local_mean(levels, self._clear, BARE_BLUR * face_px) - blur(levels, 0.004 * face_px + 0.3))
        darker = ramp(cv2.max(*gaps) + self._shading, 0, DENSE_DARKNESS)
        # A photo that is sharp enough to show whiskers, and shows none, has a shadow there.
        grain = blur(np.abs(self._brightness - blur(self._brightness, 1.2)), 0.02 * self._head.face_px)
        sides = self._zone * ramp(blur(self.beard, SIDES_REACH * face_px), 0.05, 0.3) * ramp(grain, *WHISKER_GRAIN)
        whiskers = np.maximum(self.beard, sides * self._head.skin) * (
            1 - MOST_DOUBT * self._head.fineness * ramp(grain, *WHISKER_GRAIN[::-1])
        )
        rough = ROUGH_SHARE * ramp(grain, *ROUGH_GRAIN) * ramp(darker, 0, 0.2)
        return BEARD_SHARE * whiskers * (darker + rough * (1 - darker)) + BROW_SHARE * self._brows * darker

    def matte(self, dark: bool) -> HairMatte:
        """Return the coloured hair, or the whole of the beard and brows."""
        alpha = self.dark if dark else self.beard + DYED_BROW_SHARE * self._brows
        reached = blur(alpha, FEATHER_ROOM * self._head.face_px) if not dark else alpha
        held, corner = Box.holding(reached > FAINTEST_COVER), self._head.skin_box  # without a beard, the brows alone
        box = Box(held.left + corner.left, held.top + corner.top, held.right + corner.left, held.bottom + corner.top)
        return HairMatte(box, np.minimum(alpha[held.slices], 1), self._head.rgb[box.slices])

    @cached_property
    def shave(self) -> np.ndarray:
        """The log-ratio of RGB that would leave bare skin."""
        levels, face_px = log_levels(self._head.levels[self._head.skin_box.slices]), self._head.face_px
        bare = local_mean(levels, self._clear, BARE_BLUR * face_px) + self._shading[..., None]
        # Face and neck are smoothed apart, or the line of the jaw would go with the beard.
        skin, sides = self._zone * self._head.skin + self._clear, (self._on_face, 1 - self._on_face)
        face, neck = (local_mean(levels, skin * side, SHAVE_BLUR * face_px) for side in sides)
        shaven, bearded = neck + times(face - neck, self._on_face), blur(self.beard, 0.03 * face_px)
        shaven += times(bare - shaven, 0.3 + 0.62 * bearded)
        strands = self._brightness - blur(self._brightness, max(0.006 * face_px, 1.0))
        shaven += np.clip(strands, -SHAVEN_GRAIN, SHAVEN_GRAIN)[..., None]
        return times(shaven - levels, self._zone * np.maximum(ramp(bearded, 0, 0.45), CLEAN_SHAVE * self._on_face))

    @property
    def _brightness(self) -> np.ndarray:
        return self._head.log_luminance[self._head.skin_box.slices]
