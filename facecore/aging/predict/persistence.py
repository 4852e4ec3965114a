"""How much of a face's own shape lasts. The rest belongs to one age, or to one photo, and fades with the years."""

from dataclasses import dataclass

import numpy as np

from facecore.aging.predict.age_groups import CENTRE_AGES, at_age, group_means, remoteness
from facecore.aging.predict.patterns import MEAN_SMOOTHNESS

ADULT_PACE = 0.65  # a grown skull changes more slowly than a growing one
LONG_GAP = 10  # years between the photos that it is learnt from


@dataclass(frozen=True)
class Persistence:
    lasting: np.ndarray  # per dimension of shape, which come first in a code

    def faded(self, pattern: np.ndarray, means: np.ndarray, known_groups: list[int]) -> np.ndarray:
        lost = np.pad(1 - self.lasting ** (1 / len(known_groups)), (0, pattern.shape[1] - len(self.lasting)))
        return pattern - remoteness(CENTRE_AGES[known_groups], ADULT_PACE)[:, None] * lost * (pattern - means)

    @classmethod
    def fit(cls, shape_codes: np.ndarray, ages: np.ndarray, people: np.ndarray) -> "Persistence":
        """Regress each person's later departure from the mean on their earlier one."""
        means = group_means(shape_codes, ages, MEAN_SMOOTHNESS)
        departures = shape_codes - [at_age(means, age) for age in ages]
        early, late = departures[np.argwhere((people[:, None] == people) & (ages - ages[:, None] >= LONG_GAP)).T]
        # Both photos are noisy views of the face, so what one of them says of the face itself is the root.
        return cls(np.sqrt(np.clip(np.sum(early * late, 0) / np.sum(early * early, 0), 0, 1)))
