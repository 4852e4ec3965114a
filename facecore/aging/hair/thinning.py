"""Let the scalp show between the strands on top of the head."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.scalp import scalp_colour
from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, luminance, ramp, resized, times, weighted_mean

CROWN = np.array([[-0.6, -1.15], [0.6, -1.15], [-0.6, -0.35], [0.6, -0.35]])  # face heights
GRID_FACE_PX = 64
THIN_Y, THIN_X = (-0.4, -0.55), (0.42, 0.22)  # above the forehead, and between the temples
THIN_DEPTH = 0.36, 0.02  # face heights into the hair from the forehead
OUTLINE_REACH = 0.035  # face heights; at the head's outline there is only hair, with no scalp behind it
OVERLAP = 0.03  # face heights of forehead that are painted too, or the old hairline would show as a line
THINNING, MOST_BARE = (0.05, 1.1), 0.9  # the recession over which hair thins; the share of scalp that then shows
STRAND_WIDTH, STRAND_HOLD = 0.006, 0.55  # face heights; how much more slowly a strand goes than a gap


@dataclass(frozen=True)
class Thinning:
    """Planes over a box of the head's view."""

    box: Box
    scalp: np.ndarray  # RGB
    zone: np.ndarray
    strand_px: float

    @classmethod
    def of(cls, head: Head) -> "Thinning":
        box = Box.around(head.frame.outward(CROWN), 0, head.levels.shape)
        small_hw, grid = box.grid(head.face_px / GRID_FACE_PX)
        face_px, rgb = head.face_px / grid.scale, head.rgb[box.slices]
        hair, skin = (head.parsing.seen_through(grid, small_hw, part) for part in (Part.HAIR, Part.SKIN))
        places = head.places_on(grid, small_hw)
        x, y = places.real - 0.5 * float(head.frame.inward(head.points[regions.FOREHEAD_TOP])[0]), places.imag
        depth = cv2.distanceTransform((skin < 0.5).view(np.uint8), cv2.DIST_L2, 3) / face_px
        inner = ramp(blur(hair + skin, OUTLINE_REACH * face_px), 0.7, 1.0)
        zone = ramp(y, *THIN_Y) * ramp(np.abs(x), *THIN_X) * ramp(depth, *THIN_DEPTH) * inner
        zone *= ramp(blur(hair, OVERLAP * face_px), 0.02, 0.3) * ramp(hair + skin, 0.5, 0.9)
        return cls(box, scalp_colour(rgb, skin, face_px), resized(zone, rgb.shape), max(STRAND_WIDTH * head.face_px, 1))

    def apply(self, canvas: Canvas, recession: float) -> None:
        rgb, weight = canvas.rgb[self.box.slices], self.zone + 1e-6
        levels = luminance(rgb)
        strands = levels - blur(levels, self.strand_px)
        strands /= weighted_mean(strands * strands, weight) ** 0.5 + 1
        # Pale hair's strands are brighter than its gaps. Beside a scalp, dark hair's are darker.
        paleness = weighted_mean(levels, weight) / (weighted_mean(luminance(self.scalp), weight) + 1)
        strands *= STRAND_HOLD * float(2 * ramp(paleness, 0.3, 0.6) - 1)
        bare = self.zone * (MOST_BARE * float(ramp(recession, *THINNING)))
        bare = np.clip(bare - 2 * bare * (1 - bare) * strands, 0, 1)
        rgb += times(self.scalp - rgb, bare)
        canvas.contrast[self.box.slices] *= 1 - 0.5 * bare
