"""How far each sign of age has come, by age. Each is (ages, amounts), read between its entries."""

import numpy as np

Schedule = tuple[list[float], list[float]]

CREASES: Schedule = [26, 35, 50, 70, 90, 100], [0, 0.17, 0.55, 1.0, 1.35, 1.45]
SAG: Schedule = [30, 50, 70, 90, 100], [0, 0.35, 1.0, 1.5, 1.6]
SPOTS: Schedule = [48, 70, 90], [0, 0.8, 1.3]
GREYNESS: Schedule = [32, 42, 52, 62, 72, 90], [0, 0.08, 0.3, 0.62, 0.88, 1.1]
RECESSION: Schedule = [22, 35, 50, 70, 90], [0, 0.05, 0.17, 0.33, 0.42]  # a usual man's
BUILD: Schedule = [0, 5, 10, 14, 19], [0.74, 0.8, 0.86, 0.93, 1.0]  # the neck's width beside the head's
CHILDHOOD: Schedule = [8, 17], [1, 0]
ADULT_TEETH: Schedule = [6, 14], [0, 1]
SKETCH_DEPTH: Schedule = [5, 25, 80], [0.35, 0.65, 1.4]
WHISKERS: Schedule = [13, 20], [0, 1]
# Years past the target. Going younger there are few near 18, where they would make an adult look a child.
OLDER_LEAD: Schedule = [6, 16, 25, 32, 50, 70, 95], [0, 4.8, 9, 13, 9.5, 5.5, 0]
YOUNGER_LEAD: Schedule = [0, 10, 14, 19, 26, 45, 80], [0, -6.2, -4, 1, -4.5, -5, 0]
FULL_LEAD_GAP = 0.14  # in the square root of age / 100: from 5 to 13, or from 25 to 41


def aimed_age(from_age: float, to_age: float) -> float:
    """Return the age at which skin and shape are drawn. What stays of a face pulls it back, so that lies further on."""
    gap = ((to_age / 100) ** 0.5 - (from_age / 100) ** 0.5) / FULL_LEAD_GAP
    return to_age + float(np.interp(to_age, *(OLDER_LEAD if gap > 0 else YOUNGER_LEAD)) * (1 - np.exp(-(gap**2))))


def between(schedule: Schedule, from_age: float, to_age: float) -> float:
    return float(np.interp(to_age, *schedule) - np.interp(from_age, *schedule))
