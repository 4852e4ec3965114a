"""Aging patterns and their subspace, learnt by EM-PCA (Tsai et al., sections 3.1 and 3.2).

A pattern is groups x dimensions: one person's code at every age. Its weights say how far each slot is known.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facecore.aging.predict.age_groups import GROUP_COUNT, at_age, group_means, memberships

MODES = 12  # about a third of the people of one sex
ITERATIONS = 10  # as in the paper
MEAN_SMOOTHNESS = 20.0
MODE_SMOOTHNESS = 25.0  # a trait lasts for years; without this the modes learn the lighting of single photos
RIDGE = 12.0  # times the residual variance: a slot's dimensions are far from independent evidence


def pattern_of(codes: np.ndarray, ages: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one person's pattern and slot weights. Empty slots hold the group's mean, the paper's first guess."""
    member = memberships(ages)
    # A photo lent to a group is first moved along the mean trend to that group's age.
    departures = codes - np.array([at_age(means, age) for age in ages])
    return means + member.T @ departures / np.maximum(member.sum(0), 1e-9)[:, None], member.max(0)


@dataclass(frozen=True)
class PatternModel:
    means: np.ndarray  # groups x dimensions
    modes: np.ndarray  # modes x groups x dimensions, each scaled by its deviation
    noise: np.ndarray  # variance that the modes leave in a known slot

    def project(self, pattern: np.ndarray, weights: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
        """Return the whole pattern that best explains the known slots (Eq. 3 and 5, regularised, then Eq. 2)."""
        normal = self._overlaps @ weights + ridge * self.noise * np.eye(len(self.modes))
        y = np.linalg.solve(normal, np.vecdot(self.modes, pattern - self.means) @ weights)
        return self.means + np.einsum("m,mgd->gd", y, self.modes)

    @cached_property
    def _overlaps(self) -> np.ndarray:
        """Modes x modes x groups. One large matrix product would leave a BLAS thread spinning on the second core."""
        return np.vecdot(self.modes[:, None], self.modes)

    @classmethod
    def fit(cls, codes: np.ndarray, ages: np.ndarray, people: np.ndarray) -> tuple["PatternModel", list[float]]:
        """Return the model of these photos, and the error of Eq. 4 after each iteration."""
        means = group_means(codes, ages, MEAN_SMOOTHNESS)
        slots = [pattern_of(codes[people == person], ages[people == person], means) for person in np.unique(people)]
        known, weights = (np.array(part) for part in zip(*slots, strict=True))
        available = weights[..., None] > 0
        # No one has every group, so the first guess is the mean plus a share of the person's usual departure.
        usual = np.einsum("pg,pgd->pd", weights, known - means) / (weights.sum(1) + 2)[:, None]
        filled, errors = np.where(available, known, means + usual[:, None]), []
        slope = np.diff(np.eye(GROUP_COUNT), axis=0)
        smoother = np.linalg.inv(np.eye(GROUP_COUNT) + MODE_SMOOTHNESS * slope.T @ slope)
        for _ in range(ITERATIONS):
            centre = means + smoother @ (filled.mean(0) - means)
            flat = (smoother @ (filled - centre)).reshape(len(filled), -1)
            loadings = np.linalg.eigh(flat @ flat.T)[1][:, ::-1][:, :MODES]
            left = filled - centre - (loadings @ (loadings.T @ flat)).reshape(filled.shape)
            noise = np.average(np.mean(left**2, axis=2), weights=weights) + 1e-12
            modes = (loadings.T @ flat).reshape(-1, GROUP_COUNT, codes.shape[1]) / np.sqrt(len(flat))
            model = cls(centre, modes, np.asarray(noise))
            rebuilt = np.array([model.project(*person) for person in zip(known, weights, strict=True)])
            errors.append(float(np.sum(weights[..., None] * (known - rebuilt) ** 2) / len(known)))
            filled = np.where(available, known, rebuilt)
        return model, errors
