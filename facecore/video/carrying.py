"""Carry the change that was made to two key frames onto the frames between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.ager import AgeStudy
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, ramp, resized
from facecore.geometry.warp import look_up, pixel_places
from facecore.video.motion import LEAST_SIDE_PX, Motion, seen_through
from facecore.video.tracking import Sighting

FLOW_FACE_PX = 72
PAINT_FACE_PX = 640  # a smaller face's change is kept enlarged, so that a quick linear look-up does not blur it
UNCHANGED = 128  # a change of colour is kept in bytes, in steps of two levels from this
STILL_PX = 0.1
BEYOND_EDGE = 0.5  # face heights
DOUBT_ERROR = 0.04  # at which a key frame counts a quarter as much as one that matches exactly
DOUBT_BLUR_PX = 2.5  # on the grid; with less, hair on which two key frames disagree is mottled
HIDDEN_ERROR = 0.12, 0.28  # over which something else has come in front, and the change is withheld
THIN = np.ones((3, 3), np.uint8)  # a narrower mismatch is an edge that the flow has just missed


@dataclass(frozen=True)
class KeyFrame:
    """A frame that was aged in full, and what that changed in `box`."""

    sighting: Sighting
    box: Box
    paint: np.ndarray
    shape: np.ndarray  # how far away each pixel's new content lies, in the still's pixels; on a coarser grid

    @classmethod
    def of(cls, sighting: Sighting, study: AgeStudy) -> "KeyFrame":
        box, (painted, flow) = study.changed, study.unwarped()
        paint = cv2.addWeighted(painted, 0.5, sighting.still.rgb[box.slices], -0.5, UNCHANGED)
        paint = cv2.cvtColor(paint, cv2.COLOR_RGB2RGBA)  # four channels are looked up twice as fast as three
        zoom = float(np.clip(PAINT_FACE_PX / sighting.frame.scale, 1, 2))
        return cls(sighting, box, resized(paint, box.zoomed_hw(zoom), growing=cv2.INTER_CUBIC), flow)

    @property
    def rgb(self) -> np.ndarray:
        return self.sighting.still.rgb

    @property
    def corners(self) -> np.ndarray:
        """Of the change. Where the picture's edge cuts the head, more of it may come into view."""
        (height, width), box, beyond = self.rgb.shape[:2], self.box, BEYOND_EDGE * self.sighting.frame.scale
        xs = box.left or -beyond, box.right - 1 + beyond * (box.right == width)
        ys = box.top or -beyond, box.bottom - 1 + beyond * (box.bottom == height)
        return np.array([(x, y) for x in xs for y in ys])

    def shows(self, places: np.ndarray) -> np.ndarray:
        """Return 1 for places inside the picture, and 0 for others."""
        return cv2.inRange(places, np.array([-0.5, -0.5]), np.array(self.rgb.shape[1::-1]) - 0.5) / np.float32(255)

    def move_to(self, sighting: Sighting) -> Frame:
        """Return the head's move as a whole, from here to another frame."""
        assert self.sighting.landmarks is not None and sighting.landmarks is not None
        return Frame.fit(self.sighting.landmarks, sighting.landmarks)

    def onto(self, layer: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return where places in the still lie in the paint, or in the shape."""
        sides = np.array([self.box.right - self.box.left, self.box.bottom - self.box.top])
        zoom = layer.shape[1::-1] / sides
        to_layer = np.c_[np.diag(zoom), (0.5 - np.array([self.box.left, self.box.top])) * zoom - 0.5]
        return cv2.transform(places, to_layer)


class Grid:
    """A coarse grid over the part of a frame that changes. It overhangs, so it can be enlarged to the very edge."""

    def __init__(self, box: Box, face_px: float) -> None:
        self.box, self._step = box, max(1, round(face_px / FLOW_FACE_PX))
        self.frame = Frame.coarser(self._step, box.corner - self._step * (1 + 1j))  # to the still's pixels
        height, width = (max(side // self._step + 3, LEAST_SIDE_PX) for side in box.zoomed_hw(1))
        self.size_wh = width, height

    def enlarged(self, field: np.ndarray, part: Box | None = None) -> np.ndarray:
        """Return a value for each pixel of the box, or of a part of it."""
        part, step = part or self.box, self._step
        (height, width), top, left = part.zoomed_hw(1), part.top - self.box.top + step, part.left - self.box.left + step
        return cv2.resize(field, None, fx=step, fy=step)[top : top + height, left : left + width]


def aged_between(sighting: Sighting, keys: Sequence[KeyFrame], shares: Sequence[float]) -> np.ndarray:
    """Return a frame with a blend of one or two key frames' changes, each moved to where its skin and hair are now."""
    rgb, moves = sighting.still.rgb, [key.move_to(sighting) for key in keys]
    corners = [move.outward(key.corners) for key, move in zip(keys, moves, strict=True)]
    grid = Grid(Box.around(np.vstack(corners), 0, rgb.shape), sighting.frame.scale)
    small, points = seen_through(sighting.still, grid.frame, grid.size_wh), pixel_places(grid.size_wh[::-1])
    views = [move.inverse() @ grid.frame for move in moves]  # from the grid to each key frame's pixels
    motions = [
        Motion.none(small)
        if key.sighting is sighting
        else Motion.between(small, seen_through(key.sighting.still, view, grid.size_wh))
        for key, view in zip(keys, views, strict=True)
    ]
    sources = points.copy()  # where on the grid each point's new content lies
    doubts = []
    for key, view, motion, share in zip(keys, views, motions, shares, strict=True):
        in_key, to_grid = cv2.transform(motion.places, view.matrix), Frame(0, share * sighting.strength / view.axis)
        sources += cv2.transform(look_up(key.shape, key.onto(key.shape, in_key)), to_grid.matrix)
        doubts.append(motion.error + HIDDEN_ERROR[0] * (1 - key.shows(in_key)))

    def at_sources(field: np.ndarray) -> np.ndarray:
        return grid.enlarged(look_up(field, sources))

    def paint_of(key: KeyFrame, view: Frame, motion: Motion) -> np.ndarray:
        places = cv2.transform(sources + look_up(motion.places - points, sources), view.matrix)
        return cv2.cvtColor(look_up(key.paint, grid.enlarged(key.onto(key.paint, places))), cv2.COLOR_RGBA2RGB)

    gains = [share * motion.gain for share, motion in zip(shares, motions, strict=True)]  # the light may have changed
    paint, *later = map(paint_of, keys, views, motions)
    if later:
        weight = at_sources(_later_weight(doubts, gains))
        paint = cv2.blendLinear(paint, later[0], 1 - weight, weight)
    if (hidden := _hidden(motions)).any():
        weight = at_sources(hidden)
        paint = cv2.blendLinear(paint, np.full_like(paint, UNCHANGED), 1 - weight, weight)
    gain = 2 * sighting.strength * sum(gains)
    result = _reshaped(rgb, grid, sources - points)
    cv2.addWeighted(changed := result[grid.box.slices], 1, paint, gain, -gain * UNCHANGED, changed)
    return result


def _reshaped(rgb: np.ndarray, grid: Grid, shape: np.ndarray) -> np.ndarray:
    """Return a copy of a frame, warped by a backward flow on the grid. Only the part that moves is resampled."""
    moving = Box.holding(cv2.magnitude(*cv2.split(shape)) * grid.frame.scale > STILL_PX)
    ends = grid.frame.outward(np.array([[moving.left - 1, moving.top - 1], [moving.right, moving.bottom]]))
    box, result = Box.around(ends, 0, rgb.shape).within(grid.box), rgb.copy()
    places = grid.enlarged(cv2.transform(shape + pixel_places(shape.shape), grid.frame.matrix), box)
    look_up(rgb, places, cv2.INTER_CUBIC, out=result[box.slices])
    return result


def _later_weight(doubts: Sequence[np.ndarray], shares: Sequence[float]) -> np.ndarray:
    """Lean on whichever key frame shows the same thing, as only one does beside a moving hand or in a blink."""
    earlier, later = (
        np.float32(share) / (1 + (blur(doubt, DOUBT_BLUR_PX) / DOUBT_ERROR) ** 2) ** 2
        for doubt, share in zip(doubts, shares, strict=True)
    )
    return later / (earlier + later)


def _hidden(motions: Sequence[Motion]) -> np.ndarray:
    """Return 1 where no key frame shows what this frame does."""
    error = cv2.morphologyEx(np.min([motion.error for motion in motions], axis=0), cv2.MORPH_OPEN, THIN)
    return blur(ramp(error, *HIDDEN_ERROR), 0.8)
