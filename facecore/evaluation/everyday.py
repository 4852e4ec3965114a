"""Aging on everyday photos: CIPLAB's and HELEN's test splits, starting from the app's own estimates.

The faces are those within 35° of the front, grouped by the two judges' mean reading of the input.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from facecore.aging.ager import reage
from facecore.bundle import default_bundle
from facecore.evaluation.judges import Judges, Verdict
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.evaluation.sheets import life_row, save_sheet
from facecore.face.face import Face
from facecore.face.finder import faces_in
from facecore.geometry.box import Box
from facecore.photo import load_photo
from facecore.training import datasets

MOST_YAW = 35
GROUPS = {"3-10": (3, 10.5), "18-36": (18, 36.5), "55+": (55, np.inf)}
JUDGES = "HSE", "dlib"
SURROUNDINGS = 0.8  # face heights shown to the judges round a face, so that they read no neighbour
OPEN_SMILE = 0.02, 0.33  # the lips' parting and the mouth's width, in face heights
SHEET_FACES = 24


@dataclass(frozen=True)
class Trial:
    group: str
    target: int
    ages: tuple[float | None, float | None]  # the goal for the median
    similarity: float | None = None
    youngest_tenth: float | None = None
    grey_hair: float = 1.0

    @property
    def title(self) -> str:
        return f"{self.group} to {self.target}{'' if self.grey_hair else ', hair unchanged'}"


OLD_AGE = Trial("18-36", 70, (58, 68), 0.65, youngest_tenth=46)
LEAST_IN_EACH_KIND = 55
TRIALS = [
    OLD_AGE,
    Trial("18-36", 70, (54, None), grey_hair=0),
    Trial("18-36", 50, (42, 52), 0.76),
    Trial("18-36", 10, (None, 13), 0.62),
    Trial("3-10", 16, (14, 23)),
    Trial("3-10", 30, (26, 35), 0.55, youngest_tenth=20),
    Trial("55+", 25, (None, 32), 0.62),
]


@dataclass(frozen=True)
class Sitter:
    face: Face
    before: Verdict

    def judged(self, judges: Judges, age: float, **options: Any) -> tuple[float, float, float]:
        """Return both judges' ages, and the similarity. If they see no face, it has kept its age and is nobody."""
        picture = reage(self.face, age, **options)
        after = judges.judge(
            picture[surroundings(self.face).slices] if picture.shape == self.face.photo.shape else picture
        )
        ages = self.before if np.isnan(after.age) else after
        return ages.hse_age, ages.age, float(after.identity @ self.before.identity)


def surroundings(face: Face) -> Box:
    return Box.around(face.landmarks, SURROUNDINGS * face.frame.scale, face.photo.shape)


def sitter_of(face: Face, judges: Judges) -> Sitter:
    return Sitter(face, judges.judge(face.photo[surroundings(face).slices]))


def everyday_faces(lab: Lab, step: int = 1) -> Iterator[Face]:
    records = datasets.ciplab(lab.data, "test") + datasets.helen(lab.data, "test")
    for record in tqdm(records[::step], leave=False, disable=None):
        faces = faces_in(load_photo(lab.data / record.file), default_bundle())
        if faces and abs(faces[0].yaw) <= MOST_YAW:
            yield faces[0]


def everyday(lab: Lab) -> Iterator[Figure]:
    readings: dict[Trial, list[tuple[float, float, float]]] = {trial: [] for trial in TRIALS}
    looks, tiles = [], {group: list[np.ndarray]() for group in GROUPS}
    for face in everyday_faces(lab):
        sitter = sitter_of(face, lab.judges)
        seen_as = (sitter.before.age + sitter.before.hse_age) / 2
        for group in (group for group, (least, most) in GROUPS.items() if least <= seen_as <= most):
            trials = [trial for trial in TRIALS if trial.group == group]
            for trial in trials:
                readings[trial].append(sitter.judged(lab.judges, trial.target, grey_hair=trial.grey_hair))
            if group == OLD_AGE.group:
                looks.append(_look(sitter.face))
            targets = sorted({trial.target for trial in trials})
            if lab.sheets and len(tiles[group]) < SHEET_FACES * (1 + len(targets)):
                tiles[group] += life_row(sitter.face, targets)
    for trial in TRIALS:
        yield from _figures(trial, np.array(readings[trial]))
    female, smiling, lightness = np.transpose(looks)
    kinds = {"women": female > 0, "men": female == 0, "open smiles": smiling > 0}
    for kind, rows in (kinds | {"darkest quarter": lightness <= np.quantile(lightness, 0.25)}).items():
        for judge, age in zip(JUDGES, np.median(np.array(readings[OLD_AGE])[rows], axis=0), strict=False):
            yield Figure(f"{OLD_AGE.title}, {kind}: median age, {judge}", age, int(rows.sum()), LEAST_IN_EACH_KIND)
    for group, sheet in tiles.items():
        if lab.sheets and sheet:
            save_sheet(sheet, 12, lab.sheets / f"everyday-{group}.jpg")


def _look(face: Face) -> tuple[bool, bool, float]:
    """Return whether the face is a woman's, whether it has an open smile, and how light its cheeks are."""
    shape = face.frame.inward(face.landmarks)
    parting, width = np.linalg.norm(shape[[13, 61]] - shape[[14, 291]], axis=1)
    cheeks = face.photo[Box.around(face.landmarks[[50, 280, 6]], 0, face.photo.shape).slices]
    return face.sex == "female", parting > OPEN_SMILE[0] and width > OPEN_SMILE[1], float(np.median(cheeks[..., 1]))


def _figures(trial: Trial, readings: np.ndarray) -> Iterator[Figure]:
    *ages, similarities = readings.T
    for judge, judged in zip(JUDGES, ages, strict=True):
        yield Figure(f"{trial.title}: median age, {judge}", float(np.median(judged)), len(judged), *trial.ages)
        if trial.youngest_tenth:
            tenth = float(np.quantile(judged, 0.1))
            yield Figure(f"{trial.title}: youngest tenth, {judge}", tenth, len(judged), trial.youngest_tenth)
    yield Figure(f"{trial.title}: median similarity", float(np.median(similarities)), len(readings), trial.similarity)
