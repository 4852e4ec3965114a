"""The mean face at every age, for each sex, among faces that look like a given one.

Looks are unnamed clusters of skin colour and face shape. No ethnic label is used, in training or in use.
"""

from dataclasses import dataclass

import numpy as np

from facecore.aging.predict.age_groups import CENTRE_AGES, at_age, group_means
from facecore.geometry.filters import DARK_FLOOR

LOOKS = 6
LOOK_SHAPE_MODES = 8
LOOK_COLOUR_WEIGHTS = np.array([2.2, 0.8, 1.0])  # lightness counts as much as the whole shape
LOOK_SOFTNESS = 3.0  # squared deviations over which a look's share falls by e
LOOK_RIDGE = 60.0  # photos' worth of pull towards the trend of everyone
TREND_SMOOTHNESS = 150.0
KNOT_AGES = [0, 12, 25, 50, 90]


def look_of(codes: np.ndarray, skin_rgb: np.ndarray) -> np.ndarray:
    red, green, blue = np.log(skin_rgb + DARK_FLOOR).T
    return np.concatenate([np.stack([green, red - green, blue - green], -1), codes[..., :LOOK_SHAPE_MODES]], -1)


@dataclass(frozen=True)
class Trend:
    means: np.ndarray  # looks x groups x dimensions
    usual_look: np.ndarray  # groups x measures: taken off, so that a look does not depend on age
    look_scale: np.ndarray
    look_centres: np.ndarray

    def means_for(self, look: np.ndarray, age: float) -> np.ndarray:
        departure = (look - at_age(self.usual_look, age)) * self.look_scale
        return np.tensordot(_shares(departure, self.look_centres), self.means, 1)

    @classmethod
    def fit(cls, codes: np.ndarray, looks: np.ndarray, ages: np.ndarray) -> "Trend":
        from sklearn.cluster import KMeans

        means, usual = (group_means(values, ages, TREND_SMOOTHNESS) for values in (codes, looks))
        departures = looks - [at_age(usual, age) for age in ages]
        scale = np.r_[LOOK_COLOUR_WEIGHTS, np.full(LOOK_SHAPE_MODES, 0.7)] / departures.std(0)
        centres = KMeans(LOOKS, n_init=4, random_state=0).fit(departures * scale).cluster_centers_
        design = (_shares(departures * scale, centres)[:, :, None] * age_basis(ages)[:, None]).reshape(len(ages), -1)
        left = codes - [at_age(means, age) for age in ages]
        # Each look's standing difference is free; only how that difference changes with age is shrunk.
        shrink = np.kron(np.eye(LOOKS), np.eye(len(KNOT_AGES)) - 1 / len(KNOT_AGES)) * LOOK_RIDGE
        effects = np.linalg.solve(design.T @ design + shrink + np.eye(len(shrink)), design.T @ left)
        return cls(means + age_basis(CENTRE_AGES) @ effects.reshape(LOOKS, len(KNOT_AGES), -1), usual, scale, centres)


def age_basis(ages: np.ndarray) -> np.ndarray:
    """Return each age's share of each knot; the shares add to one."""
    return np.transpose([np.interp(ages, KNOT_AGES, row) for row in np.eye(len(KNOT_AGES))])


def _shares(departures: np.ndarray, centres: np.ndarray) -> np.ndarray:
    distance = np.sum((departures[..., None, :] - centres) ** 2, axis=-1)
    closeness = np.exp((distance.min(-1, keepdims=True) - distance) / LOOK_SOFTNESS)
    return closeness / closeness.sum(-1, keepdims=True)
