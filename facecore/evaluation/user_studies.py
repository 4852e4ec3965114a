"""The three user studies of Tsai et al., section 5.2: blind trials, one person's answers, and their summary."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import cv2
import numpy as np

from facecore.aging.ager import age_study
from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.aging.outputs.framing import TILE, aligned, as_taken
from facecore.aging.outputs.timeline import Progress
from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto, Problems, carrying_on, stored
from facecore.face.face import Face
from facecore.photo import Rgb

REASONABLE, BEST, SIMILAR = "reasonable", "best", "similar"
GRADES = range(1, 10)
COLUMNS = ("study", "trial", "photo", "age", "target_age", "grey", "position", "method", "grade", "chosen")
NO_LATER = "Add a real later photo of someone, set its age, and name it on the card of their earlier photo."


@dataclass(frozen=True)
class Trial:
    photo: str
    age: float
    target: float
    reference: Path  # the input; or, for likeness, the real later photo
    pictures: dict[str, Path]  # by method, in the order shown

    @property
    def exists(self) -> bool:
        return all(path.exists() for path in (self.reference, *self.pictures.values()))


@dataclass(frozen=True)
class Score:
    """A method's mean grade, or the percentage of trials in which it was chosen."""

    value: float
    spread: float | None  # the grades' standard deviation
    count: int


@dataclass(frozen=True)
class UserStudy:
    kind: str
    grey: bool
    trials: tuple[Trial, ...]
    answers: tuple[int, ...] = ()  # grades, or positions from 1
    earlier: tuple["UserStudy", ...] = ()  # the same person's, so that starting another loses no answer

    @property
    def answered_so_far(self) -> tuple["UserStudy", ...]:
        return (*self.earlier, replace(self, earlier=())) if self.answers else self.earlier

    def after(self, last: "UserStudy | None") -> "UserStudy":
        return replace(self, earlier=last.answered_so_far if last else ())

    @property
    def current(self) -> Trial | None:
        return self.trials[len(self.answers)] if len(self.answers) < len(self.trials) else None

    @property
    def choices(self) -> range:
        return range(1, len(METHOD_TITLES) + 1) if self.kind == BEST else GRADES

    def answered(self, answer: int) -> "UserStudy":
        if self.current is None or answer not in self.choices:
            raise FacecoreError(f"Answer an open trial, with a number from 1 to {self.choices[-1]}.")
        return replace(self, answers=(*self.answers, answer))

    def undone(self) -> "UserStudy":
        return replace(self, answers=self.answers[:-1])

    def ended(self) -> "UserStudy":
        return replace(self, trials=self.trials[: len(self.answers)])

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each picture that was judged."""
        for number, (trial, answer) in enumerate(zip(self.trials, self.answers, strict=False), 1):
            for position, method in enumerate(trial.pictures, 1):
                verdict = (None, int(answer == position)) if self.kind == BEST else (answer, None)
                cells = self.kind, number, trial.photo, trial.age, trial.target, self.grey, position, method, *verdict
                yield dict(zip(COLUMNS, cells, strict=True))

    def scores(self) -> dict[str, Score]:
        """Return the paper's Table 3, for the methods that were judged."""
        rows, scores = list(self.rows()), {}
        for method in METHOD_TITLES:
            own = [row for row in rows if row["method"] == method]
            if own and self.kind == BEST:
                scores[method] = Score(100 * mean(row["chosen"] for row in own), None, len(own))
            elif grades := [row["grade"] for row in own]:
                scores[method] = Score(mean(grades), stdev(grades) if len(grades) > 1 else None, len(grades))
        return scores


def new_study(
    kind: str,
    photos: Sequence[AlbumPhoto],
    targets: Sequence[float],
    grey: bool,
    folder: Path,
    progress: Progress = iter,
) -> tuple[UserStudy, Problems]:
    """Draw every picture now, so that no trial is given away by how long it takes to come."""
    by_id = {photo.id: photo for photo in photos}
    subjects = [photo for photo in photos if kind != SIMILAR or photo.later in by_id]
    if not (subjects if kind == SIMILAR else targets):
        raise FacecoreError(NO_LATER if kind == SIMILAR else "Choose a target age.")
    trials: list[Trial] = []
    problems: Problems = []
    for photo in progress(subjects):
        with carrying_on(photo.name, problems):
            face = photo.face()
            real = _later_face(by_id[photo.later], face) if kind == SIMILAR else None
            reference = stored(_toned(as_taken(real or face, TILE), grey), folder)
            for target in [real.age] if real else targets:
                with carrying_on(photo.name, problems):
                    pictures = _blind_pictures(face, target, grey, folder)
                    shown = [pictures] if kind == BEST else [{method: path} for method, path in pictures.items()]
                    trials += [Trial(photo.name, face.age, target, reference, each) for each in shown]
    return UserStudy(kind, grey, tuple(random.sample(trials, len(trials)))), problems


def _later_face(later: AlbumPhoto, earlier: Face) -> Face:
    if (face := later.face()).age <= earlier.age:
        raise FacecoreError(f"Its later photo is aged {face.age:g}, which is not past {earlier.age:g}. Correct an age.")
    return face


def _blind_pictures(face: Face, target: float, grey: bool, folder: Path) -> dict[str, Path]:
    """One window frames every method. They are written in their shuffled order, since a file's date is served too."""
    if target == face.age:
        raise FacecoreError(f"It is already aged {target:g}, so the methods would not differ there.")
    return {
        method: stored(_toned(aligned(age_study(face, target, method=method), face), grey), folder)
        for method in random.sample(list(METHOD_TITLES), len(METHOD_TITLES))
    }


def _toned(picture: Rgb, grey: bool) -> Rgb:
    return np.dstack([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)] * 3) if grey else picture
