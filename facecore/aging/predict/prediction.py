"""The paper's first stage for one face: from its code, the change of shape and texture that the years bring."""

from dataclasses import dataclass, replace

import numpy as np

from facecore.aging.head import Head
from facecore.aging.options import FATHER, MOTHER, Options, other_slot
from facecore.aging.predict import parents
from facecore.aging.predict.age_groups import at_age, group_of, remoteness
from facecore.aging.predict.coding import FaceCode
from facecore.aging.predict.futures import DRIFT_SETTLING, Futures, build_of
from facecore.aging.predict.guide import ages_prediction, guided_prediction, known_groups
from facecore.aging.predict.patterns import PatternModel
from facecore.aging.predict.persistence import Persistence
from facecore.aging.predict.trend import Trend
from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel
from facecore.bundle import Bundle
from facecore.errors import naming
from facecore.face.face import Face
from facecore.geometry.atlas import atlas_of
from facecore.geometry.regions import POINT_COUNT

PARENTS = {"father": ("male", FATHER), "mother": ("female", MOTHER)}


@dataclass(frozen=True)
class Change:
    shape: np.ndarray  # the displacement of each point of the frontal face, in face heights
    texture: np.ndarray  # the log-ratio of brightness in the mean shape


@dataclass(frozen=True, eq=False)
class AgePrediction:
    """One face's predicted aging pattern."""

    pattern: np.ndarray
    age: float
    personal: np.ndarray  # per group, what the parents and the variation add
    heavier: np.ndarray
    parent_ratios: dict[str, float]
    appearance: AppearanceModel
    texture_hw: tuple[int, int]

    @classmethod
    def predict(cls, face: Face, head: Head, options: Options, bundle: Bundle) -> "AgePrediction":
        own = FaceCode.of(head.points[:POINT_COUNT], head.texture, head.atlas, bundle)
        means = bundle.model(f"trends.{face.sex}", Trend).means_for(own.look, face.age)
        # FG-NET says how a person's own features carry over the years; larger sets say what the years do to all.
        model = replace(bundle.model(f"patterns.{face.sex}", PatternModel), means=means)
        traits, departure = own.traits(face.age, face.sex, bundle), own.code - at_age(means, face.age)
        codes = [own.code]
        for index, other in enumerate(options.others):  # as it would be in this photo's light
            theirs = _code_of(other, other_slot(index), bundle).traits(other.age, face.sex, bundle)
            codes.append(at_age(means, other.age) + departure + theirs - traits)
        known = known_groups(np.array(codes), np.array([face.age, *(other.age for other in options.others)]), means)
        ratios: dict[str, float] = {}
        inherited = np.zeros_like(means)
        if options.method != "ages":
            pattern = bundle.model("patterns.persistence", Persistence).faded(
                guided_prediction(known, model), means, list(known)
            )
            if options.parents:
                ratios, pull = _inheritance(traits, face.age, options, bundle)
                if options.parents_mode == "training":
                    pull = parents.by_extended_training(known, model, pull)
                inherited = options.influence * pull
        else:
            pattern = ages_prediction(known, model)
        texture_hw = atlas_of(head.mesh, APPEARANCE_FACE_PX).size_wh[::-1]
        futures = bundle.model("futures", Futures)
        drift = futures.drift(options.future) + build_of(options.future) * futures.heavier
        personal = inherited + remoteness(np.array([face.age]), settling=DRIFT_SETTLING)[:, None] * drift
        return cls(pattern, face.age, personal, futures.heavier, ratios, AppearanceModel.load(bundle), texture_hw)

    def years_by(self, age: float) -> Change:
        """Return what the years alone do."""
        return self._change(self._gained(self.pattern, age))

    def person_by(self, age: float, weight: float) -> Change:
        """Return what the parents, the variation and the weight add."""
        return self._change(self._gained(self.personal, age) + weight * self.heavier)

    def _gained(self, pattern: np.ndarray, age: float) -> np.ndarray:
        return at_age(pattern, age) - at_age(pattern, self.age)

    def _change(self, code: np.ndarray) -> Change:
        shape, texture = self.appearance.change(code.astype(np.float32))
        return Change(shape, texture.reshape(self.texture_hw))


def _code_of(relative: Face, slot: str, bundle: Bundle) -> FaceCode:
    with naming(slot):
        return relative.prepared(FaceCode.of_relative, bundle)


def _inheritance(
    traits: np.ndarray, age: float, options: Options, bundle: Bundle
) -> tuple[dict[str, float], np.ndarray]:
    theirs = np.array(
        [
            _code_of(parent, PARENTS[slot][1], bundle).traits(parent.age, PARENTS[slot][0], bundle)
            for slot, parent in options.parents.items()
        ]
    )
    ratios = parents.impact_ratios(traits, theirs)
    return dict(zip(options.parents, ratios.tolist(), strict=True)), parents.family_pull(
        traits, theirs, ratios, int(group_of(age))
    )
