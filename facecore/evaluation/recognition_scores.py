"""Enrol some photos, probe with others, and read rates off the table of scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.stats import hypergeom

from facecore.bundle import default_bundle
from facecore.face.face import Face
from facecore.recognition.entry import TURNED, enrolment_problem
from facecore.recognition.gallery import SHORTLISTED_VIEWS, Gallery
from facecore.recognition.methods import recogniser_of, thresholds_of
from facecore.recognition.options import METHODS, USUAL_STRICTNESS
from facecore.recognition.thresholds import Limits
from facecore.training.datasets import Record
from facecore.training.recognition import central_face


@cache
def face_of(data: Path, record: Record) -> Face | None:
    """Ages are the true ones, where the data set has them."""
    face = central_face(data, record)
    return face.replace(age=record.age) if face and record.ages else face


def name_of(record: Record) -> str:
    return record.person or record.file


@cache
def enrolled(data: Path, records: tuple[Record, ...]) -> Gallery:
    """A photo that cannot be enrolled is left out, so that its person's probes all miss."""
    gallery = Gallery("pca", views=False)
    for record in records:
        if (face := face_of(data, record)) and not enrolment_problem(face):
            gallery.enrol(name_of(record), face)
    return gallery


def share_views(gallery: Gallery) -> None:
    """Draw each photo's views once for all the recognisers. Each would draw the same ones for itself."""
    recognisers = {method: recogniser_of(method, default_bundle()) for method in METHODS}
    for entry in chain.from_iterable(gallery.people.values()):
        for version, sample in zip(TURNED, entry.samples(list(TURNED)), strict=True):
            for method, recogniser in recognisers.items():
                entry.templates.setdefault(method, {})[version] = recogniser.template(sample)


@dataclass(frozen=True)
class Scores:
    """Each probe's score for its own person, and for everyone else. A face not found scores minus infinity."""

    gallery: Gallery
    own: np.ndarray
    others: np.ndarray  # probes x people; NaN at the probe's own person

    @classmethod
    def of(cls, data: Path, gallery: Gallery, probes: Sequence[Record]) -> "Scores":
        columns = {name: column for column, name in enumerate(gallery.people)}
        own, others = np.full(len(probes), -np.inf), np.full((len(probes), len(columns)), -np.inf)
        for row, probe in enumerate(probes):
            for match in gallery.identify(face, len(columns)) if (face := face_of(data, probe)) else []:
                others[row, columns[match.name]] = match.score
            if (column := columns.get(name_of(probe))) is not None:
                own[row], others[row, column] = others[row, column], np.nan
        return cls(gallery, own, others)

    @property
    def ranks(self) -> np.ndarray:
        return np.where(np.isfinite(self.own), 1 + np.sum(self.others >= self.own[:, None], axis=1), np.inf)

    def strangers_accepted(self, people: int, strictness: str = USUAL_STRICTNESS) -> np.ndarray:
        """Return each probe's chance of being named by a gallery of that many others, drawn at random."""
        return 1 - self._none_drawn(self.others >= self._limits(people, strictness).named, people)

    def owners_accepted(self, people: int, strictness: str = USUAL_STRICTNESS) -> np.ndarray:
        """Return each probe's chance of being named as its own person, in a gallery of that many."""
        return (self.own >= self._limits(people, strictness).named) * self.owners_first(people)

    def owners_first(self, people: int) -> np.ndarray:
        return np.isfinite(self.own) * self._none_drawn(self.others >= self.own[:, None], people - 1)

    def owners_answered(self, people: int, strictness: str) -> np.ndarray:
        """Return each probe's chance of getting its own name, or "possibly" its own name."""
        bar = np.minimum(self.own, self._limits(people, strictness).rival_under(self.own))
        return np.isfinite(bar) * self._none_drawn(self.others >= bar[:, None], people - 1)

    def strangers_answered(self, people: int, strictness: str) -> np.ndarray:
        """Return each probe's chance of getting a name, or "possibly" one: that some person is drawn, and no rival."""
        bars = np.minimum(self.others, self._limits(people, strictness).rival_under(self.others))
        rivals = np.sum(self.others[:, None] >= bars[..., None], axis=2) - 1
        count = np.sum(~np.isnan(self.others), axis=1, keepdims=True)
        alone = hypergeom.pmf(0, count - 1, rivals, people - 1)
        return np.sum(people / count * alone, axis=1, where=np.isfinite(bars))

    def _limits(self, people: int, strictness: str) -> Limits:
        comparisons = people * (1 + SHORTLISTED_VIEWS * self.gallery.views)
        return thresholds_of(self.gallery.method, default_bundle()).at(comparisons, strictness)

    def _none_drawn(self, marked: np.ndarray, draws: int) -> np.ndarray:
        return hypergeom.pmf(0, np.sum(~np.isnan(self.others), axis=1), marked.sum(1), draws).round(9)
