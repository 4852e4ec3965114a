"""Separate hair from what is behind it, strand by strand."""

from dataclasses import dataclass

import numpy as np

from facecore.aging.head import Head
from facecore.face.parts import Part
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, channel_sum, grown, luminance, ramp, resized, spread, times
from facecore.geometry.matting import SLACK, ColourMatte

SURE_INSET, STRAY_REACH = 0.012, 0.03  # face heights inside and outside the parser's outline, where colour decides
COLOUR_REACH = 0.015  # face heights over which the colours on either side are averaged
DOUBTED = 0.35, 0.9  # where colour cannot help, a chance counts only as it nears certainty
# Black hair against a black ground has no outline to follow, so the change fades out towards it, as into shadow.
BLACK_LEVELS, FADE_REACH, MOST_FADE = (40, 12), 0.06, 0.65  # levels above black; face heights; share
CROPPED = 0.05, 0.6  # between hair and skin, a doubtful chance means hair so short that the scalp shows
SHADED_SKIN = -25, 0  # grey levels of the hair above the skin
WORN = (Part.HEADWEAR, Part.GLASSES, Part.COVER, Part.EYES, Part.BROWS)  # dark, these would pass for stray hair


@dataclass(frozen=True)
class HairMatte:
    """Planes over a box of the head's view."""

    box: Box
    alpha: np.ndarray  # how much of each pixel is hair
    own: np.ndarray  # that hair's colour, with the background taken out
    steepness: np.ndarray | float = 0.0  # how alpha changes with a grey level of detail finer than the view

    @classmethod
    def of_scalp(cls, head: Head) -> "HairMatte":
        grid, face_px = head.field[0], head.face_px / head.field[0].scale
        chance = head.on_field(Part.HAIR)
        held = Box.holding(chance > 0.1)
        corners = np.array([[held.left, held.top], [held.right, held.bottom]])
        box = Box.around(grid.outward(corners), 2 * STRAY_REACH * head.face_px, head.rgb.shape)
        small_hw, view = box.grid(grid.scale)
        groups = [Part.HAIR], [Part.SKIN], WORN
        chance, skin, worn = (head.parsing.seen_through(view, small_hw, *parts) for parts in groups)
        rgb = head.rgb[box.slices]
        sure = grown(ramp(chance, 0.7, 0.95), -SURE_INSET * face_px)
        # Skin is smooth, so on it fainter and farther hairs can be told than against a room.
        near = blur(grown(ramp(chance, 0.5, 0.9), STRAY_REACH * face_px), 0.4 * STRAY_REACH * face_px)
        forehead = skin * ramp(head.places_on(view, small_hw).imag, -0.1, -0.3)
        clear = 1 - near * ramp(worn, 0.6, 0.2) * np.maximum(ramp(chance, -0.02, 0.04), forehead)
        prior, slack = ramp(chance + skin, *DOUBTED) * ramp(chance, *CROPPED), SLACK * (1 - forehead)
        matte = ColourMatte.of(resized(rgb, small_hw), prior, sure, clear, COLOUR_REACH * face_px, slack)
        # Beside skin that lies in shadow, the darkest hair would pass for more of that skin.
        shaded = ramp(luminance(matte.front) - luminance(matte.behind), *SHADED_SKIN) * ramp(chance + skin, 0.8, 0.95)
        alpha = np.maximum(matte.alpha(rgb), resized(shaded * ramp(chance, 0.3, 0.8), rgb.shape))
        # In place, since at this size a new array costs as much as the sum that fills it.
        front, own = resized(matte.front, rgb.shape), times(resized(matte.front - matte.behind, rgb.shape), 1 - alpha)
        own += rgb
        own -= front
        own *= spread(alpha * alpha)
        own += front
        behind_black, front_black = (
            ramp(luminance(side) - head.light.black, *BLACK_LEVELS) for side in (matte.behind, matte.front)
        )
        lost = behind_black * ramp(blur(chance, FADE_REACH * face_px), 0.97, 0.55)
        shown = resized(1 - MOST_FADE * lost * front_black, rgb.shape)
        partial = shown * np.minimum(8 * alpha * (1 - alpha), 1)
        return cls(
            box, alpha * shown, own.clip(0, 255, out=own), resized(channel_sum(matte.slope), rgb.shape) * partial
        )
