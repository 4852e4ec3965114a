"""The full method's colours: guided prediction, refined, with detail and hair."""

from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np
from PIL import ImageColor

from facecore.aging.hair.course import grey_gained, recession
from facecore.aging.hair.dyeing import Colour, dyeing, guessed_colour
from facecore.aging.hair.facial_hair import FacialHair
from facecore.aging.hair.greying import greying
from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.recolouring import Recolouring
from facecore.aging.hair.thinning import Thinning
from facecore.aging.head import Head
from facecore.aging.options import Options
from facecore.aging.predict.prediction import AgePrediction
from facecore.aging.prepared import PreparedPerson, PreparedPicture
from facecore.aging.render.change import Canvas
from facecore.aging.schedule import (
    BUILD,
    COARSE_REFINER_SHARE,
    CREASES,
    REFINER_SHARE,
    SKETCH_DEPTH,
    WHISKERS,
    between,
)
from facecore.aging.sketch import Sketch
from facecore.aging.skin import shading
from facecore.aging.skin.creases import Creases, SketchedCreases
from facecore.aging.skin.detail import DetailBank
from facecore.aging.skin.refiner import refine
from facecore.aging.zones import brow_zone
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.geometry.filters import log_levels, ramp, times

SEARCH_AGE = 75  # creases are chosen once, to suit the face at this age
MOST_SMOOTHING = 0.5
SHAVEN_PORES = 0.8  # how much of what is finer than the view goes with a beard
OWN_BROWS, BROW_SURROUND = 0.65, 0.025  # a growing child keeps this share of its brows; the average adult's hide it
PORE_GAIN = 0.25  # at full creasing, for pores finer than the view


def scalp_recolouring(
    face: Face, age: float, picture: PreparedPicture, person: PreparedPerson, options: Options
) -> Recolouring | None:
    if not (amount := grey_gained(face, age, options)):
        return None
    head, dye = picture.head, _dye(amount, picture, person, options)
    return picture.scalp.get(dye, lambda: _recolouring(head, HairMatte.of_scalp(head), dye))


def _dye(amount: float, picture: PreparedPicture, person: PreparedPerson, options: Options) -> Colour | None:
    """Return the colour that grey hair goes back to, or None if it is growing greyer."""
    if amount > 0:
        return None
    if options.hair_colour:
        return ImageColor.getrgb(options.hair_colour)[:3]
    return person.hair_colour.get(None, lambda: guessed_colour(picture.head))


def _recolouring(head: Head, matte: HairMatte, dye: Colour | None) -> Recolouring:
    return dyeing(head, matte, dye) if dye else greying(head, matte)


@dataclass(frozen=True)
class Painter:
    face: Face
    age: float  # the target
    picture: PreparedPicture
    person: PreparedPerson
    prediction: AgePrediction
    options: Options
    sketch: Sketch | None
    bundle: Bundle

    @property
    def head(self) -> Head:
        return self.picture.head

    def predicted(self) -> Canvas:
        """The paper's first stage alone."""
        canvas, head = Canvas.of(self.head), self.head
        shading.shade(canvas, head, head.warp_to_photo(shading.keeping_tone(head, self._guided(self.age)), head.atlas))
        return canvas

    def full(self, scalp: Future[Recolouring | None]) -> Canvas:
        """`scalp` is `scalp_recolouring`, which another thread works out while the skin is painted."""
        canvas, amount = Canvas.of(self.head), grey_gained(self.face, self.age, self.options)
        shaving = max(-between(WHISKERS, self.face.age, self.age), 0)
        self._paint_skin(canvas, shaving)
        if recolouring := scalp.result():
            recolouring.apply(canvas, abs(amount))
            facial, dye = self._facial_hair(), _dye(amount, self.picture, self.person, self.options)
            whiskers = self.picture.whiskers.get(
                (facial, dye), lambda: _recolouring(self.head, facial.matte(not dye), dye)
            )
            whiskers.apply(canvas, abs(amount) * (1 - shaving))
        if receded := recession(self.face, self.age, self.options):
            self.picture.thinning.get(None, lambda: Thinning.of(self.head)).apply(canvas, receded)
        return canvas

    def _paint_skin(self, canvas: Canvas, shaving: float) -> None:
        head, facial, box = self.head, self._facial_hair(), self.head.skin_box.slices
        creasing, levels = between(CREASES, self.face.age, self.age), log_levels(head.texture.rgb)
        sketched = self._sketched()
        shaving *= facial.can_have_beard
        if shaving:
            levels += shaving * head.warp_to_atlas(times(facial.shave, head.skin))
        ratio = head.warp_to_photo(shading.keeping_tone(head, self._refined(self.age, levels)), head.atlas)
        if shaving:
            ratio += shaving * facial.shave
            canvas.contrast[box] -= SHAVEN_PORES * shaving * facial.beard
        if creasing > 0:
            depth = creasing * self.options.wrinkles
            ratio += shading.tinted(self._crease_ratio() * depth * (1 - sketched.cover if sketched else 1))
            ratio = times(ratio, 1 - facial.dark)  # the colour of brows and beard is for the hair control to set
            canvas.contrast[box] += PORE_GAIN * depth * head.plain_skin
        shading.shade(canvas, head, times(ratio, 1 - sketched.smoothing) if sketched and creasing > 0 else ratio)
        if creasing < 0:
            shading.smooth(canvas, head, min(-creasing, MOST_SMOOTHING))
        if sketched:
            shading.smooth(canvas, head, sketched.smoothing, by_hand=True)
            shading.shade(canvas, head, shading.tinted(sketched.ratio * float(np.interp(self.age, *SKETCH_DEPTH))))

    def creases(self) -> Creases:
        def search() -> Creases:
            levels, bank = log_levels(self.head.texture.rgb), self.bundle.model("bank", DetailBank)
            old = levels + self._guided(SEARCH_AGE)
            return Creases.search(self.head, old, self.face.sex, self.options.variation, bank)

        return self.person.creases.get((self.prediction, self.options.variation), search)

    def _crease_ratio(self) -> np.ndarray:
        creases = self.creases()
        return self.picture.crease_ratio.get(creases, lambda: creases.fitted_to(self.head))

    def _sketched(self) -> SketchedCreases | None:
        sketch, sex = self.sketch, self.face.sex
        if sketch is None:
            return None
        bank = self.bundle.model("bank", DetailBank)
        sketched = self.person.sketched.get((sketch.key, sex), lambda: SketchedCreases.search(sketch, sex, bank))
        return self.picture.sketched.get(sketched, lambda: sketched.fitted_to(self.head))

    def _guided(self, age: float) -> np.ndarray:
        return shading.guided_ratio(self.head, self.prediction.texture_by(age))

    def _refined(self, age: float, levels: np.ndarray) -> np.ndarray:
        guided, face = self._guided(age), self.face
        correction = refine(levels + times(guided, self.head.texture.visible), face.age, age, face.sex, self.bundle)
        if age > face.age:  # an old face's own traits include its wrinkles
            correction = shading.keeping_traits(self.head, correction, self.prediction.traits_at(age))
        shares = [np.interp(age, *schedule) for schedule in (COARSE_REFINER_SHARE, REFINER_SHARE)]
        share = float(np.interp(self.head.fineness, (0, 1), shares))
        # The wrinkle control governs the part of the years gained in which skin creases.
        creasing = min(max(between(CREASES, face.age, age), 0) * 2, 1)
        ratio = guided + correction * (share * (1 + creasing * 0.5 * (self.options.wrinkles - 1)))
        growing = float(ramp(between(BUILD, face.age, age), 0, 0.08))
        return times(ratio, 1 - OWN_BROWS * growing * brow_zone(self.head.atlas, BROW_SURROUND))

    def _facial_hair(self) -> FacialHair:
        mean_shading = self.prediction.appearance.texture.mean.reshape(self.prediction.texture_hw)
        can_have_beard = self.face.sex == "male" and self.face.age > WHISKERS[0][0]
        return self.picture.facial_hair.get(can_have_beard, lambda: FacialHair(self.head, can_have_beard, mean_shading))
