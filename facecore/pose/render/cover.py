"""What is in front of a face: a thing that can be cut out and stay, or a hand, which is too like the face for that."""

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.filters import channel_sum, grown, local_mean, ramp
from facecore.pose.head import Head
from facecore.pose.render.canvas import FLOOR
from facecore.pose.render.grid import GRID, X, Y, chance_of, distance_to

CHANCES = (0.2, 0.5)  # a piece that moves with the face is worse than a little skin that stays
ONWARD_REACH = 0.25  # face heights past the face, which is as far as the face moves
ONWARD_LEVELS = (70.0, 40.0)  # differences of colour over which what lies there becomes the same thing
DISTINCT_LEVELS = 90  # the difference of colour from the skin, from which a thing's edge can be trusted
# What hides more goes with the face, since neither a mouth nor much skin can be made up.
MOST_LIPS_HIDDEN, MOST_FACE_HIDDEN = 0.6, 0.13
NEIGHBOUR_REACH = 0.7  # face heights from a neighbour's centre


def covers(rgb: np.ndarray, head: Head, parsing: Parsing) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of held things and of hands, on the grid. What lies wholly on the face is neither."""
    cover = ramp(chance_of(parsing, GRID.frame, X.shape, Part.COVER), *CHANCES)
    held, hands = np.zeros_like(cover), np.zeros_like(cover)
    if not cover.any():
        return held, hands
    other, skin = (chance_of(parsing, GRID.frame, X.shape, part) for part in (Part.OTHER, Part.SKIN))
    colours, points = rgb.astype(np.float32), GRID.frame.inward(head.points)
    lips, face = (regions.region_mask(points, [outline], X.shape) for outline in (regions.LIPS, regions.OVAL))
    contrast = _apart(colours, local_mean(colours, ramp(skin, 0.7, 0.95) + FLOOR, 2.0))
    _, pieces = cv2.connectedComponents((cover > 0).view(np.uint8))
    for piece in (pieces == number for number in np.setdiff1d(pieces[grown(other, 2) > 0.5], 0)):
        small = lips[piece].sum() < MOST_LIPS_HIDDEN * lips.sum() and face[piece].sum() < MOST_FACE_HIDDEN * face.sum()
        centre = complex(X[piece].mean(), Y[piece].mean())
        neighbours = any(abs(centre - each.origin) < NEIGHBOUR_REACH * each.scale for each in head.neighbours)
        stays = neighbours or (small and np.median(contrast[piece]) > DISTINCT_LEVELS)
        (held if stays else hands)[piece] = cover[piece]
    return _onward(held, colours, other), _onward(hands, colours, other)


def _apart(colours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sqrt(channel_sum(np.square(colours - others)))


def _onward(cover: np.ndarray, colours: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The parser marks only the part of a thing that hides the face. Follow it further by its colour."""
    if not cover.any():
        return cover
    alike = ramp(_apart(colours, local_mean(colours, cover + FLOOR, 2.0)), *ONWARD_LEVELS)
    onward = alike * ramp(distance_to(cover >= 0.5), ONWARD_REACH, 0.8 * ONWARD_REACH) * ramp(other + cover, 0.2, 0.6)
    return cv2.morphologyEx(np.maximum(cover, onward), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
