"""How far hair has greyed and receded between two ages."""

import numpy as np

from facecore.aging.options import Options
from facecore.aging.schedule import GREYNESS, RECESSION, between
from facecore.face.face import Face

LEAST_GREYNESS = 0.3  # grey hair on a young face does not all go in a year
WOMEN_RECESSION = 0.15  # beside men's
RECESSION_SHARES = 0.3, 1.7  # of the usual, over the variations


def grey_gained(face: Face, age: float, options: Options) -> float:
    """Return the grey to add; or, if negative, the share to take out of the grey that the face's age has."""
    gained = between(GREYNESS, face.age, age)
    held = max(float(np.interp(face.age, *GREYNESS)), LEAST_GREYNESS)
    return options.grey_hair * (gained if gained > 0 else gained / held) * (options.method == "full")


def recession(face: Face, age: float, options: Options) -> float:
    """Return how far the hairline goes back, from 0 to 1. It never comes forward."""
    if options.method != "full":
        return 0.0
    if options.hairline is not None:
        return options.hairline
    own = np.random.default_rng(options.variation).uniform(*RECESSION_SHARES) if options.variation else 1
    return min(max(between(RECESSION, face.age, age), 0) * own * (1 if face.sex == "male" else WOMEN_RECESSION), 1)
