"""Age a face: predict, repaint, warp, paste back."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from facecore.aging.options import ADULT_AGE, DEFAULT_INFLUENCE, Family, Options
from facecore.aging.outputs.stages import draw_stages
from facecore.aging.predict.prediction import AgePrediction
from facecore.aging.prepared import PreparedPerson, PreparedPicture
from facecore.aging.render import reshape
from facecore.aging.render.change import Canvas, Excerpt, render
from facecore.aging.render.repaint import Painter, scalp_recolouring
from facecore.aging.sketch import Sketch
from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face, check_face
from facecore.face.prepared import Latest
from facecore.geometry.box import Box

PORTRAIT = np.array([[-0.85, -1.05], [0.85, -1.05], [-0.85, 0.75], [0.85, 0.75]])  # head and neck, in face heights


@dataclass(frozen=True, eq=False)
class AgeStudy:
    """An aged picture with its parts. Each picture is drawn when it is first asked for."""

    box: Box  # the part of the photo that the pictures show
    landmarks: np.ndarray = field(repr=False)  # of the aged face, in the picture's pixels
    is_portrait: bool
    parent_ratios: dict[str, float]  # Eq. 8, for "father" and "mother" where given
    _painter: Painter = field(repr=False)
    _change: tuple[Canvas, np.ndarray] | None = field(repr=False)  # colours and flow; none at the face's own age

    @cached_property
    def picture(self) -> np.ndarray:
        return self.aged(Excerpt.of(self._painter.face.photo, self._painter.head, self.box))

    @property
    def before(self) -> np.ndarray:
        """The same part of the input."""
        return self._painter.face.photo[self.box.slices]

    @cached_property
    def stages(self) -> dict[str, np.ndarray]:
        """The steps of the paper's Figure 9 as titled pictures in the mean shape."""
        return draw_stages(self._painter, self._change[0]) if self._change else {}

    @property
    def changed(self) -> Box:
        """The part of the photo outside which nothing changes."""
        return self._painter.head.box

    def excerpt(self, box: Box, longer_px: int) -> Excerpt:
        """Return a box of the input at a given size. The face keeps the last one, for further ages."""
        return self._excerpt(self._painter.picture.excerpt, box, longer_px)

    def screen_excerpt(self, box: Box, longer_px: int) -> Excerpt:
        """Return an excerpt that is kept apart from the others, for a view that is drawn again at every age."""
        return self._excerpt(self._painter.picture.screen_excerpt, box, longer_px)

    def _excerpt(self, kept: Latest[Excerpt], box: Box, longer_px: int) -> Excerpt:
        photo, head, box = self._painter.face.photo, self._painter.head, box.within(self.box)
        return kept.get((box, longer_px), lambda: Excerpt.of(photo, head, box, longer_px))

    def aged(self, excerpt: Excerpt) -> np.ndarray:
        return render(excerpt, self._painter.head, *self._change) if self._change else excerpt.pixels.copy()


def portrait_box(face: Face) -> Box:
    return Box.around(face.frame.outward(PORTRAIT), 0, face.photo.shape)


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


def study_with(face: Face, options: Options, bundle: Bundle, person: PreparedPerson | None = None) -> AgeStudy:
    """`person` lets several pictures of one person share a prediction and creases. Without it a face has its own."""
    age, family, guided = options.age, options.family, options.method != "ages"
    picture, person = face.prepared(PreparedPicture.of, bundle), person or face.prepared(PreparedPerson.of, bundle)
    head, who = picture.head, (face.age, face.sex, family.key, guided)
    is_portrait = age < min(ADULT_AGE, face.age)
    box = portrait_box(face) if is_portrait else Box.whole(face.photo.shape)
    with ThreadPoolExecutor(1) as second_core:
        scalp = second_core.submit(scalp_recolouring, face, picture, options)
        prediction = person.prediction.get(who, lambda: AgePrediction.predict(face, head, family, guided, bundle))
        painter = Painter(face, picture, person, prediction, options, bundle)
        if age == face.age and options.sketch is None:
            return AgeStudy(box, face.landmarks, False, prediction.parent_ratios, painter, None)
        movement = reshape.displacement(head, prediction.shape_by(age), face.age, age)
        flow = second_core.submit(reshape.backward_flow, head, movement, face.age, age)
        canvas = painter.full(scalp) if options.method == "full" else painter.predicted()
    landmarks = face.landmarks + movement * head.view.scale - (box.left, box.top, 0)
    return AgeStudy(box, landmarks, is_portrait, prediction.parent_ratios, painter, (canvas, flow.result()))
