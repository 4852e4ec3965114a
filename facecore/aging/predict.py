"""The paper's first stage for one face: from its code, the change of shape and texture that the years bring."""

from dataclasses import dataclass, replace

import numpy as np

from facecore.aging.groups import CENTRE_AGES, at_age, group_of
from facecore.aging.guide import ages_prediction, guided_prediction
from facecore.aging.head import Head
from facecore.aging.patterns import PatternModel
from facecore.aging.trend import Trend, look_of
from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel, frontal_shape, texture_vector
from facecore.bundle import Bundle
from facecore.geometry.atlas import atlas_of


@dataclass(frozen=True)
class Change:
    shape: np.ndarray  # displacement of each point of the frontal face, in face heights
    texture: np.ndarray  # log-ratio of brightness in the mean shape


@dataclass(frozen=True, eq=False)
class Life:
    """One face's predicted aging pattern."""

    pattern: np.ndarray
    age: float
    appearance: AppearanceModel
    texture_hw: tuple[int, int]

    @classmethod
    def predict(cls, head: Head, age: float, sex: str, guided: bool, bundle: Bundle) -> "Life":
        appearance = AppearanceModel.load(bundle)
        shape, manner = frontal_shape(head.points[: len(head.mesh.mean_shape)], head.mesh)
        code = appearance.encode(shape.ravel(), texture_vector(head.texture.rgb, head.mesh), manner)
        means = bundle.model(f"trends.{sex}", Trend).means_for(look_of(code, head.skin_rgb), age)
        # FG-NET says how a person's own features carry over the years; larger sets say what the years do to all.
        model = replace(bundle.model(f"patterns.{sex}", PatternModel), means=means)
        group = int(group_of(age))
        known = {group: code + at_age(means, CENTRE_AGES[group]) - at_age(means, age)}
        pattern = (guided_prediction if guided else ages_prediction)(known, model)
        return cls(pattern, age, appearance, atlas_of(head.mesh, APPEARANCE_FACE_PX).size_wh[::-1])

    def change_by(self, age: float) -> Change:
        shape, texture = self.appearance.change(
            (at_age(self.pattern, age) - at_age(self.pattern, self.age)).astype(np.float32)
        )
        return Change(shape, texture.reshape(self.texture_hw))
