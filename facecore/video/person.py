"""Who is aged: the frame in which they are chosen, and how they are known again in the others."""

from collections import deque
from contextlib import closing
from dataclasses import dataclass
from numbers import Real

import numpy as np

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face, checked_number
from facecore.face.finder import faces_in
from facecore.face.parsing import Parsing
from facecore.face.parts import FACE_PARTS, Part
from facecore.geometry.filters import luminance
from facecore.mp4 import Still
from facecore.photo import Rgb
from facecore.recognition.interface import Sample, Template
from facecore.recognition.likeness import UNLIKE_BELOW
from facecore.recognition.methods import recogniser_of, thresholds_of
from facecore.recognition.options import OFFLINE_METHOD
from facecore.video.clip import Clip

LOOK_EVERY_SECONDS = 0.3
WAIT_SECONDS = 2  # after the first face, for a frame that shows it well
CLEAR_DEGREES = 30  # from the front, or between two views that can be compared
CLEAR_COVER = 0.05  # of a face, hidden by a hand or anything else
CLEAR_LEVEL = 50  # the brightest tenth of a face; darker, it is probably fading in
MOST_VIEWS = 16
NEARLY_ITSELF = 0.65  # of its score against itself, which for a common kind of face barely earns a name in a gallery
NEW_VIEW_BELOW = 1.3  # times the score that recognises; a face more alike than this teaches nothing


@dataclass(frozen=True)
class Preview:
    """The frame in which the person is chosen."""

    seconds: float
    rgb: Rgb
    faces: list[Face]  # largest first

    @classmethod
    def of(cls, still: Still, bundle: Bundle) -> "Preview":
        return cls(float(still.start), still.rgb, faces_in(still.rgb, bundle))


def preview_at(clip: Clip, bundle: Bundle, seconds: float) -> Preview:
    seconds = checked_number("time, in seconds,", seconds, (0, float(clip.seconds)))
    with closing(clip.stills(seconds)) as stills:
        return Preview.of(next(stills), bundle)


def preview_of(clip: Clip, bundle: Bundle, number: float = 1, at: float | None = None) -> Preview:
    """Return the frame at a time, or else an early one that shows well the first person to have this number."""
    if isinstance(number, bool) or not isinstance(number, Real) or number < 1 or number % 1 != 0:
        raise FacecoreError(f"A video's face is given by its number, 1 being the largest, not as {number!r}.")
    first, most = None, 0
    with closing(clip.stills(every=LOOK_EVERY_SECONDS)) as stills:
        for here in (Preview.of(still, bundle) for still in stills) if at is None else [preview_at(clip, bundle, at)]:
            most = max(most, len(here.faces))
            if len(here.faces) >= number:
                first = first or here
                seen, face = (preview.faces[int(number) - 1] for preview in (first, here))
                if _shows_well(face, bundle) and (here is first or Person(seen, bundle).among([face])):
                    return here
            if first and here.seconds > first.seconds + WAIT_SECONDS:
                break
    if first:
        return first
    where = "in this video" if at is None else f"at {at:g} s"
    if most:
        raise FacecoreError(f"There is no face {number:g}: at most {most} can be seen together {where}.")
    raise FacecoreError(f"No human face was found {where}. It needs a sharp, bright view of the eyes, nose and mouth.")


def _shows_well(face: Face, bundle: Bundle) -> bool:
    left, top, right, bottom = map(round, face.box)
    if min(left, top) < 0 or right > face.photo.shape[1] or bottom > len(face.photo):
        return False
    is_lit = np.quantile(luminance(face.photo[top:bottom, left:right]), 0.9) > CLEAR_LEVEL
    return bool(is_lit) and max(abs(face.yaw), abs(face.pitch)) < CLEAR_DEGREES and not _is_covered(face, bundle)


def _is_covered(face: Face, bundle: Bundle) -> bool:
    parsing = face.prepared(Parsing.of, bundle)
    return bool(parsing.chance(Part.COVER).sum() > CLEAR_COVER * parsing.chance(Part.COVER, *FACE_PARTS).sum())


class Person:
    """The chosen face, and the other views of it that have been seen while it was followed."""

    def __init__(self, chosen: Face, bundle: Bundle) -> None:
        self._chosen, self._bundle = chosen, bundle
        self._recogniser = recogniser_of(OFFLINE_METHOD, bundle)
        self._least_score = thresholds_of(OFFLINE_METHOD, bundle).at(1).named
        self._first = self._template(chosen)
        self._views: deque[Template] = deque(maxlen=MOST_VIEWS)

    def chosen_in(self, rgb: Rgb) -> Face | None:
        """Return the chosen face, if this is its frame: a search could skip it, or miss a face found by a click."""
        photo = self._chosen.photo
        return self._chosen if np.array_equal(rgb[::16], photo[::16]) and np.array_equal(rgb, photo) else None

    def among(self, faces: list[Face]) -> Face | None:
        """Return the face that is theirs, with nothing but its looks to go by."""
        likenesses = [self._likeness(face, self._template(face)) for face in faces]
        return faces[int(np.argmax(likenesses))] if max(likenesses, default=0) >= 1 else None

    def is_same(self, face: Face, before: Face) -> bool:
        """Say whether a face is still theirs after a jolt, given theirs just before it."""
        return self._likeness(face, self._template(face), self._template(before)) >= 1

    def is_still(self, face: Face) -> bool:
        """Say whether a face that was followed smoothly is still theirs, as after a dissolve it is not; learn it."""
        likeness = self._likeness(face, template := self._template(face))
        if -np.inf < likeness < NEW_VIEW_BELOW and not _is_covered(face, self._bundle):
            self._views.append(template)
        return likeness > -np.inf

    def _likeness(self, face: Face, template: Template, *more: Template) -> float:
        """Return the best score of any view, over the score that recognises.

        The chosen view has a veto, so that no chain of views leads to someone else.
        """
        own, *scores = self._recogniser.scores(template, [template, self._first, *self._views, *more])
        apart = np.hypot(face.yaw - self._chosen.yaw, face.pitch - self._chosen.pitch)
        if scores[0] < UNLIKE_BELOW[OFFLINE_METHOD] and apart < CLEAR_DEGREES and not _is_covered(face, self._bundle):
            return -np.inf
        return float(max(scores) / min(self._least_score, NEARLY_ITSELF * own))

    def _template(self, face: Face) -> Template:
        return self._recogniser.template(Sample.of(face))
