"""How firmly each place round a head is tied to the face, to its neighbours, and to where it lies.

Nothing is cut out, so nothing can tear or leave a hole. The cheeks and the hair take up most of a turn, since they are
soft. Ears, hats and hands are stiff, and a background is held the more firmly, the more lines it has to bend.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.filters import blur, ramp
from facecore.pose.render.grid import X
from facecore.pose.render.sheet import Sheet, in_cells
from facecore.pose.render.zones import JAW_ROWS, Zones

# All were set by eye, on the training photos of HELEN and CIPLAB. Weights are against the stiffness of hair.
# Springs towards the solid head's move: on both sides, on the side that comes round, and on the side that goes.
FOLLOWING = {"core": 10, "hat": 0.3, "hair": 0.1}
OPENING = {"far cheek": 3, "hairline": 0.6, "ear": 0.15, "jaw": 0.6}
RECEDING = {"ear": 3, "edge": 0.3, "temple": 0.15}
# Springs towards no move: everywhere, and on the head's outline.
STAYING = {"border": 20, "lines": 4, "hand": 0.5, "clothes": 0.1, "background": 0.02}
OUTLINE = {"neck": 1.6, "skull": 0.2, "ear": 0.15}
STIFFER = {"ear": 10, "outline": 6, "hand": 6, "lines": 3, "hat": 2, "background": 1}
CHEEK_STIFFNESS, BEND, BACKGROUND_BEND = 0.3, 1.5, 3


@dataclass(frozen=True)
class Tied:
    """A sheet, and those of its springs that pull it after the head."""

    sheet: Sheet
    following: np.ndarray


@dataclass(frozen=True)
class Ties:
    opening: Tied  # for a side that turns towards the camera
    receding: Tied
    skull: np.ndarray  # by cell: the opening side's springs on the outline of the skull, negative on the left
    side: np.ndarray  # by cell
    core: np.ndarray
    free: np.ndarray  # sideways, and up or down

    @classmethod
    def of(cls, at: Zones) -> "Ties":
        crown = (FOLLOWING["hair"] * at.hair + FOLLOWING["hat"] * at.hat) * at.crown
        following = FOLLOWING["core"] * at.core**2 + crown
        edge = OPENING["jaw"] * JAW_ROWS + OPENING["far cheek"] * at.far
        edge += OPENING["hairline"] * ramp(blur(at.hair, 4.0), 0.1, 0.4)
        opening = following + edge * at.to_edge + OPENING["ear"] * at.ears
        plain = 1 - 0.9 * ramp(blur(at.lines, 4.0), 0.01, 0.1)  # an ear that leaves draws the background after it
        leaving = RECEDING["ear"] * at.ears + RECEDING["temple"] * at.hair * at.side * (1 - at.beyond_face)
        receding = following + leaving * plain + RECEDING["edge"] * at.to_edge

        staying = STAYING["border"] * (1 - at.free) ** 3 + STAYING["background"] * at.background
        staying += STAYING["lines"] * at.lines + STAYING["clothes"] * at.clothes + STAYING["hand"] * at.loose_hand
        skull = OUTLINE["skull"] * at.skull
        outline = skull + OUTLINE["neck"] * at.neck + OUTLINE["ear"] * at.ears

        stiff = 1 + STIFFER["background"] * at.background + STIFFER["lines"] * at.lines
        stiff += STIFFER["hat"] * at.hat + STIFFER["hand"] * at.hand
        soft = 1 - (1 - CHEEK_STIFFNESS) * at.cheeks
        bend, ears = (BEND + BACKGROUND_BEND * at.background) * soft, STIFFER["ear"] * at.ears
        shear = stiff + ears + STIFFER["outline"] * at.side * (1 - at.beyond_face)  # or the outline would be lumpy
        level = 1 - at.side * at.outer * ramp(blur(at.lines, 3.0), 0, 0.15)  # or a nod would curl these lines
        return cls(
            Tied(Sheet.of(opening + staying + outline, stiff * soft + ears, shear, bend), in_cells(opening)),
            Tied(Sheet.of(receding + staying + skull * at.beyond_face, stiff * soft, stiff, bend), in_cells(receding)),
            in_cells(skull * np.clip(2 * X, -1, 1)),
            in_cells(at.side),
            blur(at.core, 1.5),
            cv2.merge([at.free, at.free * blur(level, 1.0)]),
        )
