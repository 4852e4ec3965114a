"""Does EM-PCA fill FG-NET's aging patterns better than group means do?"""

from collections.abc import Iterator

import numpy as np

from facecore.aging.predict.age_groups import group_means, group_of
from facecore.aging.predict.patterns import MEAN_SMOOTHNESS, PatternModel, pattern_of
from facecore.appearance.model import AppearanceModel
from facecore.bundle import default_bundle
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.face.face import SEXES
from facecore.geometry.mesh import Mesh
from facecore.training.aging import UnwrappedFaces

FOLDS = 5


def fgnet_codes(lab: Lab) -> tuple[UnwrappedFaces, np.ndarray]:
    faces = UnwrappedFaces.read(lab.work, ["fgnet"], default_bundle().model("mesh", Mesh))
    return faces, faces.codes(AppearanceModel.load(default_bundle()))


def hidden_slot_errors(codes: np.ndarray, ages: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Hide each slot in turn, with all its photos; return slots x (EM's squared error, the group mean's)."""
    groups = group_of(ages)
    slots = np.unique(np.c_[np.unique(people, return_inverse=True)[1], groups], axis=0, return_inverse=True)[1]
    folds = np.random.default_rng(0).integers(FOLDS, size=slots.max() + 1)[slots]
    errors = []
    for fold in range(FOLDS):
        shown = folds != fold
        model, _ = PatternModel.fit(codes[shown], ages[shown], people[shown])
        means = group_means(codes[shown], ages[shown], MEAN_SMOOTHNESS)
        for slot in np.unique(slots[~shown]):
            hidden = np.flatnonzero(slots == slot)
            if (rest := shown & (people == people[hidden[0]])).any():
                filled = model.project(*pattern_of(codes[rest], ages[rest], means))
                errors.append(
                    [np.sum((guess[groups[hidden[0]]] - codes[hidden].mean(0)) ** 2) for guess in (filled, means)]
                )
    return np.array(errors)


def patterns(lab: Lab) -> Iterator[Figure]:
    faces, codes = fgnet_codes(lab)
    for sex in SEXES:
        rows = faces.of_sex(sex)
        photos = codes[rows], faces.age[rows], faces.person[rows]
        errors, steps = hidden_slot_errors(*photos), PatternModel.fit(*photos)[1]
        yield Figure(
            f"Hidden {sex} slots: EM's error over the group mean's", np.divide(*errors.mean(0)), len(errors), most=1
        )
        yield Figure("  Eq. 4, last iteration over first", steps[-1] / steps[0], len(steps), most=1)
        yield Figure("  iterations in which it rose", int(np.sum(np.diff(steps) > 0)), len(steps), most=0)
