"""How far each sign of age has come, by age. Each is (ages, amounts), read between its entries."""

import numpy as np

Schedule = tuple[list[float], list[float]]

CREASES: Schedule = [26, 35, 50, 70, 90, 100], [0, 0.17, 0.55, 1.0, 1.35, 1.45]
SAG: Schedule = [30, 50, 70, 90, 100], [0, 0.35, 1.0, 1.5, 1.6]
SPOTS: Schedule = [48, 70, 90], [0, 0.8, 1.3]
GREYNESS: Schedule = [32, 42, 52, 62, 72, 90], [0, 0.08, 0.3, 0.62, 0.88, 1.1]
RECESSION: Schedule = [22, 35, 50, 70, 90], [0, 0.05, 0.17, 0.33, 0.42]  # a usual man's
BUILD: Schedule = [0, 5, 10, 14, 19], [0.74, 0.8, 0.86, 0.93, 1.0]  # the neck's width beside the head's
CHILDHOOD: Schedule = [10, 18], [1, 0]
ADULT_TEETH: Schedule = [6, 14], [0, 1]
SKETCH_DEPTH: Schedule = [5, 25, 80], [0.35, 0.65, 1.4]
WHISKERS: Schedule = [13, 20], [0, 1]


def between(schedule: Schedule, from_age: float, to_age: float) -> float:
    return float(np.interp(to_age, *schedule) - np.interp(from_age, *schedule))
