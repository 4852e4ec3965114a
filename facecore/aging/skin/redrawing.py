"""Redraw skin at another age: add what the renderer draws then, less what it draws now.

Whatever it cannot draw is the person's own, and stays, but for the share that the years take. All is in the mean shape.
"""

from dataclasses import dataclass

import numpy as np

from facecore.aging.schedule import CHILDHOOD, CREASES, SAG, between
from facecore.aging.skin import shading
from facecore.aging.skin.complexion import Complexion
from facecore.aging.skin.finisher import FINISHED_ROWS
from facecore.aging.skin.renderer import conditions, drawn
from facecore.aging.zones import beard_zone, brow_zone, crease_zone, lash_zone, lip_zone, painted_zone
from facecore.bundle import Bundle
from facecore.geometry.filters import blur, luminance, ramp, spread, times

DONOR_DEPTHS = np.array([2.6, 0.25], np.float32)[:, None, None]  # lines, and folds: a stranger's folds cost likeness
OWN_DEEPENING = 0.3
YOUNG_VALLEYS = np.array([0.12, 0.3], np.float32)[:, None, None]  # those that never crease, beside a face of 70's
COLOUR_SHARE = 0.5  # of the renderer's change of colour, which in an odd light is a stain
RIDGE_SHARE, BRIGHTEST_RIDGE = 0.75, 0.14  # log brightness
TREND_BLUR, FINE_TREND_SHARE = 0.03, 0.4  # face heights; the renderer draws the finer part of the trend too
# Added as a child grows, and as the old grow young: the mean of many faces is flatter than any.
GROWTH_TREND_GAIN, RENEWAL_TREND_GAIN = 0.75, 0.4
STUBBLE_BLUR, STUBBLE_LEFT_OUT = 0.012, 0.6  # face heights; share
SHADOW_BLUR = 0.06  # face heights; what is darker than usual over such a width is a shadow, and does not fade
# Shares of the way from the person's own to a usual face's: in old age, and from an adult to a child.
LASH_FADE, BROW_FADE, LIP_FADE = (0.55, 0.8), (0.15, 0.55), (0.3, 0.9)
EVENING = 0.85, 0.45  # of plain skin: from old age to youth, and from an adult to a child
MOST_LOOSENING = 0.95
PORE_BLUR_PX = 0.7


@dataclass(frozen=True)
class Redrawing:
    ratio: np.ndarray  # log RGB
    faded: np.ndarray  # the share of lashes, brows and lines that has gone


@dataclass(frozen=True, eq=False)
class OwnSkin:
    skin: Complexion
    age: float
    female: bool
    usual: np.ndarray  # what the renderer makes of it
    bundle: Bundle

    @classmethod
    def of(cls, skin: Complexion, age: float, female: bool, bundle: Bundle) -> "OwnSkin":
        return cls(skin, age, female, drawn(skin, skin.valleys, conditions(skin, age, female), bundle), bundle)

    def redrawn(self, age: float, added_valleys: np.ndarray, trend: np.ndarray) -> Redrawing:
        """`trend` is the paper's guided prediction, as a log-ratio of brightness."""
        skin = self.skin
        then = drawn(skin, self._valleys(age, added_valleys), conditions(skin, age, self.female), self.bundle)
        ratio = then - self.usual
        if age > self.age:  # a ridge that the renderer expects in the light may lie in shadow
            ratio += (1 - COLOUR_SHARE) * (shading.tinted(luminance(ratio)) - ratio)
            ridges = np.maximum(luminance(ratio), 0)
            ratio -= spread(ridges - BRIGHTEST_RIDGE * np.tanh(ridges * (RIDGE_SHARE / BRIGHTEST_RIDGE)))
        guided = shading.on_plain_skin(skin, trend)
        growing = max(between(CHILDHOOD, age, self.age), 0)
        broad = blur(guided, TREND_BLUR * skin.atlas.face_px)
        renewing = float(np.clip(between(SAG, age, self.age), 0, 1))
        guided += (1 - FINE_TREND_SHARE) * (1 - max(growing, renewing)) * (broad - guided)
        guided *= 1 + GROWTH_TREND_GAIN * growing + RENEWAL_TREND_GAIN * renewing
        ratio[FINISHED_ROWS] += shading.tinted(guided)
        if growing:  # the mean man has stubble, which on a smooth chin is a smudge
            darkening = np.minimum(blur(luminance(ratio), STUBBLE_BLUR * skin.atlas.face_px), 0)
            ratio -= spread(darkening * (STUBBLE_LEFT_OUT * growing) * beard_zone(skin.atlas) * skin.bare)
        loosening, faded = self._loosening(age)
        return Redrawing(times(ratio, painted_zone(skin.atlas)) + loosening, faded)

    def _valleys(self, age: float, added: np.ndarray) -> np.ndarray:
        now, then = (float(np.interp(one, *CREASES)) for one in (self.age, age))
        if then < now:
            return self.skin.valleys * (YOUNG_VALLEYS + then) / (YOUNG_VALLEYS + now)
        own, added = self.skin.valleys * (1 + OWN_DEEPENING * (then - now)), added * DONOR_DEPTHS
        return np.sqrt(own * own + added * added)

    def _loosening(self, age: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the log-ratio that takes away make-up, stubble, spots and the features' colour, and their share."""
        skin, atlas = self.skin, self.skin.atlas
        older, younger, childlike = (
            min(max(amount, 0), 1.2)
            for amount in (
                between(SAG, self.age, age),
                between(CREASES, age, self.age),
                between(CHILDHOOD, self.age, age),
            )
        )
        lashes, brows, lips = (older * old + childlike * child for old, child in (LASH_FADE, BROW_FADE, LIP_FADE))
        towards = self.usual - skin.detail
        towards -= spread(blur(luminance(towards) * skin.seen, SHADOW_BLUR * atlas.face_px))
        paler = luminance(towards)
        faded = np.maximum(lashes * lash_zone(atlas), brows * brow_zone(atlas)) * ramp(blur(paler, 1.0), -0.02, 0.12)
        faded = np.minimum(faded, MOST_LOOSENING) * skin.seen * painted_zone(atlas)
        plain = min(younger * EVENING[0] + childlike * EVENING[1], MOST_LOOSENING) * crease_zone(atlas) * skin.bare
        tint = towards - spread((1 - 0.7 * childlike) * (paler - 0.5 * blur(paler, 0.03 * atlas.face_px)))
        tint = times(tint, min(lips, MOST_LOOSENING) * lip_zone(atlas) * (skin.seen - skin.bare))
        return times(towards, faded) + times(blur(towards, PORE_BLUR_PX), plain * (1 - faded)) + tint, np.maximum(
            faded, plain
        )
