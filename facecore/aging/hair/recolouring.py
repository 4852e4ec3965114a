"""What greying and dyeing share: the hair's light and shade, and a change that comes strand by strand."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.strands import combed
from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import DARK_FLOOR, blur, local_mean, log_levels, ramp, resized, times, weighted_mean

SHADING_REACH, LOCK_REACH = 0.05, 0.006  # face heights
PLACES_FACE_PX = 64
SHARP_STRANDS, SHOWN_LEVELS, MOST_BLUR = (0.006, 0.025), (15, 45), 0.7  # log brightness; grey levels; share
PEPPER = 2.6  # how unevenly strands turn


@dataclass(frozen=True)
class Relief:
    """Hair's log brightness, split by scale, over a matte's box."""

    level: float  # its usual brightness under a neutral light
    shading: np.ndarray  # coarse: the light on the head
    locks: np.ndarray
    strands: np.ndarray
    drawn: np.ndarray  # drawn strands, of unit spread
    weight: np.ndarray  # where the hair is dense enough to measure
    grid: Frame  # from the pixels of a coarse grid over the box to the view's
    places: np.ndarray  # that grid in upright face heights, as x + iy

    @classmethod
    def of(cls, head: Head, matte: HairMatte) -> "Relief":
        weight = matte.alpha * matte.alpha * matte.alpha + 1e-6
        levels = log_levels(head.light.brightness(matte.own))
        usual, smooth = weighted_mean(levels, weight), blur(levels, max(LOCK_REACH * head.face_px, 0.8))
        small_hw, grid = matte.box.grid(head.face_px / PLACES_FACE_PX)
        reach_px = SHADING_REACH * head.face_px / grid.scale
        broad = local_mean(resized(levels, small_hw), resized(weight, small_hw), reach_px)
        places = head.places_on(grid, small_hw)
        outward = places.real + 0.35j * np.minimum(places.imag + 0.3, 0) + 1e-6  # hair falls round the head
        falling = outward / abs(outward) * head.frame.axis / head.face_px
        strands, drawn = combed(levels - smooth, levels, weight, falling, head.face_px)
        # Hair that is bright enough to show its strands, and shows none, is out of focus.
        sharpness = blur(resized(np.abs(strands), small_hw), reach_px / 2)
        blurred = ramp(sharpness, *SHARP_STRANDS[::-1]) * ramp(cv2.exp(broad) - DARK_FLOOR, *SHOWN_LEVELS)
        drawn *= resized(1 - MOST_BLUR * blurred, levels.shape)
        level = float(np.exp(usual)) - DARK_FLOOR
        return cls(level, broad - usual, smooth - resized(broad, levels.shape), strands, drawn, weight, grid, places)

    def spread_of(self, band: np.ndarray) -> float:
        return weighted_mean(band * band, self.weight) ** 0.5 + 1e-3


@dataclass(frozen=True)
class Recolouring:
    """The change that would recolour all of the hair in a box of the view, and how soon each pixel's turn comes."""

    box: Box
    change: np.ndarray
    lead: np.ndarray
    contrast: np.ndarray

    def apply(self, canvas: Canvas, amount: float) -> None:
        share = np.clip(amount + self.lead * (PEPPER * amount * max(1.15 - amount, 0.05)), 0, 1)
        canvas.rgb[self.box.slices] += times(self.change, share)
        canvas.contrast[self.box.slices] += self.contrast * share
