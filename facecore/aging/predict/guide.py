"""Predict a whole aging pattern from one photo: plain AGES, and with a guide (Tsai et al., section 3.3)."""

import numpy as np

from facecore.aging.predict.age_groups import CENTRE_AGES, GROUP_COUNT, at_age, group_of, remoteness, second_differences
from facecore.aging.predict.patterns import ITERATIONS, RIDGE, PatternModel

GUIDE_SMOOTHNESS = 0.3  # Wt / Ws of Eq. 6
GUIDE_TRUST = 0.25  # the weight of a guessed slot beside a photographed one


def known_groups(codes: np.ndarray, ages: np.ndarray, means: np.ndarray) -> dict[int, np.ndarray]:
    """Return the slots that these photos fill, each moved along the trend to its group's centre."""
    departures, groups = codes - [at_age(means, age) for age in ages], group_of(ages)
    return {int(group): means[group] + departures[groups == group].mean(0) for group in np.unique(groups)}


def guide_pattern(known: dict[int, np.ndarray], means: np.ndarray, smoothness: float = GUIDE_SMOOTHNESS) -> np.ndarray:
    """Carry the departure from the mean face to every group, smoothly, with the known groups fixed (Eq. 6)."""
    groups = sorted(known)
    free = [group for group in range(GROUP_COUNT) if group not in known]
    fixed = np.array([known[group] for group in groups])
    wanted = means + _carried(groups, fixed - means[groups])
    bend = second_differences()
    system = np.eye(GROUP_COUNT) + smoothness * bend.T @ bend
    wanted[free] = np.linalg.solve(system[np.ix_(free, free)], wanted[free] - system[np.ix_(free, groups)] @ fixed)
    return wanted


def guided_prediction(known: dict[int, np.ndarray], model: PatternModel) -> np.ndarray:
    """Start EM from the guide. What the subspace cannot express of the person is kept at every age."""
    groups = sorted(known)
    weights = np.where(np.isin(np.arange(GROUP_COUNT), groups), 1, GUIDE_TRUST)
    pattern = guide = guide_pattern(known, model.means)
    for _ in range(ITERATIONS):
        rebuilt = model.project((pattern + guide) / 2, weights)
        pattern = rebuilt + _carried(groups, guide[groups] - rebuilt[groups])
    return pattern


def ages_prediction(known: dict[int, np.ndarray], model: PatternModel, ridge: float = RIDGE) -> np.ndarray:
    """Fill the other groups from the subspace alone (Eq. 5): the baseline, which loses much of the person."""
    groups = sorted(known)
    pattern = model.means.copy()
    pattern[groups] = [known[group] for group in groups]
    is_known = np.isin(np.arange(GROUP_COUNT), groups)
    return np.where(is_known[:, None], pattern, model.project(pattern, is_known.astype(float), ridge))


def _carried(groups: list[int], values: np.ndarray) -> np.ndarray:
    """Spread values from the known groups to all: straight between near ones, and to their mean far from any."""
    shares = np.array([np.interp(np.arange(GROUP_COUNT), groups, row) for row in np.eye(len(groups))])
    far = remoteness(CENTRE_AGES[groups])
    return (shares * (1 - far) + far / len(groups)).T @ values
