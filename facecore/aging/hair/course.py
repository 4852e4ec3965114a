"""How far hair has greyed and receded between two ages."""

import numpy as np

from facecore.aging.options import Options
from facecore.aging.schedule import GREYNESS, RECESSION, between
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.align import Frame

LEAST_GREYNESS = 0.3  # grey hair on a young face does not all go in a year
FULL_REGROWTH = 0.22  # of the usual recession: from 60 back to 25
WOMEN_RECESSION = 0.15  # beside men's
RECESSION_SHARES = 0.3, 1.7  # of the usual, over the variations
ABOVE_FOREHEAD, ABOVE_FOREHEAD_HW = Frame(complex(-0.34, -0.76), 0.02), (12, 35)  # a grid in face heights
BARE_SHARES = 0.3, 0.95  # of that grid, for a young man's hairline and for a bald head
FATHERS_SHARES, DOUBT = (0.3, 2.8), 0.08  # the least and most of the usual recession; so little says nothing yet


def grey_gained(face: Face, age: float, options: Options) -> float:
    """Return the grey to add; or, if negative, the share to take out of the grey that the face's age has."""
    gained = between(GREYNESS, face.age, age)
    held = max(float(np.interp(face.age, *GREYNESS)), LEAST_GREYNESS)
    return options.grey_hair * (gained if gained > 0 else gained / held) * (options.method == "full")


def recession(face: Face, age: float, options: Options, bundle: Bundle) -> float:
    """Return how far the hairline goes back, up to 1; or, down to -1, how much of its retreat it makes good."""
    if options.method != "full":
        return 0.0
    if options.hairline is not None:
        return options.hairline
    if (gained := between(RECESSION, face.age, age)) < 0:
        return max(gained / FULL_REGROWTH, -1)
    own = np.random.default_rng(options.variation).uniform(*RECESSION_SHARES) if options.variation else 1
    if options.father:
        own *= _fathers_share(options.father, bundle) ** min(2 * options.influence, 1)
    return min(gained * own * (1 if face.sex == "male" else WOMEN_RECESSION), 1)


def _fathers_share(father: Face, bundle: Bundle) -> float:
    """Return how far his hair has receded, beside the usual at his age; 1 if a hat or the photo's edge hides it."""
    parsing, view = father.prepared(Parsing.of, bundle), father.frame @ ABOVE_FOREHEAD
    skin, hair = (parsing.seen_through(view, ABOVE_FOREHEAD_HW, part).mean() for part in (Part.SKIN, Part.HAIR))
    if skin + hair < 0.5:
        return 1.0
    receded, usual = np.interp(skin / (skin + hair), BARE_SHARES, (0, 1)), np.interp(father.age, *RECESSION)
    return float(np.clip((receded + DOUBT) / (usual + DOUBT), *FATHERS_SHARES))
