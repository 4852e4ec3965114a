"""What is held in front of a face, and so stays where it is while the head turns behind it."""

import cv2
import numpy as np

from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.filters import channel_sum, grown, local_mean, ramp
from facecore.pose.head import Head
from facecore.pose.render.canvas import FLOOR, Canvas

CHANCES = (0.2, 0.5)  # a finger that moves with the face is worse than a little skin that stays
ONWARD_REACH = 0.2  # face heights past the face, which is as far as the face moves
ONWARD_LEVELS = (70.0, 40.0)  # differences of colour over which what lies there becomes the same thing


def held_cover(canvas: Canvas, head: Head) -> np.ndarray:
    """Return a coarse weight. What lies wholly on the face, or masks both cheeks, is worn and not held."""
    cover, other = ramp(canvas.chance(Part.COVER), *CHANCES), canvas.chance(Part.OTHER)
    if not cover.any():
        return cover
    _, pieces = cv2.connectedComponents((cover > 0).view(np.uint8))
    points = canvas.small_frame.inward(head.points)
    on_left, on_right = (pieces[regions.region_mask(points, [cheek], cover.shape) > 0.5] for cheek in regions.CHEEKS)
    masks = [piece for piece in np.unique(on_left) if np.mean(np.r_[on_left, on_right] == piece) > 0.7]
    cover *= np.isin(pieces, np.setdiff1d(pieces[grown(other, 2) > 0.5], masks))
    if not cover.any():
        return cover
    # The parser marks only the part of a hand that hides the face.
    gap = canvas.small - local_mean(canvas.small, cover + FLOOR, 2.0)
    apart = cv2.distanceTransform((cover < 0.5).view(np.uint8), cv2.DIST_L2, 3) * canvas.small_frame.scale
    onward = ramp(np.sqrt(channel_sum(gap * gap)), *ONWARD_LEVELS) * ramp(apart, ONWARD_REACH, 0.8 * ONWARD_REACH)
    joined = np.maximum(cover, onward * ramp(other + cover, 0.2, 0.6))
    return cv2.morphologyEx(joined, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
