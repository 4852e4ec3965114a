"""The parents' effect on an aging pattern (Tsai et al., section 3.4)."""

from dataclasses import replace

import numpy as np

from facecore.aging.predict.age_groups import CENTRE_AGES, remoteness
from facecore.aging.predict.guide import guided_prediction
from facecore.aging.predict.patterns import PatternModel

LEAST_SHARE = 0.15  # added to each ratio before mixing: a parent whom the child does not yet resemble still counts
PULL_GAIN = 2.0  # at full influence; above 1, since a code holds only part of a face
KIN_WEIGHT = 3.0  # the family's pattern is worth more than a stranger's among the training patterns


def impact_ratios(child: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Return the non-negative mix of the parents' departures from the mean that is nearest to the child's (Eq. 8)."""
    from scipy.optimize import nnls  # slow to import

    return nnls(parents.T.astype(float), child.astype(float))[0]


def family_pull(child: np.ndarray, parents: np.ndarray, ratios: np.ndarray, group: int) -> np.ndarray:
    """Return, per group, the way from the child's traits to the parents' mix (Eq. 9). It grows with the years."""
    shares = (ratios + LEAST_SHARE) / np.sum(ratios + LEAST_SHARE)
    # The mean of two faces is blander than either; bring it back to a real face's distinctness.
    mixed = shares @ parents
    mixed *= shares @ np.linalg.norm(parents, axis=1) / (np.linalg.norm(mixed) + 1e-9)
    return PULL_GAIN * remoteness(CENTRE_AGES[[group]])[:, None] * (mixed - child / PULL_GAIN)


def by_extended_training(known: dict[int, np.ndarray], model: PatternModel, pull: np.ndarray) -> np.ndarray:
    """Return how the prediction moves when the family's pattern joins the training patterns, as a mode of its own."""
    alone = guided_prediction(known, model)
    kin = KIN_WEIGHT * (alone + pull - model.means)
    return guided_prediction(known, replace(model, modes=np.concatenate([model.modes, kin[None]]))) - alone
