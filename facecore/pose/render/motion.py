"""How far each place on and round a head moves in a turn."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.filters import blur, grown, luminance, ramp, resized, times
from facecore.pose.head import Head
from facecore.pose.render.cover import covers
from facecore.pose.render.far_eye import FarEye
from facecore.pose.render.grid import GRID, X, Y, chance_of, distance_to
from facecore.pose.render.relief import Relief
from facecore.pose.render.sheet import in_cells
from facecore.pose.render.ties import Ties
from facecore.pose.render.zones import Zones

SKULL_OUT = 0.2  # face heights by which the back of the head would show in profile
PUSH = 0.3  # the share of its move by which a cheek pushes what is ahead of it; it passes over the rest
OVERTAKING_BAND = 0.14  # face heights outside the face, which close up first
FIRMNESS = {"eyes": 0.65, "nose": 0.6, "glasses": 0.55, "lips": 0.5}  # the share of its stretch that each hands on
HANDED_ON_PX = 6  # of the grid: how far to either side the skin takes that up
NOSE_BLUR_PX = 5  # of the grid, up and down: the edge of a nose that comes round would get a kink at the eye
EYE_PX = 32  # the width at which an iris is looked for


@dataclass(frozen=True)
class Motion:
    head: Head
    relief: Relief
    ties: Ties
    far_eye: FarEye
    held: np.ndarray  # what stays in front of the face
    firm: np.ndarray  # the features' FIRMNESS
    nose: np.ndarray  # with the skin beside it
    gaze: np.ndarray  # the move that draws the near iris to the middle of its eye
    overtaking: np.ndarray  # 1 on the face, and 0 past the OVERTAKING_BAND
    right: np.ndarray  # 0 on the face's left, and 1 on its right

    @classmethod
    def of(cls, head: Head, parsing: Parsing, photo: np.ndarray) -> "Motion":
        relief, rgb = Relief.of(head, parsing), GRID.crop(photo, head.frame, cv2.BORDER_REPLICATE)
        held, hand = covers(rgb, head, parsing)
        overtaking = blur(ramp(distance_to(relief.face | relief.features), OVERTAKING_BAND, 0), 1.0)
        right = ramp(X - X[relief.face].mean(), -0.25, 0.25)
        ties = Ties.of(Zones.of(head, parsing, relief, rgb, hand))
        glasses = chance_of(parsing, GRID.frame, X.shape, Part.GLASSES, Part.LENS) * relief.features
        firm, nose = _firmness(head, glasses)
        far_eye, nose = FarEye.of(head, glasses), blur(grown(nose, 3), 2.0)
        return cls(head, relief, ties, far_eye, held, firm, nose, _gaze(head, photo), overtaking, right)

    def moves(self, rotation: np.ndarray) -> np.ndarray:
        """Return how far each place on the grid goes, in face heights."""
        ties, heading = self.ties, self.head.heading(rotation)
        way = heading.real / (abs(heading) + 1e-9)
        recedes = 0.5 + way * (self.right - 0.5)
        solid = self._solid_moves(rotation, recedes)

        moves = resized(self._settled(in_cells(solid), rotation, way, in_cells(recedes)), X.shape, cv2.INTER_CUBIC)
        moves += times(solid - moves, ties.core)
        moves[..., 0] += self.head.mirrored_share(rotation) * self.gaze  # or the eye and its twin would squint
        ahead = (way * (solid[..., 0] - moves[..., 0])).clip(0)
        moves[..., 0] += way * ahead * self.overtaking * ramp(recedes, 0.5, 0.9)
        return moves * ties.free

    def _settled(self, solid: np.ndarray, rotation: np.ndarray, way: float, recedes: np.ndarray) -> np.ndarray:
        """Return the moves of the sheets' cells, given those of the solid head."""
        ties, sideways = self.ties, self.head.sideways
        shown = (max(side * float(rotation[2, 0]), 0) ** 2 - max(side * sideways, 0) ** 2 for side in (1, -1))
        left, right = (np.float32(SKULL_OUT * max(more, 0)) for more in shown)
        pulls = times(solid, ties.opening.following)
        pulls[..., 0] += ties.skull * np.where(ties.skull < 0, left, right)
        opening = ties.opening.sheet.settled(pulls)
        pulls = times(solid, ties.receding.following)
        pulls[..., 0] -= (1 - PUSH) * ties.side * way * (way * pulls[..., 0]).clip(0)
        return opening + times(ties.receding.sheet.settled(pulls) - opening, recedes)

    def _solid_moves(self, rotation: np.ndarray, recedes: np.ndarray) -> np.ndarray:
        """Return the moves of the relief. A stretched eye or nostril shows, so the skin beside it stretches instead."""
        head, relief = self.head, self.relief
        depth = relief.opening + recedes * (relief.receding - relief.opening)
        change = rotation @ head.placement.rotation.T - np.eye(3)
        stretched = 1 - head.mirrored_share(rotation)
        change[0, 2] += stretched * self.far_eye.overturn(head, rotation)
        moves: np.ndarray = cv2.transform(cv2.merge([X, Y, depth]), change[:2])
        moves -= cv2.transform(relief.lopsidedness, head.straightening(rotation) * rotation[:2])
        excess = cv2.Sobel(moves[..., 0], -1, 1, 0, scale=stretched / 8).clip(0) * self.firm
        room = (1 - self.firm) ** 3 * (relief.face + np.float32(0.2))
        handed_on = room * _along_rows(excess / _along_rows(room))
        moves[..., 0] += cv2.GaussianBlur(np.cumsum(handed_on - excess, 1), (1, 11), 2)
        evened = cv2.GaussianBlur(moves[..., 0], (1, 5 * NOSE_BLUR_PX), NOSE_BLUR_PX)
        moves[..., 0] += stretched * head.straightening(rotation) * self.nose * (evened - moves[..., 0])
        moves[..., 0] += stretched * self.far_eye.narrowing(head, rotation, moves[..., 0])
        return moves

    @property
    def reach(self) -> np.ndarray:
        """Points round all that can move."""
        moving = grown((self.ties.free[..., 0] > 0).view(np.uint8), 1)
        return GRID.frame.outward(cv2.convexHull(cv2.findNonZero(moving)).reshape(-1, 2))


def _along_rows(plane: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(plane, (5 * HANDED_ON_PX + 1, 1), HANDED_ON_PX)


def _firmness(head: Head, glasses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the FIRMNESS of each place, and where the nose is."""
    places, outlines = GRID.frame.inward(head.points), (regions.EYES, [regions.NOSE, regions.NOSTRILS], [regions.LIPS])
    eyes, nose, lips = (regions.region_mask(places, each, X.shape) for each in outlines)
    masks = {
        "eyes": grown(eyes, 1),
        "nose": grown(nose, 2) * (0.4 + 0.6 * head.one_sided),  # from the front, the photo holds both its sides
        "glasses": glasses,
        "lips": lips,
    }
    return blur(np.maximum.reduce([FIRMNESS[name] * mask for name, mask in masks.items()]), 0.8), nose


def _gaze(head: Head, photo: np.ndarray) -> np.ndarray:
    eye = head.points[regions.EYES[1 - head.far_side], :2]
    (x, y), width = ((eye.min(0) + eye.max(0)) / 2).tolist(), float(np.ptp(eye[:, 0]))
    window = Frame(complex(x, y), 1) @ Window(width, EYE_PX).frame
    grey = luminance(resample(photo, head.frame @ window, (EYE_PX, EYE_PX)))
    inside = regions.region_mask(window.inward(eye), [range(len(eye))], grey.shape)
    dark = (inside * (np.average(grey, weights=inside + 1e-6) - grey).clip(0)).sum(0) ** 2 + 1e-6
    aside = float(np.average(np.linspace(-0.5, 0.5, EYE_PX), weights=dark)) * width
    return -0.75 * aside * ramp(np.hypot(X - x - aside / 2, 1.6 * (Y - y)) / width, 0.55, 0.15)
