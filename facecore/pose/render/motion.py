"""How far each place on and round a head moves in a turn."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.filters import blur, grown, ramp, times
from facecore.pose.head import Head
from facecore.pose.render.grid import GRID, X, Y, chance_of, distance_to
from facecore.pose.render.relief import Relief

# Face heights from the face. Hair and neck move less and less up to their own outline, which hardly moves in a turn.
REACH = 0.45 + 0.3 * ramp(Y, -0.3, -0.8)  # long hair lies still beyond this
RECEDING_MARGIN = 0.2 + 0.23 * ramp(Y, 0.2, -0.3)  # where the outline is nearer than this, it moves some of the way
OPENING_MARGIN, TEMPLE_MARGINS = 0.21, (-0.08, 0.07)  # and what is added at the temple, from the front and the side
NECK_MARGIN = 0.15  # the side of the neck that comes round stays behind the jaw
COLLAR_MARGIN = 0.07  # on the other side, the jaw passes over the collar
JAW_HOLD, JAW_BAND, JAW_ROWS = 0.6, (0.24, 0.03), ramp(Y, -0.1, 0.3)
BELOW_EARS = Y > 0.25
LEVEL_BAND = 0.025  # moves with the face, so that the face's edge stays sharp
GRID_BORDER = np.maximum(np.abs(X), np.abs(Y - GRID.drop)) > GRID.side / 2 - 0.1
SKULL_OUT, SKULL_IN = 0.1, 0.2  # how far the back of the head would show in profile, coming and going


@dataclass(frozen=True)
class Motion:
    head: Head
    relief: Relief
    opening: np.ndarray  # the share of the head's move that each place makes, on a side that comes round
    receding: np.ndarray
    skull: np.ndarray  # -1 to 1: which way the back of the head pushes each place
    right: np.ndarray  # 0 on the face's left, and 1 on its right

    @classmethod
    def of(cls, head: Head, parsing: Parsing) -> "Motion":
        relief = Relief.of(head, parsing)
        apart = (relief.apart - LEVEL_BAND).clip(0)

        def following(margin: np.ndarray, held: np.ndarray) -> np.ndarray:
            still = (~relief.worn & (apart > margin)) | (apart > REACH) | GRID_BORDER | held
            way = apart / (apart + distance_to(still) + 1e-6)
            share = (1 - way) * (1 + 0.7 * ramp(Y, -0.35, -0.7) * way)  # the crown and a hat keep up better
            return share + ramp(apart, 0, 0.06) * (blur(share, 2.4) - share)

        temple = float(np.interp(head.one_sided, (0, 1), TEMPLE_MARGINS)) * ramp(Y, -0.15, -0.45)
        skull = ramp(Y, 0.9, 0.0) * ramp(Y, -1.1, -0.4) * ramp(apart - REACH, 0.1, -0.2) * np.clip(2 * X, -1, 1)
        hair, clothes = (chance_of(parsing, GRID.frame, X.shape, part) > 0.5 for part in (Part.HAIR, Part.CLOTHES))
        opening = following(OPENING_MARGIN + temple, BELOW_EARS & ~hair & (apart > NECK_MARGIN))
        # A bare jaw joins the neck in one outline, which would be pinched if the jaw took it along.
        jaw = blur(ramp(distance_to(~(relief.worn | clothes)), *JAW_BAND), 3.0) * JAW_ROWS
        across = X - X[relief.face].mean()
        near = ramp(np.abs(across), 0.15, 0.35) * ramp(np.sign(across) * head.sideways, 0.3, 0.05)
        opening *= 1 - JAW_HOLD * jaw * near * ramp(distance_to(relief.features), 0.02, 0.15)
        receding = following(RECEDING_MARGIN, BELOW_EARS & clothes & (apart > COLLAR_MARGIN))
        return cls(head, relief, opening, receding, skull, ramp(across, -0.25, 0.25))

    def moves(self, rotation: np.ndarray) -> np.ndarray:
        """Return how far each place on the grid goes, in face heights."""
        head, relief, heading = self.head, self.relief, self.head.heading(rotation)
        recedes = 0.5 + heading.real / (abs(heading) + 1e-9) * (self.right - 0.5)
        depth = relief.opening + recedes * (relief.receding - relief.opening)
        rigid = cv2.transform(cv2.merge([X, Y, depth]), (rotation @ head.placement.rotation.T - np.eye(3))[:2])
        straightened = cv2.transform(relief.lopsidedness, head.straightening(rotation) * rotation[:2])
        share = self.opening + recedes * (self.receding - self.opening)
        moves = times(rigid - straightened, share)
        shown = (max(side * float(rotation[2, 0]), 0) ** 2 - max(side * head.sideways, 0) ** 2 for side in (1, -1))
        left, right = (np.float32(more * (SKULL_OUT if more > 0 else SKULL_IN)) for more in shown)
        moves[..., 0] += (1 - share) * self.skull * np.where(X < 0, left, right)
        return moves

    @property
    def reach(self) -> np.ndarray:
        """Points round all that can move."""
        moving = grown(((self.receding + self.opening > 0.01) | (np.abs(self.skull) > 0.2)).view(np.uint8), 3)
        return GRID.frame.outward(cv2.convexHull(cv2.findNonZero(moving)).reshape(-1, 2))
