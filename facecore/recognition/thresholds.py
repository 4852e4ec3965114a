"""The score that a stranger seldom reaches, given the two poses and how many chances the gallery offers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from facecore.geometry.filters import ramp
from facecore.recognition.options import STRANGER_RATES, USUAL_STRICTNESS

LEAST_COMPARISONS = 20  # a smaller gallery could afford a laxer threshold, but true matches do not need it
TYPICAL_COMPARISONS = 100
TAIL_SHARE, LEAST_PAIRS = 0.01, 1000

# Two strangers turned alike score high, and one person turned two ways scores low. Angles are the mesh's, in degrees.
PAIRINGS = FRONTAL, CROSSED, BOTH_TURNED = range(3)
FRONTAL_WITHIN = 10.0  # enrolled faces within it count as the same pose, so that their ranking is not disturbed
CROSSED_FROM, TURNED_FROM, FADE = 25.0, 20.0, 10.0


def _apart_and_mean(probe_yaw: float, enrolled_yaws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    enrolled = np.where(np.abs(enrolled_yaws) < FRONTAL_WITHIN, 0, np.abs(enrolled_yaws))
    return np.abs(abs(probe_yaw) - enrolled), (abs(probe_yaw) + enrolled) / 2


def pairings(probe_yaw: float, enrolled_yaws: np.ndarray) -> np.ndarray:
    apart, mean = _apart_and_mean(probe_yaw, enrolled_yaws)
    return np.select([apart > CROSSED_FROM, mean > TURNED_FROM], [CROSSED, BOTH_TURNED], FRONTAL)


@dataclass(frozen=True)
class Limits:
    """What the best score of a search must reach for each answer."""

    named: float
    possible: float
    lead: float  # a score this far ahead of the runner-up is possible too
    least_runner_up: float  # the best stranger's usual score, which stands in where a gallery has few people

    def rival_under(self, best: ArrayLike) -> np.ndarray:
        """Return what every other person must score less than, for the best to be at least possible."""
        best = np.asarray(best)
        leads = best - self.lead > self.least_runner_up
        return np.select([best >= self.possible, leads], [np.inf, best - self.lead], -np.inf)


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Exponential tails fitted to the highest scores between different people: one per population and pairing."""

    starts: np.ndarray
    scales: np.ndarray
    pairing: np.ndarray

    @classmethod
    def fit(cls, populations: Iterable[tuple[np.ndarray, np.ndarray]]) -> "Thresholds":
        """A population is its strangers' scores, and the pairing of each."""
        tails = []
        for scores, paired in populations:
            for pairing in PAIRINGS:
                if len(alike := scores[paired == pairing]) >= LEAST_PAIRS:
                    start = np.quantile(alike, 1 - TAIL_SHARE)
                    tails.append((start, np.mean(alike[alike > start] - start), pairing))
        return cls(*map(np.array, zip(*tails, strict=True)))

    def at(self, comparisons: int, strictness: str = USUAL_STRICTNESS) -> Limits:
        """Return the limits of the population whose strangers are hardest to tell apart, and a usual one's lead."""
        rates, excess = STRANGER_RATES[strictness], self._excess[self.pairing]
        named, possible = (float(np.max(self._reached(comparisons, rate) - excess)) for rate in rates)
        # In an exponential tail, the gap between the two highest scores is distributed like the tail itself.
        lead = -np.median(self.scales) * np.log(rates[1])
        return Limits(named, possible, float(lead), float(np.median(self._reached(LEAST_COMPARISONS, 1) - excess)))

    def handicaps(self, probe_yaw: float, enrolled_yaws: np.ndarray) -> np.ndarray:
        """Return what to take off each score, so that one threshold suits every pairing. It fades on the safe side."""
        apart, mean = _apart_and_mean(probe_yaw, enrolled_yaws)
        alike = self._excess[BOTH_TURNED].clip(min=0) * ramp(mean, TURNED_FROM - FADE, TURNED_FROM)
        return alike + (self._excess[CROSSED] - alike) * ramp(apart, CROSSED_FROM, CROSSED_FROM + FADE)

    def _reached(self, comparisons: int, stranger_rate: float) -> np.ndarray:
        rate_per_comparison = stranger_rate / max(comparisons, LEAST_COMPARISONS)
        return self.starts + self.scales * np.log(TAIL_SHARE / rate_per_comparison)

    @cached_property
    def _excess(self) -> np.ndarray:
        """How much higher strangers reach in each pairing than when both face the front."""
        reached = self._reached(TYPICAL_COMPARISONS, STRANGER_RATES[USUAL_STRICTNESS][0])
        highest = np.array([reached[self.pairing == pairing].max() for pairing in PAIRINGS])
        return highest - highest[FRONTAL]
