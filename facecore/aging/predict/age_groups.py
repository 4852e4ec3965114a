"""The paper's 17 age groups (Table 1), and two more that reach 90."""

import numpy as np

FIRST_AGES = np.array([0, 2, 4, 6, 8, 10, 13, 16, 19, 22, 25, 28, 31, 35, 40, 50, 60, 70, 80])
GROUP_COUNT = len(FIRST_AGES)
CENTRE_AGES = (FIRST_AGES + np.append(FIRST_AGES[1:] - 1, 90)) / 2
NEIGHBOUR_WEIGHT = 0.5
GROWN_AGE = 20
SETTLING = 0.2  # in the square root of age / 100: from 5 to 18, or from 25 to 49


def group_of(ages: np.ndarray | float) -> np.ndarray:
    return np.searchsorted(FIRST_AGES, ages, side="right") - 1


def memberships(ages: np.ndarray) -> np.ndarray:
    """Return photos x groups: 1 in a photo's own group and a half in the group beside it, on its nearer side."""
    own, rows = group_of(ages), np.arange(len(ages))
    weights = np.zeros((len(ages), GROUP_COUNT))
    weights[rows, np.clip(own + np.where(ages < CENTRE_AGES[own], -1, 1), 0, GROUP_COUNT - 1)] = NEIGHBOUR_WEIGHT
    weights[rows, own] = 1
    return weights


def at_age(pattern: np.ndarray, age: float) -> np.ndarray:
    """Read a pattern between its groups' centres, so that no border shows; past the last, its course goes on."""
    upper = int(np.clip(np.searchsorted(CENTRE_AGES, age), 1, GROUP_COUNT - 1))
    share = (age - CENTRE_AGES[upper - 1]) / (CENTRE_AGES[upper] - CENTRE_AGES[upper - 1])
    return pattern[upper - 1] + share * (pattern[upper] - pattern[upper - 1])


def second_differences() -> np.ndarray:
    return np.diff(np.eye(GROUP_COUNT), 2, axis=0)


def group_means(codes: np.ndarray, ages: np.ndarray, smoothness: float) -> np.ndarray:
    """Return each group's mean code. Smoothness, in photos' worth of weight, steadies thin and empty groups."""
    weights, bend = memberships(ages), second_differences()
    slope = np.diff(np.eye(GROUP_COUNT), axis=0)  # holds an empty last group level with the one before
    stiffness = smoothness * (bend.T @ bend + 0.2 * slope.T @ slope)
    return np.linalg.solve(np.diag(weights.sum(0)) + stiffness, weights.T @ codes)


def remoteness(known_ages: np.ndarray, adult_pace: float = 1.0, settling: float = SETTLING) -> np.ndarray:
    """Return, per group, how far it is from the nearest photographed age: from 0 towards 1."""
    roots = [np.sqrt(ages / 100) for ages in (CENTRE_AGES[:, None], known_ages)]
    here, there = (root - (1 - adult_pace) * np.maximum(root - np.sqrt(GROWN_AGE / 100), 0) for root in roots)
    gaps = np.abs(here - there)
    return 1 - np.exp(-((gaps.min(1) / settling) ** 2))
