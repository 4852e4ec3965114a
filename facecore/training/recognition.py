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
from facecore.face.finder import describe, find_faces
from facecore.face.parsing import Parsing
from facecore.face.parts import GLASSES_PARTS
from facecore.geometry.align import Placement
from facecore.geometry.mesh import Mesh
from facecore.recognition import download, network
from facecore.recognition.eigenfaces import Eigenfaces
from facecore.recognition.embedding import Cohort, Embedding
from facecore.recognition.entry import enrolment_problem
from facecore.recognition.interface import Recogniser, Sample
from facecore.recognition.methods import model_name, open_sface
from facecore.recognition.mrh import Dictionary, HistogramCohort, Histograms, blocks_of
from facecore.recognition.thresholds import Thresholds, pairings
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.identities import held_back

DICTIONARY_FACES, BLOCKS_PER_FACE = 1000, 100  # the paper, too, fits PCA and the words to 1,000 faces
COHORT_FAIRFACES, COHORT_LFW_FACES, HISTOGRAM_COHORT_FACES = 2100, 500, 32
NETWORK_FAIRFACES = 2000
LEAST_GLASSES_SHARE = 0.04  # of a square as high as the face
STRANGERS_PER_GROUP, LFW_STRANGERS = 200, 400
STRANGER_SETS = ["london", "pointing04", "lfw", "fairface"]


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
    lfw = shuffled(datasets.lfw(data))
    photos = Counter(record.person for record in lfw)
    london = sampled_faces(data, datasets.london(data))
    pointing = sampled_faces(data, [record for record in datasets.pointing04(data) if record.pitch == 0])
    wild = [sampled_faces(data, records) for records in wild_strangers(data)]
    cohort = [face.sample for face in sampled_faces(data, cohort_records(data))]
    pairs = sampled_faces(data, [record for record in lfw if photos[record.person] > 1][:DICTIONARY_FACES])
    samples = [face.sample for face in pairs]

    def write(
        method: str, recogniser: Recogniser, its_cohort: Cohort | HistogramCohort, *studios: list[SampledFace]
    ) -> None:
        bundle.write_model(f"{model_name(method)}.cohort", its_cohort, ["fairface", "lfw"])
        thresholds = Thresholds.fit(stranger_scores(recogniser, faces, mesh) for faces in (*studios, *wild))
        bundle.write_model(f"{model_name(method)}.thresholds", thresholds, STRANGER_SETS, half=False)

    def write_embedding(method: str, embed: Callable[[Sample], np.ndarray], *studios: list[SampledFace]) -> None:
        vectors = Cohort.fit(np.array([embed(sample) for sample in cohort]))
        write(method, Embedding(embed, vectors), vectors, *studios)

    blocks = [rng.choice(blocks_of(sample, mesh)[0], BLOCKS_PER_FACE, False) for sample in samples]
    dictionary = Dictionary.fit(np.vstack(blocks))
    bundle.write_model("recognition.mrh", dictionary, ["lfw"], half=False)
    chosen = cohort[:: len(cohort) // HISTOGRAM_COHORT_FACES][:HISTOGRAM_COHORT_FACES]
    histograms = HistogramCohort(np.array([dictionary.histograms(sample, mesh) for sample in chosen]))
    write("mrh", Histograms(dictionary, histograms, mesh), histograms, london, pointing)

    eigenfaces = Eigenfaces.fit(samples, mesh)
    bundle.write_model("recognition.pca", eigenfaces, ["lfw"])
    write_embedding("pca", partial(eigenfaces.embed, mesh=mesh), london, pointing)

    # A shared room does not make faces alike to a network, so Pointing'04's ten people would add only a noisy tail.
    embed, unseen = partial(network.embed, bundle=bundle), [face for face in london if held_back(face.record.file)]
    # FairFace has few glasses. With all of LFW's faces in the cohort, fewer people are named and no fewer strangers.
    wearers = [sample for sample in cohort[-COHORT_LFW_FACES:] if wears_glasses(describe(*sample, bundle), bundle)]
    vectors = Cohort.fit(np.array([embed(sample) for sample in cohort[:NETWORK_FAIRFACES] + wearers]))
    write("learnt", Embedding(embed, vectors, network.COHORT_SPREAD), vectors, unseen)
    write_embedding("sface", open_sface(models / download.FILE).embed, london)


def wears_glasses(face: Face, bundle: Bundle) -> bool:
    parsing = Parsing.of(face, bundle)
    area = parsing.chance(*GLASSES_PARTS).sum() * (parsing.frame.scale / face.frame.scale) ** 2
    return bool(area > LEAST_GLASSES_SHARE)


def wild_strangers(data: Path) -> list[list[Record]]:
    """Return populations that no recogniser was fitted to: LFW, and each FairFace group."""
    lfw, fairface = ([r for r in records if held_back(r.file)] for records in _photographed_once(data))
    return [lfw[:LFW_STRANGERS], *by_group(fairface, STRANGERS_PER_GROUP).values()]


def cohort_records(data: Path) -> list[Record]:
    lfw, fairface = ([r for r in records if not held_back(r.file)] for records in _photographed_once(data))
    return fairface[:COHORT_FAIRFACES] + lfw[:COHORT_LFW_FACES]


def _photographed_once(data: Path) -> tuple[list[Record], list[Record]]:
    photos = Counter(record.person for record in datasets.lfw(data))
    return shuffled([r for r in datasets.lfw(data) if photos[r.person] == 1]), shuffled(datasets.fairface(data))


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
