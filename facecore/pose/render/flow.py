"""Turn a field of moves round: from where each place goes, to where each pixel of the result comes from."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import ramp
from facecore.geometry.warp import look_up
from facecore.pose.render.canvas import Canvas
from facecore.pose.render.motion import Motion

FLOW_FACE_PX = 200  # fine enough for the edge at which a cheek or the nose hides something
EDGE_REACH = 0.3  # face heights over which a head that the picture's edge cuts is stretched to stay on that edge
FOLD_STEPS = 2.5  # a jump in the source from which neighbouring places show different surfaces


def shifted(picture: np.ndarray, offsets: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Return the picture as read at an x and y from each pixel."""
    return look_up(picture, offsets, interpolation | cv2.WARP_RELATIVE_MAP, cv2.BORDER_REFLECT)


@dataclass(frozen=True)
class Flow:
    """The x and y from each place in a view to its source, in the canvas's pixels, at three sizes."""

    full: np.ndarray
    reduced: np.ndarray
    coarse: np.ndarray

    @classmethod
    def of(cls, canvas: Canvas, motion: Motion, rotation: np.ndarray) -> "Flow":
        to_pixels, size_wh = Frame(0, 1 / canvas.frame.axis), canvas.rgb.shape[1::-1]
        moves = canvas.from_grid(cv2.transform(motion.moves(rotation), to_pixels.matrix))
        _keep_on_edges(moves, EDGE_REACH / canvas.small_frame.scale)
        step = max(canvas.face_px / FLOW_FACE_PX, 1)
        reduced = ways_back(moves, motion.head.heading(rotation) * to_pixels.axis, size_wh, step)
        reduced = cv2.GaussianBlur(reduced, (5, 5), 0.4 + 0.2 * step)  # or those edges would be stairs
        coarse = cv2.resize(reduced, moves.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(cv2.resize(reduced, size_wh), reduced, coarse)

    def carry(self, picture: np.ndarray) -> np.ndarray:
        """Return a picture of the canvas's size, or of its coarse copy's, as the view shows it."""
        zoom = len(picture) / len(self.full)
        return shifted(picture, self.full if zoom == 1 else self.coarse * zoom)

    def smooth_folds(self, picture: np.ndarray) -> None:
        """Take the steps out of the edges at which one surface hides another."""
        step = len(self.full) / len(self.reduced)
        spans = cv2.morphologyEx(self.reduced, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        folds = cv2.bitwise_not(cv2.inRange(spans, (0, 0), (FOLD_STEPS * step,) * 2))
        folds = cv2.resize(folds, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        box = Box.holding(folds).slices
        cv2.copyTo(cv2.GaussianBlur(picture[box], (5, 5), 0.5 + 0.25 * step), folds[box], picture[box])


def _keep_on_edges(moves: np.ndarray, reach_px: float) -> None:
    """Take out any move inwards at the picture's edges, which would uncover what the picture does not hold."""
    for rows in (moves[..., 0].T, moves[..., 1]):
        for side, inwards in ((rows, 1), (rows[::-1], -1)):
            near = side[: int(reach_px) + 1]
            fading = 2 * ramp(np.arange(len(near))[:, None], reach_px, -reach_px)
            near -= fading * inwards * (inwards * near[0]).clip(0)


def ways_back(moves: np.ndarray, heading: complex, size_wh: tuple[int, ...], step: float) -> np.ndarray:
    """Return the x and y to the source of about every `step`th pixel of a picture, given coarse moves over it.

    Columns slide first, and then rows. What is nearest the camera moves fastest along the heading, and hides what it
    overtakes (McMillan 1995).
    """
    if abs(heading.imag) > abs(heading.real):
        return _swapped(ways_back(_swapped(moves), complex(heading.imag, heading.real), size_wh[::-1], step))
    (width, height), (columns, rows) = size_wh, (max(1, round(side / step)) for side in size_wh)
    upright = cv2.resize(_swapped(moves), (rows, moves.shape[1]), interpolation=cv2.INTER_CUBIC)
    return -_slid(_swapped(_slid(upright, height, rows, heading.imag >= 0)), width, columns, heading.real >= 0)


def _swapped(moves: np.ndarray) -> np.ndarray:
    return cv2.merge(cv2.split(cv2.transpose(moves))[::-1])


def _slid(moves: np.ndarray, width_px: int, count: int, forwards: bool) -> np.ndarray:
    """Return the moves where their own x takes them, at `count` places along each row."""
    rows, knots = moves.shape[:2]
    pairs = cv2.copyMakeBorder(moves if forwards else cv2.flip(moves, 1), 0, 0, 1, 1, cv2.BORDER_REPLICATE)
    padded = pairs.view(np.complex64)[..., 0]
    ahead = padded.real * np.float32((1 if forwards else -1) / width_px)  # in widths
    there = (np.arange(-1, knots + 1, dtype=np.float32) + 0.5) / knots + ahead
    shown = np.maximum.accumulate(there, axis=1)
    # The last hidden knot stands for the place where its stretch comes back into view.
    padded[:, :-1] += ((shown - there)[:, :-1] / np.maximum(np.diff(there), 1e-9)).clip(0, 1) * np.diff(padded)
    starts = np.arange(rows)[:, None] * (float(shown.max() - shown.min()) + 1)  # all rows in one call, end to end
    found = np.interp((starts + (np.arange(count) + 0.5) / count).ravel(), (starts + shown).ravel(), padded.ravel())
    slid = found.astype(np.complex64).view(np.float32).reshape(rows, count, 2)
    return slid if forwards else cv2.flip(slid, 1)
