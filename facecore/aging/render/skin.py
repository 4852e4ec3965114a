"""Paint the skin of one face at one age: redraw it, finish it, and add what is too fine for either network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facecore.aging.hair.facial_hair import BEARD_SHARE, FacialHair
from facecore.aging.head import Head
from facecore.aging.options import Options
from facecore.aging.predict.prediction import AgePrediction, Change
from facecore.aging.prepared import PreparedPerson, PreparedPicture
from facecore.aging.render.change import Canvas
from facecore.aging.schedule import CHILDHOOD, CREASES, SAG, SKETCH_DEPTH, SPOTS, WHISKERS, between
from facecore.aging.sketch import Sketch
from facecore.aging.skin import features, finisher, shading
from facecore.aging.skin.creases import SEARCH_AGE, Creases, FittedCreases, SketchedCreases
from facecore.aging.skin.detail import DetailBank
from facecore.aging.skin.ironing import iron
from facecore.aging.skin.redrawing import OwnSkin, Redrawing
from facecore.aging.zones import cheekbone_zone, finished_zone
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.geometry.filters import ramp, times

GRAIN_GAIN = 2.0  # unwrapping a donor and laying it on a face soften its finest lines twice
# It was charged for every change, and so stops short. More than this among creases shows as mottling.
FINISH_SHARE, CREASED_FINISH_SHARE = 1.6, 1.3
MENS_CHEEK_CUT = 0.65
FIRST_LINES = 0.6  # of creasing; before it the person's own lines lead, and a donor's would look like scratches
IRONING, MOST_IRONED = 1.2, 0.72  # per unit of creasing lost; share
FINEST_FADE = 0.45  # of what is finer than the view, where lashes and lines have gone
MOST_WHITENING = 0.6  # of the dulling at full sag
SHAVEN_PORES = 0.8  # how much of what is finer than the view goes with a beard
PORE_GAIN = 0.25  # at full creasing, for pores finer than the view


@dataclass(frozen=True)
class SkinPainter:
    face: Face
    age: float  # the target
    aim: float  # the age at which skin and shape are drawn
    picture: PreparedPicture
    person: PreparedPerson
    prediction: AgePrediction
    options: Options
    sketch: Sketch | None
    bundle: Bundle

    @property
    def head(self) -> Head:
        return self.picture.head

    @cached_property
    def years(self) -> Change:
        return self.prediction.years_by(self.aim)

    @cached_property
    def personal(self) -> Change:
        return self.prediction.person_by(self.age, self.options.weight)

    def predicted(self) -> Canvas:
        """The paper's first stage alone."""
        canvas, head = Canvas.of(self.head), self.head
        ratio = shading.on_plain_skin(head.complexion, self.years.texture + self.personal.texture)
        shading.shade(canvas, head, shading.tinted(head.warp_to_photo(ratio, head.atlas)))
        return canvas

    def paint_skin(self, canvas: Canvas, shaving: float) -> None:
        head, facial, box, sketched = self.head, self.facial_hair(), self.head.skin_box.slices, self._sketched()
        creasing, atlas = between(CREASES, self.face.age, self.aim), head.complexion.atlas
        depth = max(creasing, 0) * float(ramp(creasing, 0, FIRST_LINES)) * self.options.wrinkles
        redrawing = self._finished(depth)
        ratio = head.warp_to_photo(redrawing.ratio, atlas)
        faded = head.warp_to_photo(redrawing.faded, atlas)
        fine = -faded * features.fine_features(head)
        canvas.contrast[box] -= FINEST_FADE * faded * head.skin
        if depth:
            fine += (
                GRAIN_GAIN
                * depth
                * self._fitted_creases().grain
                * ((1 - sketched.cover) * (1 - sketched.smoothing) if sketched else 1)
            )
            canvas.contrast[box] += PORE_GAIN * depth * head.plain_skin
        ratio += shading.tinted(fine)
        # The colour of brows and beard is for the hair control to set.
        ratio = times(ratio, 1 - (facial.dark if creasing > 0 else BEARD_SHARE * facial.beard))
        if shaving := shaving * facial.can_have_beard:
            ratio += shaving * facial.shave
            canvas.contrast[box] -= SHAVEN_PORES * shaving * facial.beard
        shading.shade(canvas, head, ratio)
        if creasing < 0:
            iron(canvas, head, min(-IRONING * creasing, MOST_IRONED), facial.beard)
        if sag := between(SAG, self.face.age, self.aim):
            canvas.rgb[box] *= 1 + max(sag, -MOST_WHITENING) * self.picture.dulling.get(
                None, lambda: features.dulling(head)
            )
        if sketched:
            shading.smooth(canvas, head, sketched.smoothing)
            shading.shade(canvas, head, shading.tinted(sketched.ratio * float(np.interp(self.age, *SKETCH_DEPTH))))

    def _finished(self, depth: float) -> Redrawing:
        face, skin, rows = self.face, self.head.complexion, finisher.FINISHED_ROWS
        female = face.sex == "female"
        own = self.picture.own_skin.get((face.age, female), lambda: OwnSkin.of(skin, face.age, female, self.bundle))
        added = depth * self._fitted_creases().valleys if depth else np.zeros_like(skin.valleys)
        redrawing = own.redrawn(self.aim, added, self.years.texture)
        redrawn = skin.uncovered[rows] + times(redrawing.ratio[rows], skin.seen[rows])
        correction = finisher.finish(redrawn, finisher.conditions(face.age, self.aim, female), self.bundle)
        # The wrinkle control governs the part of the years gained in which skin creases.
        creasing = min(max(between(CREASES, face.age, self.age), 0) * 2, 1)
        if youth := 1 if self.age < face.age else between(CHILDHOOD, self.age, face.age) * (1 - creasing):
            correction += youth * (finisher.for_young_skin(correction, self.head.atlas) - correction)
        if not female:  # there it streaks an old man's skin
            correction *= 1 - MENS_CHEEK_CUT * creasing * cheekbone_zone(self.head.atlas)
        share = FINISH_SHARE + creasing * (CREASED_FINISH_SHARE * (1 + self.options.wrinkles) / 2 - FINISH_SHARE)
        redrawing.ratio[rows] += shading.tinted(correction * (share * finished_zone(self.head.atlas)))
        shading.keep_tone(skin, redrawing.ratio[rows])
        if depth and (spotting := between(SPOTS, face.age, self.age)):
            redrawing.ratio[:] += self.creases().spots * (spotting * min(self.options.wrinkles, 1))
        if self.personal.texture.any():  # last, or the finisher would take it back
            redrawing.ratio[rows] += shading.tinted(shading.on_plain_skin(skin, self.personal.texture))
        return redrawing

    def creases(self) -> Creases:
        def search() -> Creases:
            old = self.prediction.years_by(SEARCH_AGE).texture
            return Creases.search(self.head.complexion, old, self.face.sex, self.options.variation, self._bank)

        return self.person.creases.get((self.prediction, self.options.variation), search)

    def facial_hair(self) -> FacialHair:
        mean_shading = self.prediction.appearance.texture.mean.reshape(self.prediction.texture_hw)
        can_have_beard = self.face.sex == "male" and self.face.age > WHISKERS[0][0]
        return self.picture.facial_hair.get(can_have_beard, lambda: FacialHair(self.head, can_have_beard, mean_shading))

    @property
    def _bank(self) -> DetailBank:
        return self.bundle.model("donors", DetailBank)

    def _fitted_creases(self) -> FittedCreases:
        creases = self.creases()
        return self.picture.creases.get(creases, lambda: FittedCreases.of(creases, self.head, self._bank))

    def _sketched(self) -> SketchedCreases | None:
        sketch, sex = self.sketch, self.face.sex
        if sketch is None:
            return None
        sketched = self.person.sketched.get((sketch.key, sex), lambda: SketchedCreases.search(sketch, sex, self._bank))
        return self.picture.sketched.get(sketched, lambda: sketched.fitted_to(self.head))
