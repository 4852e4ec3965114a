"""Asthana et al.'s Figure 4, matching across age, and strangers; on people that nothing trained on."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from facecore.bundle import default_bundle
from facecore.evaluation.family import family_heads
from facecore.evaluation.protocol import Lab, percent
from facecore.evaluation.recognition_curves import Curves, chart_points
from facecore.evaluation.recognition_scores import Scores, enrolled, face_of, share_views
from facecore.evaluation.results import Figure
from facecore.recognition import download
from facecore.recognition.entry import enrolment_problem
from facecore.recognition.gallery import Gallery
from facecore.recognition.options import HELPED_BY_VIEWS, METHODS, OFFLINE_METHOD, STRICTNESSES
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.recognition import by_group, shuffled, wears_glasses

LONDON_YAWS = {
    "neutral_left_profile": -90,
    "neutral_left_3quarter": -45,
    "smiling_front": 0,
    "neutral_right_3quarter": 45,
    "neutral_right_profile": 90,
}
RANKS = (1, 5, 10)
RANK_1_GOALS = {  # by method, views and angle
    ("mrh", True, 45): 70,
    ("mrh", True, 0): 97,
    (OFFLINE_METHOD, False, 45): 99,
    (OFFLINE_METHOD, False, 90): 60,
    ("sface", False, 45): 99,
    ("sface", False, 90): 80,
}
POINTING_MOST_YAW, POINTING_MOST_PITCH = 60, 15
CHILD_AGE, ADULT_AGE = 10, 20
GALLERY_SIZES = (1, 10, 100)
LFW_PEOPLE, FAIRFACES_PER_GROUP = 200, 240
NETWORKS = ("sface", OFFLINE_METHOD)
LFW_NAMED_GOALS = {"sface": 90, OFFLINE_METHOD: 75}
GLASSES_SOUGHT_AMONG = 1200  # photos
SAVED_PEOPLE = 10


def _find_sface(lab: Lab) -> None:
    os.environ.setdefault("FACECORE_SFACE", str(lab.judges.folder / download.FILE))


def _using(lab: Lab, records: list[Record], method: str, views: bool | None = None, aged: bool = False) -> Gallery:
    _find_sface(lab)
    return enrolled(lab.data, tuple(records)).using(method, views, aged)


def _label(method: str, views: bool) -> str:
    return f"{method} {'with' if views else 'without'} views"


def _london_people(lab: Lab) -> list[Record]:
    return datasets.london(lab.data, "train", "neutral_front") + datasets.london(lab.data, "test", "neutral_front")


@cache
def _london(lab: Lab, method: str, views: bool) -> tuple[Scores, np.ndarray]:
    """Return the scores, and each probe's yaw."""
    probes = {record: yaw for view, yaw in LONDON_YAWS.items() for record in datasets.london(lab.data, "test", view)}
    gallery = _using(lab, _london_people(lab), method, views)
    return Scores.of(lab.data, gallery, list(probes)), np.array(list(probes.values()))


def _figure_4(name: str, curves: Curves, yaws: np.ndarray, goals: dict) -> Iterator[Figure]:
    for (method, views), ranks in curves.items():
        for angle in np.unique(np.abs(yaws)):
            for rank in RANKS:
                title = f"{name}, {_label(method, views)}, ±{angle:g}°: rank {rank}" if rank == 1 else f"  rank {rank}"
                goal = goals.get((method, views, angle)) if rank == 1 else None
                yield percent(title, ranks[np.abs(yaws) == angle] <= rank, goal)


def london(lab: Lab) -> Iterator[Figure]:
    """All 102 neutral frontals are enrolled, and the even numbers probe. At 0° the probe smiles."""
    share_views(_using(lab, _london_people(lab), OFFLINE_METHOD))
    curves = {(method, views): _london(lab, method, views)[0].ranks for method in METHODS for views in (False, True)}
    yaws = _london(lab, "mrh", True)[1]
    yield from _figure_4("London", curves, yaws, RANK_1_GOALS)
    yield from chart_points("London", curves, yaws, len(_london_people(lab)))
    gains = (curves["mrh", True] == 1).astype(int) - (curves["mrh", False] == 1)
    yield percent("London, mrh, ±45°: rank 1 gained by views", gains[np.abs(yaws) == 45], 40)


def pointing(lab: Lab) -> Iterator[Figure]:
    """All 15 frontals of one series are enrolled, and people 11 to 15 probe from the other; then the reverse."""
    held_out = datasets.pointing04(lab.data, "test")
    frontals = [r for r in datasets.pointing04(lab.data) + held_out if r.yaw == r.pitch == 0]
    level = [r for r in held_out if abs(r.yaw or 0) <= POINTING_MOST_YAW and abs(r.pitch or 0) <= POINTING_MOST_PITCH]
    rounds = [
        ([r for r in frontals if _series(r) == series], [r for r in level if _series(r) != series]) for series in "12"
    ]
    for people, _ in rounds:
        share_views(_using(lab, people, OFFLINE_METHOD))
    curves = {
        (method, views): np.concatenate(
            [Scores.of(lab.data, _using(lab, people, method, views), probes).ranks for people, probes in rounds]
        )
        for method in METHODS
        for views in (False, True)
    }
    yaws = np.array([r.yaw for _, probes in rounds for r in probes])
    yield from _figure_4("Pointing04", curves, yaws, {})
    yield from chart_points("Pointing'04", curves, yaws, len(rounds[0][0]))


def _series(record: Record) -> str:
    return Path(record.file).name[len("personPP")]


def fgnet(lab: Lab) -> Iterator[Figure]:
    """Each person's last photo as a child is enrolled, and all their adult photos probe."""
    records = sorted(datasets.fgnet(lab.data), key=lambda record: record.age)
    children = {record.person: record for record in records if record.age <= CHILD_AGE}
    probes = [record for record in records if record.age >= ADULT_AGE and record.person in children]
    people = [children[person] for person in sorted({probe.person for probe in probes})]
    for method in METHODS:
        for aged in (False, True):
            ranks = Scores.of(lab.data, _using(lab, people, method, False, aged), probes).ranks
            title = f"FG-NET, {len(people)} children, {method} {'with' if aged else 'without'} aged versions: rank 1"
            yield percent(title, ranks == 1, 45 if method == OFFLINE_METHOD and not aged else None)


@cache
def _lfw(lab: Lab, method: str) -> Scores:
    lfw = datasets.lfw(lab.data, "test")
    photos = Counter(record.person for record in lfw)
    people = shuffled([r for r in lfw if r.file.endswith("_0001.jpg") and photos[r.person] > 1])[:LFW_PEOPLE]
    names = {record.person for record in people}
    return Scores.of(lab.data, _using(lab, people, method), [r for r in lfw if r.person in names and r not in people])


def strangers(lab: Lab) -> Iterator[Figure]:
    """Each recogniser has its default settings. A probe is a stranger to the galleries drawn without its person."""
    for method in METHODS:
        wild = _lfw(lab, method)
        yield percent(f"{method}, 100 enrolled: LFW rank 1", wild.owners_first(100), 96 if method in NETWORKS else None)
        studio, yaws = _london(lab, method, method in HELPED_BY_VIEWS)
        for size in GALLERY_SIZES:
            owners = studio.owners_accepted(size)
            yield percent(f"{method}, {size} enrolled: LFW strangers accepted", wild.strangers_accepted(size), most=2)
            yield percent("  London strangers accepted", studio.strangers_accepted(size), most=2)
            yield percent(
                "  London strangers accepted, frontal only", studio.strangers_accepted(size)[yaws == 0], most=2
            )
            yield percent("  LFW people accepted", wild.owners_accepted(size), LFW_NAMED_GOALS.get(method))
            yield percent("  London smiles accepted", owners[yaws == 0], 90 if method == OFFLINE_METHOD else None)
            yield percent("  London three-quarters accepted", owners[np.abs(yaws) == 45])


def strictness(lab: Lab) -> Iterator[Figure]:
    """The three answers among 100 LFW people."""
    for method in METHODS:
        scores = _lfw(lab, method)
        for level in STRICTNESSES:
            owners, others = scores.owners_accepted(100, level), scores.strangers_accepted(100, level)
            yield percent(f"{method}, {level}, 100 enrolled: LFW people named", owners)
            yield percent("  people possibly", scores.owners_answered(100, level) - owners)
            yield percent("  strangers named", others)
            yield percent("  strangers possibly", (scores.strangers_answered(100, level) - others).clip(min=0))


def groups(lab: Lab) -> Iterator[Figure]:
    """The hardest strangers: of the same FairFace group as everyone enrolled, or all children, or all in glasses."""
    fairface = shuffled(datasets.fairface(lab.data, "test"))
    lfw = shuffled([r for r in datasets.lfw(lab.data, "test") if r.file.endswith("_0001.jpg")])[:GLASSES_SOUGHT_AMONG]
    populations = by_group(fairface, FAIRFACES_PER_GROUP) | {
        "child": [record for record in fairface if record.age < CHILD_AGE][:FAIRFACES_PER_GROUP],
        "bespectacled": [r for r in lfw if (face := face_of(lab.data, r)) and wears_glasses(face, default_bundle())],
    }
    for group, records in populations.items():
        for method in NETWORKS:
            scores = Scores.of(lab.data, _using(lab, records, method), records)
            title = f"{method}, 100 enrolled: {group} strangers accepted"
            yield percent(title, scores.strangers_accepted(100), most=2)
            yield percent("  when lenient", scores.strangers_accepted(100, "lenient"))


def relatives(lab: Lab) -> Iterator[Figure]:
    """A child probes a gallery of its two parents, who are taken from the same photo."""
    families = [heads for heads in family_heads(lab.data) if not any(map(enrolment_problem, heads))]
    _find_sface(lab)
    for method in NETWORKS:
        best = []
        for child, father, mother in families:
            gallery = Gallery(method)
            gallery.enrol("father", father)
            gallery.enrol("mother", mother)
            best.append(gallery.identify(child)[0])
        yield percent(f"{method}: children named as a parent", [match.accepted for match in best])
        yield percent("  possibly", [match.possible for match in best])


def file_size(lab: Lab) -> Iterator[Figure]:
    for method in METHODS:
        gallery = _using(lab, _london_people(lab)[:SAVED_PEOPLE], method)
        gallery.prepare()
        with tempfile.TemporaryDirectory() as folder:
            gallery.save(path := Path(folder, "people.gallery"))
            kilobytes = path.stat().st_size / len(gallery) / 1000
        yield Figure(f"{method}: gallery file, kB a person", kilobytes, len(gallery))
