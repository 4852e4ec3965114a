"""How old our results look, and how like the person they stay. Each starts from the true age and sex."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from tqdm import tqdm

from facecore.aging.ager import reage, study_with
from facecore.aging.options import METHODS, Options
from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.aging.predict.patterns import PatternModel
from facecore.aging.predict.persistence import Persistence
from facecore.appearance.model import SHAPE_MODES
from facecore.bundle import Bundle, default_bundle
from facecore.evaluation.patterns import fgnet_codes
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import IDEAL, Figure
from facecore.evaluation.sheets import life_row, save_sheet
from facecore.face.face import SEXES, Face
from facecore.photo import load_photo
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.recognition import central_face

Starts = list[tuple[Record, float]]  # photos, and the ages they start from
Goal = tuple[float | None, float | None, float]  # least and most judged age, least similarity
LONDON_GOALS: dict[int, Goal] = {70: (58, 68, 0.65), 50: (42, 52, 0.76), 10: (None, 13, 0.62)}
OFFICIALS_GOALS: dict[int, Goal] = {30: (None, 38, 0.62)}
ADULT_AGES = 25, 45  # a child's photo is set against the person's real one nearest to 35, within these
PER_GROUP = 60
SHEET_FACES = 30
SWEPT_AGES = range(10, 81, 10)
# Judged age, similarity and faces. These are not run: they are the same judges' readings of published pictures,
# the oldest frames of the open FRAN's sweeps (timroelofs123/face_reaging) and HRFAE's examples at 65 (Yao et al.).
ON_OTHER_FACES = {"FRAN": (61, 0.64, 3), "HRFAE": (56, 0.78, 10)}


def true_face(data: Path, record: Record, age: float | None = None) -> Face | None:
    face = central_face(data, record)
    return face and face.replace(age=record.age if age is None else age, sex=record.sex)


def _median_verdicts(lab: Lab, name: str, starts: Starts, jobs: list[tuple[str, int]]) -> np.ndarray:
    """Return dlib's age, HSE's and the similarity for each job. A face not found keeps its age, and is nobody."""
    results = np.zeros((len(starts), len(jobs), 3))
    for index, (record, age) in enumerate(tqdm(starts, name, leave=False, disable=None)):
        results[index, :, :2] = age
        if face := true_face(lab.data, record, age):
            before = lab.judges.judge(face.photo).identity
            verdicts = [lab.judges.judge(reage(face, target, method=method)) for method, target in jobs]
            readings = [(verdict.age, verdict.hse_age, verdict.identity @ before) for verdict in verdicts]
            results[index] = np.nan_to_num(readings, nan=age)
    return np.median(results, axis=0)


def _against_goals(lab: Lab, name: str, starts: Starts, goals: dict[int, Goal]) -> Iterator[Figure]:
    medians = _median_verdicts(lab, name, starts, [("full", target) for target in goals])
    for (target, (least, most, alike)), (*ages, similarity) in zip(goals.items(), medians, strict=True):
        for judge, judged in zip(("dlib", "HSE"), ages, strict=True):
            yield Figure(f"{name} to {target}: median age, {judge}", judged, len(starts), least, most)
        yield Figure(f"{name} to {target}: median similarity to the input", similarity, len(starts), alike)
    if lab.sheets:
        faces = filter(None, (true_face(lab.data, *start) for start in starts[:SHEET_FACES]))
        tiles = [tile for face in faces for tile in life_row(face, sorted(goals))]
        save_sheet(tiles, 8, lab.sheets / f"{name.split()[0].lower()}.jpg")


def _london_starts(lab: Lab) -> Starts:
    return [(record, record.age) for record in datasets.london(lab.data, "test", "neutral_front") if record.ages]


def london(lab: Lab) -> Iterator[Figure]:
    return _against_goals(lab, "London", _london_starts(lab), LONDON_GOALS)


def sweep(lab: Lab) -> Iterator[Figure]:
    """What each judged year costs in likeness, for each method."""
    starts, jobs = _london_starts(lab), list(product(METHODS, SWEPT_AGES))
    point = partial(
        Figure, count=len(starts), unit="SFace similarity", chart="Age against identity", x_unit="Judged age"
    )
    reached = partial(
        Figure, "", count=len(starts), unit="Judged age", chart="Judged age against target", x_unit="Target age"
    )
    for (method, target), (age, _, alike) in zip(jobs, _median_verdicts(lab, "London", starts, jobs), strict=True):
        title = METHOD_TITLES[method]
        tag = str(target) if method == "full" or target in (SWEPT_AGES[0], SWEPT_AGES[-1]) else ""  # the rest crowd
        yield point(f"London to {target}, {title}: judged {age:.1f}", alike, x=age, series=title, tag=tag)
        yield reached(age, x=target, series=title)
    yield from (reached(target, count=0, x=target, series=IDEAL, baseline=True) for target in SWEPT_AGES)
    age = np.nanmedian([lab.judges.judge(load_photo(lab.data / record.file)).age for record, _ in starts])
    yield point(f"London unchanged: judged {age:.1f}", 1, x=age, series="Unchanged photo", baseline=True)
    for system, (age, alike, count) in ON_OTHER_FACES.items():
        yield point("", alike, count=count, x=age, series=f"{system}, on other faces")


def officials(lab: Lab) -> Iterator[Figure]:
    starts = [(r, r.ages[1]) for r in datasets.officials(lab.data, "test") if r.ages and r.ages[1] >= 60]
    return _against_goals(lab, "Officials aged 60+", starts, OFFICIALS_GOALS)


def bundles_without_each_person(lab: Lab) -> Iterator[tuple[list[Record], Bundle]]:
    """Yield each FG-NET person's photos, with a bundle whose aging patterns were learnt from the others."""
    records, (faces, codes) = datasets.fgnet(lab.data), fgnet_codes(lab)
    for person in tqdm(sorted({record.person for record in records}), "FG-NET", leave=False, disable=None):
        photos = [record for record in records if record.person == person]
        others = faces.of_sex(str(photos[0].sex)) & (faces.person != person)
        model, _ = PatternModel.fit(codes[others], faces.age[others], faces.person[others])
        rest = faces.person != person
        persistence = Persistence.fit(codes[rest, :SHAPE_MODES], faces.age[rest], faces.person[rest])
        yield (
            photos,
            default_bundle()
            .with_model(f"patterns.{photos[0].sex}", model)
            .with_model("patterns.persistence", persistence),
        )


def children(lab: Lab) -> Iterator[Figure]:
    ages, likenesses = [], []
    for photos, bundle in bundles_without_each_person(lab):
        adult = min(
            (r for r in photos if ADULT_AGES[0] <= r.age <= ADULT_AGES[1]), key=lambda r: abs(r.age - 35), default=None
        )
        real = adult and lab.judges.judge(load_photo(lab.data / adult.file)).identity
        for record in (r for r in photos if 4 <= r.age <= 12):
            face, child = true_face(lab.data, record), load_photo(lab.data / record.file)
            aged = lab.judges.judge(study_with(face, 35, Options(), bundle).picture if face else child)
            ages.append(np.nan_to_num(aged.age, nan=record.age))
            if real is not None:
                likenesses.append((lab.judges.judge(child).identity @ real, aged.identity @ real))
    before, after = np.median(likenesses, axis=0)
    yield Figure("FG-NET aged 4-12 to 35: median judged age", float(np.median(ages)), len(ages), 30, 42)
    yield Figure("  median similarity to the real adult, of the child's photo", before, len(likenesses))
    yield Figure("  median similarity to the real adult, of the result", after, len(likenesses))


def groups(lab: Lab) -> Iterator[Figure]:
    """Set young adults aged to 70 beside the same group's real people of 60 and over."""
    records = datasets.fairface(lab.data, "test")
    names = sorted({record.group for record in records})
    young = [r for name in names for r in [r for r in records if r.group == name and 20 <= r.age < 40][:PER_GROUP]]
    real = {r: lab.judges.judge(load_photo(lab.data / r.file)).age for r in records if r.age >= 60}
    aged = {}
    for record in tqdm(young, "FairFace", leave=False, disable=None):
        face = true_face(lab.data, record)
        aged[record] = np.nan_to_num(lab.judges.judge(reage(face, 70)).age, nan=record.age) if face else record.age
    for name in (*names, *SEXES):
        ours, theirs = ([age for r, age in judged.items() if name in (r.group, r.sex)] for judged in (aged, real))
        usual = float(np.nanmedian(theirs))
        title = f"FairFace 20-39 to 70, {name}: judged age ({len(theirs)} real: {usual:.1f})"
        yield Figure(title, float(np.median(ours)), len(ours), usual - 6, usual + 6)
