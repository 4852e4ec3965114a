"""Compare faces by the angle between their vectors, relative to the people who look most like each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facecore.recognition.interface import Sample, Template

NEAREST_COHORT = 100  # faces; few enough to share the age, origin, pose and blur of the one compared


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


@dataclass(frozen=True, eq=False)
class Cohort:
    quantised: np.ndarray  # faces x dimensions, int8

    @classmethod
    def fit(cls, vectors: np.ndarray) -> "Cohort":
        return cls(np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8))

    @cached_property
    def vectors(self) -> np.ndarray:
        return unit(self.quantised.astype(np.float32))


@dataclass(frozen=True)
class Embedding:
    """A recogniser made of any function from a face to a vector."""

    embed: Callable[[Sample], np.ndarray]
    cohort: Cohort
    spread: float | None = None  # for every face, in place of that of its own nearest

    @property
    def code_type(self) -> np.dtype:
        return np.dtype(("<f4", self.cohort.quantised.shape[1]))

    def template(self, sample: Sample) -> Template:
        code = unit(self.embed(sample)).astype(np.float32)
        nearest = np.sort(self.cohort.vectors @ code)[-NEAREST_COHORT:]
        return Template(code, float(nearest.mean()), self.spread or float(nearest.std()) + 1e-6)

    def scores(self, probe: Template, enrolled: Sequence[Template]) -> np.ndarray:
        """Adaptive symmetric normalisation: a common kind of face must be more alike to score as much."""
        codes, means, spreads = map(np.array, zip(*enrolled, strict=True))
        cosines = codes @ probe.code
        return ((cosines - probe.cohort_mean) / probe.cohort_spread + (cosines - means) / spreads) / 2
