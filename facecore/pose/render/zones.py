"""The zones on and round a head that move differently in a turn."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.filters import blur, channel_sum, ramp
from facecore.pose.head import Head
from facecore.pose.render.grid import GRID, X, Y, chance_of, distance_to
from facecore.pose.render.relief import Relief

LINE_PX = 9  # of the grid
LINE_LEVELS = 14  # grey levels for each place of the grid, from which an edge counts in full
# Face heights.
REACH = 0.52 + 0.28 * ramp(Y, -0.3, -0.8) - 0.12 * ramp(Y, 0.3, 0.8)  # from the face; long hair lies still beyond
BACKGROUND_REACH = 0.45  # from the head
NEIGHBOUR_RADII = (0.6, 0.35)  # a neighbour's, over which their face comes to be held
JAW_ROWS = ramp(Y, 0, 0.27)
INSIDE_BORDER = ramp(np.maximum(np.abs(X), np.abs(Y - GRID.drop)), GRID.side / 2 - 0.08, GRID.side / 2 - 0.16)


@dataclass(frozen=True)
class Zones:
    """Weights on the grid, from 0 to 1."""

    ears: np.ndarray
    hair: np.ndarray
    hat: np.ndarray
    clothes: np.ndarray
    hand: np.ndarray
    loose_hand: np.ndarray  # away from the features, which a hand on them must follow
    core: np.ndarray  # where the face moves as a solid
    cheeks: np.ndarray
    to_edge: np.ndarray  # the face and a little more
    beyond_face: np.ndarray
    crown: np.ndarray  # just above the face, or below it
    side: np.ndarray  # 0 down the middle of the face, and 1 from its cheeks outwards
    far: np.ndarray  # the side that the photo turns away
    skull: np.ndarray  # its outline
    neck: np.ndarray  # its outline, with that of the jaw where they meet
    outer: np.ndarray  # from just inside the head's outline outwards
    background: np.ndarray
    lines: np.ndarray  # in the background
    free: np.ndarray  # 0 where nothing may move

    @classmethod
    def of(cls, head: Head, parsing: Parsing, relief: Relief, rgb: np.ndarray, hand: np.ndarray) -> "Zones":
        """The picture, and the weight of a hand on the face, lie on the grid."""
        parts = Part.EARS, Part.HAIR, Part.HEADWEAR, Part.NECK, Part.CLOTHES
        ears, hair, hat, neck, clothes = (chance_of(parsing, GRID.frame, X.shape, part) for part in parts)
        face, across = relief.face, X - X[relief.face].mean()
        off_face, off_features, off_head = (distance_to(mask) for mask in (face, relief.features, relief.worn))
        side = ramp(np.abs(across) + 0.07 * JAW_ROWS, 0.15, 0.35)
        far, beyond_face = ramp(np.sign(across) * head.sideways, 0, 0.25), ramp(off_face, 0.05, 0.2)
        background, inside = ramp(off_head, 0.015, 0.05), distance_to(~relief.worn)
        loose_hand = hand * ramp(off_features, 0.03, 0.2)
        inland = ramp(distance_to(~face) + 0.1 * (1 - side) - 0.04 * side * JAW_ROWS, 0.05, 0.16) * face
        skull = ramp(inside, 0.08, 0.02) * ramp(Y, 0.1, -0.1) * (1 - 0.7 * hat) * (1 - ears)
        neck = ramp(inside, 0.05, 0.02) * ramp(Y, -0.05, 0.35) ** 2 * ramp(blur(neck - hair, 4.0), 0.02, 0.25)
        free = ramp(relief.apart - REACH, 0, -0.15) * ramp(off_head - BACKGROUND_REACH, 0, -0.15) * INSIDE_BORDER
        for other in (each for each in head.neighbours if abs(each.origin) < GRID.side + each.scale):
            apart = np.hypot(X - other.origin.real, Y - other.origin.imag) / other.scale
            free *= 1 - ramp(apart, *NEIGHBOUR_RADII) * ramp(off_face, 0, 0.12)
        return cls(
            ears=ears,
            hair=hair,
            hat=hat,
            clothes=clothes * beyond_face,
            hand=hand,
            loose_hand=loose_hand,
            core=np.maximum(inland * (1 - loose_hand), ramp(off_features, 0.05, 0)),
            cheeks=side * face * (1 - hand),
            to_edge=ramp(off_face, 0.05, 0.01) * (1 - loose_hand),
            beyond_face=beyond_face,
            crown=ramp(off_face, 0.3, 0.05) * (1 - side),
            side=side,
            far=far,
            skull=skull * (1 - background) * np.maximum(side * (1 - far), beyond_face * (1 - 0.7 * far)),
            neck=neck * (1 - background) * np.maximum(side * (1 - far), beyond_face * far),
            outer=ramp(inside, 0.1, 0),
            background=background,
            lines=_lines(rgb, off_head) * (1 - clothes),
            free=free,
        )


def _lines(rgb: np.ndarray, off_head: np.ndarray) -> np.ndarray:
    """Return from 0 to 1 how much a bend would show. An edge is averaged along its length, so leaves count little."""
    upright, level = (
        channel_sum(np.abs(cv2.blur(cv2.Sobel(rgb, cv2.CV_32F, *axis, scale=1 / 24), size_wh)))
        for axis, size_wh in (((1, 0), (1, LINE_PX)), ((0, 1), (LINE_PX, 1)))
    )
    edges = ramp(upright + 0.6 * level, 0, LINE_LEVELS) ** 2  # most moves are sideways
    return blur(edges * ramp(off_head, 0.03, 0.08), 1.0)
