"""What one photo cannot tell of a face's future: how heavy it will be, and which way its features will settle."""

from dataclasses import dataclass

import numpy as np

FEATURE_SHARE = 0.75  # of the usual difference between a face and the mean, by which a variation's features drift
BUILD_SPREAD = 0.6  # the variations' builds lie within this, where 1 is the weight control's end
DRIFT_SETTLING = 0.09  # in the square root of age / 100: from 5 to 10, or from 25 to 35
GOLDEN_STEP = (5**0.5 - 1) / 2  # so that any few variations in a row have unlike builds


@dataclass(frozen=True)
class Futures:
    """Changes of appearance code."""

    heavier: np.ndarray  # at the weight control's end
    features: np.ndarray  # the ways in which adults differ, one deviation of each

    def drift(self, variation: int) -> np.ndarray:
        """Return how a variation's features depart from the likeliest. All depart equally far."""
        if not variation:
            return np.zeros_like(self.heavier)
        direction = np.random.default_rng(variation).normal(size=len(self.features))
        drift = direction @ self.features
        return drift * (FEATURE_SHARE * np.linalg.norm(self.features) / np.linalg.norm(drift))


def build_of(variation: int) -> float:
    return BUILD_SPREAD * (2 * ((0.5 + variation * GOLDEN_STEP) % 1) - 1)
