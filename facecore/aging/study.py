"""Age a face: predict, repaint, warp, paste back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from facecore.aging import shape
from facecore.aging.head import Head
from facecore.aging.options import ADULT_AGE, DEFAULT_INFLUENCE, Family, Options, check_face
from facecore.aging.predict import Life
from facecore.aging.render import render
from facecore.aging.repaint import Painter
from facecore.aging.sketch import Sketch
from facecore.aging.stages import draw_stages
from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.geometry.box import Box

PORTRAIT = np.array([[-0.85, -1.05], [0.85, -1.05], [-0.85, 0.75], [0.85, 0.75]])  # head and neck, in face heights


@dataclass(frozen=True, eq=False)
class AgeStudy:
    """An aged picture with its parts."""

    picture: np.ndarray = field(repr=False)
    before: np.ndarray = field(repr=False)  # the same part of the input
    landmarks: np.ndarray = field(repr=False)  # of the aged face, in the picture's pixels
    is_portrait: bool
    parent_ratios: dict[str, float]  # Eq. 8, for "father" and "mother" where given
    _draw_stages: Callable[[], dict[str, np.ndarray]] = field(repr=False)

    @cached_property
    def stages(self) -> dict[str, np.ndarray]:
        """The steps of the paper's Figure 9 as titled pictures in the mean shape, drawn when first asked for."""
        return self._draw_stages()


def reage(face: Face, age: float, **options: Any) -> np.ndarray:
    """Return the photo with this face at another age. The options are those of `age_study`."""
    return age_study(face, age, **options).picture


def age_study(
    face: Face,
    age: float,
    *,
    method: str = "full",
    grey_hair: float = 1.0,
    wrinkles: float = 1.0,
    variation: int = 0,
    father: Face | None = None,
    mother: Face | None = None,
    influence: float = DEFAULT_INFLUENCE,
    parents_mode: str = "guide",
    others: Sequence[Face] = (),
    sketch: np.ndarray | Sketch | None = None,
) -> AgeStudy:
    """Age a face. A face made younger than 18 comes back as a portrait, never on an adult's body.

    Parents steer the "guided" and "full" methods. Hair, wrinkles, variation and the sketch belong to "full" alone.
    """
    check_face("the photo", face)
    if sketch is not None and not isinstance(sketch, Sketch):
        if np.shape(sketch) != face.photo.shape[:2]:
            raise FacecoreError(
                f"The sketch must be a 2-D array of the photo's shape, {face.photo.shape[:2]}, not {np.shape(sketch)}."
            )
        sketch = Sketch.drawn_on(sketch, face.landmarks)
    drawn = sketch if sketch is not None and method == "full" and sketch.strokes.any() else None
    family = Family(father, mother, influence, parents_mode, others)
    return study_with(face, Options(age, method, grey_hair, wrinkles, variation, family, drawn), default_bundle())


def study_with(face: Face, options: Options, bundle: Bundle) -> AgeStudy:
    age, family, guided = options.age, options.family, options.method != "ages"
    head = face.remember("head", lambda: Head(face, bundle))
    who = face.age, face.sex, family.key, guided, bundle
    life = face.remember("life", lambda: Life.predict(face, head, family, guided, bundle), who)
    if age == face.age and options.sketch is None:
        return AgeStudy(face.photo.copy(), face.photo, face.landmarks, False, life.parent_ratios, dict)
    painter = Painter(face, head, life, options, bundle)
    canvas = painter.full() if options.method == "full" else painter.predicted()
    movement = shape.displacement(head, life.change_by(age).shape, face.age, age)
    picture = render(face.photo, head, canvas, shape.backward_flow(head, movement, face.age, age))
    before, landmarks = face.photo, face.landmarks + movement * head.view.scale
    if is_portrait := age < min(ADULT_AGE, face.age):
        box = Box.around(face.frame.outward(PORTRAIT), 0, picture.shape)
        picture, before = picture[box.slices].copy(), before[box.slices]
        landmarks -= (box.left, box.top, 0)
    return AgeStudy(picture, before, landmarks, is_portrait, life.parent_ratios, lambda: draw_stages(painter, canvas))
