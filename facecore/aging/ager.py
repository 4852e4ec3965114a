"""Age a face: predict, repaint, warp, paste back."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from facecore.aging.hair.course import recession
from facecore.aging.hair.hairline import Hairline
from facecore.aging.minors import aims_to_try, has_outgrown_body, needs_portrait
from facecore.aging.options import OPTIONS, Options, documenting
from facecore.aging.outputs.stages import draw_stages
from facecore.aging.predict.prediction import AgePrediction
from facecore.aging.prepared import PreparedPerson, PreparedPicture
from facecore.aging.render import reshape
from facecore.aging.render.bust import Bust
from facecore.aging.render.change import Canvas, Excerpt, part_of, render, warped
from facecore.aging.render.cutout import is_clear
from facecore.aging.render.protection import Protection
from facecore.aging.render.repaint import Painter, scalp_recolouring
from facecore.aging.sketch import Sketch
from facecore.bundle import Bundle, default_bundle
from facecore.captions import strip
from facecore.face.face import AGE_RANGE, Face, check_face, checked_number
from facecore.face.prepared import Latest
from facecore.geometry.align import Frame, as_xy
from facecore.geometry.box import Box
from facecore.photo import Alpha, as_jpeg

PORTRAIT = np.array([[-0.85, -1.05], [0.85, -1.05], [-0.85, 0.75], [0.85, 0.75]])  # head and neck, in face heights
SHOULDERS = np.array([-1.0 - 1.15j, 1.0 + 1.15j])  # corners in face heights, square to the photo
NOTEBOOK_PX = 512


@dataclass(frozen=True, eq=False)
class AgeStudy:
    """An aged picture with its parts. Each picture is drawn when it is first asked for."""

    box: Box  # the part of the photo that the pictures show
    landmarks: np.ndarray = field(repr=False)  # of the aged face, in the picture's pixels
    is_portrait: bool
    parent_ratios: dict[str, float]  # Eq. 8, for "father" and "mother" where given
    _painter: Painter = field(repr=False)
    _protection: Protection = field(repr=False)
    _change: tuple[Canvas, np.ndarray] | None = field(repr=False)  # colours and flow; none at the face's own age
    _bust: Bust | None = field(default=None, repr=False)

    @property
    def has_new_body(self) -> bool:
        """Whether an adult's neck and shoulders have taken the place of a child's."""
        return self._bust is not None

    @cached_property
    def picture(self) -> np.ndarray:
        return self.aged(Excerpt.of(self._painter.face.photo, self._painter.head, self.box))

    @property
    def before(self) -> np.ndarray:
        """The same part of the input."""
        return part_of(self._painter.face.photo, self.box)

    @cached_property
    def stages(self) -> dict[str, np.ndarray]:
        """The steps of the paper's Figure 9 as titled pictures in the mean shape."""
        return draw_stages(self._painter, self._protection, self._change[0]) if self._change else {}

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
        if not self._change:
            return excerpt.pixels.copy()
        aged = render(excerpt, self._painter.head, *self._change)
        return self._protection.restored(excerpt, self._bust.under(excerpt, aged) if self._bust else aged)

    def moved(self, alpha: Alpha | None) -> Alpha | None:
        """Return the photo's transparency as it lies over `picture`, where it follows the head's new outline."""
        if alpha is None or self._bust:
            return None
        head = self._painter.head
        excerpt = Excerpt.of(alpha, head, self.box)
        return warped(excerpt, head, excerpt.head_pixels, self._change[1]) if self._change else excerpt.pixels

    def unwarped(self) -> tuple[np.ndarray, np.ndarray]:
        """Return `changed` repainted but not yet reshaped, and the backward flow over it, in the photo's pixels."""
        head, excerpt = self._painter.head, self.excerpt(self.changed, self.changed.longer_side)
        if not self._change:
            return excerpt.pixels, np.zeros((1, 1, 2), np.float32)
        canvas, flow = self._change
        return render(excerpt, head, canvas, np.zeros_like(flow)), flow * head.view.scale

    def _repr_jpeg_(self) -> bytes:
        """Show the input and the result side by side in a notebook."""
        shown = self.screen_excerpt(self.box, min(self.box.longer_side, NOTEBOOK_PX))
        ages = (f"{age:g}" for age in (self._painter.face.age, self._painter.age))
        return as_jpeg(strip(zip(ages, (shown.pixels, self.aged(shown)), strict=True)))


def portrait_box(face: Face) -> Box:
    return Box.around(face.frame.outward(PORTRAIT), 0, face.photo.shape)


def _shoulders_box(face: Face) -> Box:
    """Return the head and shoulders, which may go on below the photo."""
    corners = as_xy(face.frame.origin + face.frame.scale * SHOULDERS)
    return Box.around(corners, 0, (max(len(face.photo), round(corners[1, 1])), face.photo.shape[1]))


@documenting(OPTIONS)
def reage(face: Face, age: float, **options: Any) -> np.ndarray:
    """Return the photo with this face at another age.

    A face that is made younger, and is or looks under 18, comes back as a portrait: never on an adult's body.
    """
    return age_study(face, age, **options).picture


@documenting(OPTIONS)
def age_study(face: Face, age: float, **options: Any) -> AgeStudy:
    """Age a face as `reage` does, and return the picture with its parts."""
    return study_with(face, age, Options(**options), default_bundle())


def study_with(
    face: Face, age: float, options: Options, bundle: Bundle, person: PreparedPerson | None = None
) -> AgeStudy:
    """`person` lets several pictures of one person share a prediction and creases. Without it a face has its own."""
    check_face("the photo", face)
    age = checked_number("target age", age, AGE_RANGE)
    options.check_fit(face.photo)
    picture, person = face.prepared(PreparedPicture.of, bundle), person or face.prepared(PreparedPerson.of, bundle)
    protection = Protection.of(options.protect, picture.head)
    drawn = _drawn(face, age, options, bundle, picture, person, protection)
    box, bust = _framing(drawn, protection)
    landmarks, ratios = Frame(box.corner, 1).inward(drawn.landmarks), drawn.painter.prediction.parent_ratios
    return AgeStudy(box, landmarks, drawn.is_portrait, ratios, drawn.painter, protection, drawn.change, bust)


class _Drawn(NamedTuple):
    painter: Painter
    landmarks: np.ndarray
    change: tuple[Canvas, np.ndarray] | None = None
    is_portrait: bool = False


def _drawn(
    face: Face,
    age: float,
    options: Options,
    bundle: Bundle,
    picture: PreparedPicture,
    person: PreparedPerson,
    protection: Protection,
) -> _Drawn:
    head, sketch = picture.head, _sketch_in_use(face, options)
    who = face.age, face.sex, options.family_key, options.method == "ages", options.future
    with ThreadPoolExecutor(1) as second_core:
        scalp = second_core.submit(scalp_recolouring, face, age, picture, person, options)
        prediction = person.prediction.get(who, lambda: AgePrediction.predict(face, head, options, bundle))
        receded = recession(face, age, options, bundle)
        for aim in aims_to_try(face.age, age):
            painter = Painter(face, age, aim, picture, person, prediction, options, sketch, bundle)
            if age == face.age and sketch is None and not receded and not options.weight:
                return _Drawn(painter, face.landmarks)
            movement = reshape.displacement(head, painter.years.shape, painter.personal.shape, face.age, aim)
            flow = second_core.submit(_flow, picture, movement, face.age, aim, receded)
            canvas = painter.full(scalp) if options.method == "full" else painter.predicted()
            held_flow, movement = protection.shape(flow.result(), movement)
            change = protection.colours(canvas), held_flow
            if not (is_portrait := needs_portrait(painter, *change)):
                break
    return _Drawn(painter, face.landmarks + movement * head.view.scale, change, is_portrait)


def _framing(drawn: _Drawn, protection: Protection) -> tuple[Box, Bust | None]:
    """Return the part of the photo to show, and the adult's body of a child who has outgrown their own."""
    painter, face, change = drawn.painter, drawn.painter.face, drawn.change
    if drawn.is_portrait:
        return portrait_box(face), None
    whole, shoulders = Box.whole(face.photo.shape), _shoulders_box(face)
    if painter.options.frame != "portrait":
        return whole, None
    if change and not protection.layers and is_clear(painter.head) and has_outgrown_body(painter, *change):
        return shoulders, Bust.of(painter, *change, drawn.landmarks, shoulders)
    return shoulders.within(whole), None


def _flow(picture: PreparedPicture, movement: np.ndarray, from_age: float, to_age: float, receded: float) -> np.ndarray:
    flow = reshape.backward_flow(picture.head, movement, from_age, to_age)
    if receded:
        flow += picture.hairline.get(None, lambda: Hairline.of(picture.head)).backward_flow(receded)
    return flow


def _sketch_in_use(face: Face, options: Options) -> Sketch | None:
    sketch = options.sketch
    if isinstance(sketch, np.ndarray):
        sketch = Sketch.drawn_on(sketch, face.landmarks)
    return sketch if sketch is not None and options.method == "full" and sketch.strokes.any() else None
