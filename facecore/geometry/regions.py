"""Named parts of the 468-point mesh. Left and right are the picture's; pairs are (left, right)."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

POINT_COUNT = 468
FOREHEAD_TOP, CHIN, NOSE_TIP, NOSE_BRIDGE = 10, 152, 1, 168
OUTER_EYE_CORNERS = [33, 263]
MOUTH_CORNERS = [61, 291]
FIVE_POINT_PAIRS = [[33, 133], [362, 263], [1, 1], [61, 61], [291, 291]]

# fmt: off
OVAL = [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
        152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109]
# Outer corner, lower lid, inner corner, upper lid.
EYES = ([33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246],
        [263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466])
BROWS = ([70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276])
# Left corner, lower lip, right corner, upper lip.
LIPS = [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 409, 270, 269, 267, 0, 37, 39, 40, 185]
MOUTH = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81, 80, 191]
NOSE = [168, 417, 412, 437, 429, 358, 327, 326, 2, 97, 98, 129, 209, 217, 188, 193]
NOSTRILS = [4, 440, 344, 278, 294, 327, 326, 2, 97, 98, 64, 48, 115, 220]
CHEEKS = ([117, 119, 142, 203, 207, 187, 123], [346, 348, 371, 423, 427, 411, 352])
CHIN_PAD = [83, 18, 313, 418, 262, 369, 396, 175, 171, 140, 32, 194]
BEARD = [93, 147, 207, 203, 98, 2, 327, 423, 427, 376, 323, 361, 288, 397, 365, 379, 378, 400, 377,
         152, 148, 176, 149, 150, 136, 172, 58, 132]
# fmt: on


def five_points(landmarks: np.ndarray) -> np.ndarray:
    """Return the eye centres, the nose tip and the mouth corners."""
    return landmarks[..., FIVE_POINT_PAIRS, :].mean(axis=-2)


def region_mask(points: np.ndarray, outlines: Iterable[Sequence[int]], shape_hw: Sequence[int]) -> np.ndarray:
    """Return 1 inside the outlines and 0 outside, with smooth edges."""
    mask = np.zeros(shape_hw[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [np.rint(points[outline, :2] * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return mask.astype(np.float32) / 255
