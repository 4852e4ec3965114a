"""Which part of one person's head each place in a photo shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.parts import BLANK_LEVEL, OUTPUT_STEP_PX, PARSER_FACE_PX, SIDE_MULTIPLE_PX, Part, hints
from facecore.geometry.align import Frame, resample

# Left, top, right and bottom, in face heights from the face's centre. The first look holds most heads.
FIRST_LOOK = np.array([-1.0, -1.25, 1.0, 1.08])
LOOK_FURTHER = np.array([-0.66, -0.66, 0.66, 1.33])
MOST_LOOKS = 3
OVERSHOOT = 0.03  # face heights past the photo's edge, so that the chances reach its last pixels
LEAVING_WIDTH = 0.06  # face heights of hair at the edge of a look, from which it is followed further


@dataclass(frozen=True)
class Parsing:
    """The parser's chances, one plane for each `Part`, with the frame that takes their pixels to a picture's."""

    chances: np.ndarray
    frame: Frame

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "Parsing":
        return cls.around(face.photo, face.frame, face.landmarks, bundle, face.neighbours)

    @classmethod
    def around(
        cls, photo: np.ndarray, face: Frame, landmarks: np.ndarray, bundle: Bundle, neighbours: Sequence[Frame] = ()
    ) -> "Parsing":
        """Look at the head, and look again further out on each side where its hair goes on."""
        corners = face.inward(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * photo.shape[1::-1])
        lowest, highest = np.tile(corners.min(0) - OVERSHOOT, 2), np.tile(corners.max(0) + OVERSHOOT, 2)
        shape, others, wanted = face.inward(landmarks), [face.inverse() @ other for other in neighbours], FIRST_LOOK
        for _ in range(MOST_LOOKS):
            bounds = wanted.clip(lowest, highest)
            view, size_wh = _look(bounds)
            rgb = resample(photo, face @ view, size_wh, cv2.BORDER_CONSTANT, BLANK_LEVEL)
            odds = bundle.run("parser", rgb.transpose(2, 0, 1)[None], hints(view, size_wh, shape, others)[None])[0][0]
            chances = np.exp(odds - odds.max(0))
            chances /= chances.sum(0)
            hair = chances[Part.HAIR] > 0.5
            widths = np.array([edge.sum() for edge in (hair[:, 0], hair[0], hair[:, -1], hair[-1])]) * OUTPUT_STEP_PX
            leaving = (widths > LEAVING_WIDTH * PARSER_FACE_PX) & (bounds == wanted)
            if not leaving.any():
                break
            wanted = wanted + leaving * LOOK_FURTHER
        return cls(chances, face @ view @ Frame.coarser(OUTPUT_STEP_PX))

    def inside(self, view: Frame) -> "Parsing":
        """Return the same over a view, whose frame takes its pixels to the picture's."""
        return Parsing(self.chances, view.inverse() @ self.frame)

    def chance(self, *parts: Part) -> np.ndarray:
        return self.chances[list(parts)].sum(0)

    def seen_through(self, view: Frame, shape_hw: tuple[int, ...], *parts: Part) -> np.ndarray:
        """Return the chance of any of these parts over a view, whose frame takes its pixels to the picture's."""
        size_wh = shape_hw[1], shape_hw[0]
        return resample(self.chance(*parts), self.frame.inverse() @ view, size_wh, cv2.BORDER_CONSTANT)


def _look(bounds: np.ndarray) -> tuple[Frame, tuple[int, int]]:
    """Return the frame from the parser's pixels to face heights, and their number, for a look that holds the bounds."""
    size = np.ceil((bounds[2:] - bounds[:2]) * PARSER_FACE_PX / SIDE_MULTIPLE_PX - 0.01).clip(1) * SIDE_MULTIPLE_PX
    corner = (bounds[2:] + bounds[:2] - (size - 1) / PARSER_FACE_PX) / 2
    return Frame(complex(*corner), 1 / PARSER_FACE_PX), (int(size[0]), int(size[1]))
