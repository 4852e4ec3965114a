"""The score that a stranger seldom reaches, given how many chances the gallery offers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

STRANGER_RATE = 0.01  # half the promised 2%, which leaves room for the error of the fit
LEAST_COMPARISONS = 20  # a smaller gallery could afford a laxer threshold, but true matches do not need it
TAIL_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Thresholds:
    """For each population, an exponential tail fitted to the highest scores between different people."""

    starts: np.ndarray
    scales: np.ndarray

    @classmethod
    def fit(cls, populations: Iterable[np.ndarray]) -> "Thresholds":
        starts, scales = [], []
        for scores in populations:
            starts.append(start := np.quantile(scores, 1 - TAIL_SHARE))
            scales.append(np.mean(scores[scores > start] - start))
        return cls(np.array(starts), np.array(scales))

    def at(self, comparisons: int) -> float:
        """Return the threshold of the population whose strangers are hardest to tell apart."""
        rate_per_comparison = STRANGER_RATE / max(comparisons, LEAST_COMPARISONS)
        return float(np.max(self.starts + self.scales * np.log(TAIL_SHARE / rate_per_comparison)))
