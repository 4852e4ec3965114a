"""The recognisers' models, cohorts and thresholds. No person serves both to fit a model and to set its threshold."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry.align import Placement
from facecore.geometry.mesh import Mesh
from facecore.recognition import download
from facecore.recognition.eigenfaces import Eigenfaces
from facecore.recognition.embedding import Cohort, Embedding
from facecore.recognition.entry import enrolment_problem
from facecore.recognition.interface import Recogniser, Sample
from facecore.recognition.learnt import Metric, halves_of, within_covariance
from facecore.recognition.methods import open_sface
from facecore.recognition.mrh import Dictionary, HistogramCohort, Histograms, blocks_of
from facecore.recognition.thresholds import Thresholds, pairings
from facecore.training import datasets
from facecore.training.datasets import Record

DICTIONARY_FACES, BLOCKS_PER_FACE = 1000, 100  # the paper, too, fits PCA and the words to 1,000 faces
COHORT_FAIRFACES, COHORT_LFW_FACES, HISTOGRAM_COHORT_FACES = 2100, 500, 32
STRANGERS_PER_GROUP, LFW_STRANGERS = 200, 400
STRANGER_SETS = ["london", "pointing04", "lfw", "fairface"]
LEAST_HALF_WEIGHT = 0.3  # a half of the face that is seen any less is not learnt from
STUDIO_PAIRS_WEIGHT = 0.5  # against LFW's, which seldom turn far
STUDIO_LOOK_WEIGHT = 10.0  # enough to remove what everyone in one pose, light and expression has in common


@dataclass(frozen=True)
class SampledFace:
    record: Record
    sample: Sample
    can_enrol: bool


def central_face(data: Path, record: Record) -> Face | None:
    faces = find_faces(data / record.file)
    return min(faces, key=lambda face: abs(face.frame.origin - complex(*face.photo.shape[1::-1]) / 2), default=None)


def sampled_faces(data: Path, records: Sequence[Record]) -> list[SampledFace]:
    """Return the face nearest the middle of each photo that has one."""
    found = []
    for record in tqdm(records, records[0].file.partition("/")[0], leave=False, disable=None):
        if face := central_face(data, record):
            found.append(SampledFace(record, Sample.of(face), enrolment_problem(face) is None))
    return found


def build_recognition(data: Path, models: Path, bundle: Bundle) -> None:
    mesh, rng = bundle.model("mesh", Mesh), np.random.default_rng(0)
    lfw, fairface = (shuffled(read(data)) for read in (datasets.lfw, datasets.fairface))
    photos = Counter(record.person for record in lfw)
    pairs = sampled_faces(data, [record for record in lfw if photos[record.person] > 1])
    singles = [record for record in lfw if photos[record.person] == 1]
    groups = by_group(fairface[COHORT_FAIRFACES:], STRANGERS_PER_GROUP)
    london = sampled_faces(data, datasets.london(data))
    pointing = sampled_faces(data, [record for record in datasets.pointing04(data) if record.pitch == 0])
    wild = [sampled_faces(data, records) for records in (singles[:LFW_STRANGERS], *groups.values())]
    cohort = [face.sample for face in sampled_faces(data, fairface[:COHORT_FAIRFACES] + singles[-COHORT_LFW_FACES:])]
    samples = [face.sample for face in pairs]

    def write(
        method: str, recogniser: Recogniser, its_cohort: Cohort | HistogramCohort, *studios: list[SampledFace]
    ) -> None:
        bundle.write_model(f"recognition.{method}.cohort", its_cohort, ["fairface", "lfw"])
        thresholds = Thresholds.fit(stranger_scores(recogniser, faces, mesh) for faces in (*studios, *wild))
        bundle.write_model(f"recognition.{method}.thresholds", thresholds, STRANGER_SETS, half=False)

    def write_embedding(method: str, embed: Callable[[Sample], np.ndarray], *studios: list[SampledFace]) -> None:
        vectors = Cohort.fit(np.array([embed(sample) for sample in cohort]))
        write(method, Embedding(embed, vectors), vectors, *studios)

    blocks = [rng.choice(blocks_of(sample, mesh)[0], BLOCKS_PER_FACE, False) for sample in samples[:DICTIONARY_FACES]]
    dictionary = Dictionary.fit(np.vstack(blocks))
    bundle.write_model("recognition.mrh", dictionary, ["lfw"], half=False)
    chosen = cohort[:: len(cohort) // HISTOGRAM_COHORT_FACES][:HISTOGRAM_COHORT_FACES]
    histograms = HistogramCohort(np.array([dictionary.histograms(sample, mesh) for sample in chosen]))
    write("mrh", Histograms(dictionary, histograms, mesh), histograms, london, pointing)

    eigenfaces = Eigenfaces.fit(samples[:DICTIONARY_FACES], mesh)
    bundle.write_model("recognition.pca", eigenfaces, ["lfw"])
    write_embedding("pca", partial(eigenfaces.embed, mesh=mesh), london, pointing)

    teachers = [face for face in london if int(face.record.person) % 4 == 1]
    metric = fit_metric(pairs, [face for face in teachers if "profile" not in face.record.file], mesh)
    bundle.write_model("recognition.learnt", metric, ["lfw", "london"])
    others = [face for face in london if int(face.record.person) % 4 != 1]
    write_embedding("learnt", partial(metric.embed, mesh=mesh), others, pointing)

    # A shared room does not make faces alike to SFace, so Pointing'04's ten people would add only a noisy tail.
    write_embedding("sface", open_sface(models / download.FILE).embed, london)


def fit_metric(wild: Sequence[SampledFace], studio: Sequence[SampledFace], mesh: Mesh) -> Metric:
    (features, people, _), (posed, sitters, views) = _halves(wild, mesh), _halves(studio, mesh)
    within = within_covariance(features, people) + STUDIO_PAIRS_WEIGHT * within_covariance(posed, sitters)
    looks = np.array([posed[views == view].mean(0) for view in np.unique(views)]) - features.mean(0)
    return Metric.fit(features, within, STUDIO_LOOK_WEIGHT * looks.T @ looks / len(looks))


def _halves(faces: Sequence[SampledFace], mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features of every half face in view, with its person and its photo's folder."""
    features, weights = map(np.concatenate, zip(*(halves_of(face.sample, mesh) for face in faces), strict=True))
    labels = np.repeat([(face.record.person, Path(face.record.file).parent.name) for face in faces], 2, axis=0)
    shown = weights > LEAST_HALF_WEIGHT
    return features[shown], labels[shown, 0], labels[shown, 1]


def stranger_scores(
    recogniser: Recogniser, population: Sequence[SampledFace], mesh: Mesh
) -> tuple[np.ndarray, np.ndarray]:
    """Return every face's score against every other person's that could be enrolled, and how their poses pair."""
    templates = [recogniser.template(face.sample) for face in population]
    people = np.array([face.record.person or face.record.file for face in population])
    yaws = np.array([Placement.of(face.sample.landmarks, mesh.mean_shape).yaw for face in population])
    can_enrol = [face.can_enrol for face in population]
    enrolled, strangers = list(itertools.compress(templates, can_enrol)), people[:, None] != people[can_enrol]
    scores = np.array([recogniser.scores(probe, enrolled) for probe in templates])
    return scores[strangers], np.array([pairings(yaw, yaws[can_enrol]) for yaw in yaws])[strangers]


def shuffled(records: Sequence[Record]) -> list[Record]:
    return [records[index] for index in np.random.default_rng(0).permutation(len(records))]


def by_group(records: Sequence[Record], most: int) -> dict[str, list[Record]]:
    return {group: [r for r in records if r.group == group][:most] for group in sorted({r.group for r in records})}
