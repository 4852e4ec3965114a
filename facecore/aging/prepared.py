"""The work that is kept from one age to the next: what belongs to the person, and what to one picture of them."""

from dataclasses import dataclass, field

import numpy as np

from facecore.aging.hair.dyeing import Colour
from facecore.aging.hair.facial_hair import FacialHair
from facecore.aging.hair.hairline import Hairline
from facecore.aging.hair.recolouring import Recolouring
from facecore.aging.hair.thinning import Thinning
from facecore.aging.head import Head
from facecore.aging.predict.prediction import AgePrediction
from facecore.aging.render.change import Excerpt
from facecore.aging.render.cutout import Cutout
from facecore.aging.skin.creases import Creases, FittedCreases, SketchedCreases
from facecore.aging.skin.redrawing import OwnSkin
from facecore.aging.teeth import NewTeeth
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.prepared import Latest


@dataclass(frozen=True)
class PreparedPerson:
    """In the mean shape and a white light, so it suits any picture of them. The first to need a part decides it."""

    prediction: Latest[AgePrediction] = field(default_factory=Latest)
    hair_colour: Latest[Colour] = field(default_factory=Latest)
    creases: Latest[Creases] = field(default_factory=Latest)
    sketched: Latest[SketchedCreases] = field(default_factory=Latest)

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "PreparedPerson":
        return cls()


@dataclass(frozen=True)
class PreparedPicture:
    """One picture's mesh, masks and light, and the person's creases as they lie in it."""

    head: Head
    scalp: Latest[Recolouring] = field(default_factory=Latest)
    hairline: Latest[Hairline] = field(default_factory=Latest)
    thinning: Latest[Thinning] = field(default_factory=Latest)
    whiskers: Latest[Recolouring] = field(default_factory=Latest)
    facial_hair: Latest[FacialHair] = field(default_factory=Latest)
    creases: Latest[FittedCreases] = field(default_factory=Latest)
    own_skin: Latest[OwnSkin] = field(default_factory=Latest)
    dulling: Latest[np.ndarray] = field(default_factory=Latest)
    teeth: Latest[NewTeeth] = field(default_factory=Latest)
    sketched: Latest[SketchedCreases] = field(default_factory=Latest)
    cutout: Latest[Cutout] = field(default_factory=Latest)
    excerpt: Latest[Excerpt] = field(default_factory=Latest)
    screen_excerpt: Latest[Excerpt] = field(default_factory=Latest)

    @classmethod
    def of(cls, face: Face, bundle: Bundle) -> "PreparedPicture":
        return cls(Head(face, bundle))
