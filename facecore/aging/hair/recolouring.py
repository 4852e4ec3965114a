"""What greying and dyeing share: the hair's light and shade, and a change that comes strand by strand."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.strands import combed
from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.face.parts import BODY_PARTS, Part
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import DARK_FLOOR, blur, local_mean, log_levels, ramp, resized, times, weighted_mean

SHADING_REACH, LOCK_REACH = 0.05, 0.006  # face heights
ROOT_REACH, ROOT_DIMMING = 0.025, 0.65  # face heights; share
PLACES_FACE_PX = 64
SHARP_STRANDS, SHOWN_LEVELS, MOST_BLUR = (0.006, 0.025), (12, 50), 0.7  # log brightness; grey levels; share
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
    skin: np.ndarray  # its chance on that grid

    @classmethod
    def of(cls, head: Head, matte: HairMatte) -> "Relief":
        small_hw, grid = matte.box.grid(head.face_px / PLACES_FACE_PX)
        face_px, weight = head.face_px / grid.scale, matte.alpha * matte.alpha * matte.alpha + 1e-6
        levels = log_levels(head.light.brightness(matte.own))
        usual, smooth = weighted_mean(levels, weight), blur(levels, max(LOCK_REACH * head.face_px, 0.8))
        # At the roots skin shines through, and would pass for light on the hair.
        skin = head.parsing.seen_through(grid, small_hw, Part.SKIN, *BODY_PARTS)
        rootless = ramp(blur(skin, ROOT_REACH * face_px), 0.35, 0.03)
        dense = resized(weight, small_hw) * (rootless + 0.02)
        broad = local_mean(resized(levels, small_hw), dense, SHADING_REACH * face_px)
        locks = smooth - resized(broad, levels.shape)
        locks -= np.maximum(locks, 0) * resized(ROOT_DIMMING * (1 - rootless), levels.shape)
        places, lit = head.places_on(grid, small_hw), cv2.exp(broad) - DARK_FLOOR - head.light.black
        outward = places.real + 0.35j * np.minimum(places.imag + 0.3, 0) + 1e-6  # hair falls round the head
        falling, murk = outward / abs(outward) * head.frame.axis / head.face_px, ramp(lit, *SHOWN_LEVELS[::-1])
        locks, strands, drawn = combed(locks, levels - smooth, levels, weight, falling, murk, head.face_px)
        # Hair that is bright enough to show its strands, and shows none, is out of focus.
        sharpness = blur(resized(np.abs(strands), small_hw), SHADING_REACH * face_px / 2)
        drawn *= resized(1 - MOST_BLUR * ramp(sharpness, *SHARP_STRANDS[::-1]) * (1 - murk), levels.shape)
        return cls(float(np.exp(usual)) - DARK_FLOOR, broad - usual, locks, strands, drawn, weight, grid, places, skin)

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
