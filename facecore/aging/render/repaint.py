"""The full method's colours: the skin, and then the hair."""

from concurrent.futures import Future
from dataclasses import dataclass

from PIL import ImageColor

from facecore.aging.hair.course import grey_gained, recession
from facecore.aging.hair.dyeing import Colour, dyeing, dyeing_whiskers, guessed_colour
from facecore.aging.hair.greying import greying
from facecore.aging.hair.matte import HairMatte
from facecore.aging.hair.recolouring import Recolouring
from facecore.aging.hair.thinning import Thinning
from facecore.aging.options import Options
from facecore.aging.prepared import PreparedPerson, PreparedPicture
from facecore.aging.render.change import Canvas
from facecore.aging.render.skin import SkinPainter
from facecore.aging.schedule import ADULT_TEETH, SAG, WHISKERS, between
from facecore.aging.teeth import NewTeeth, Teeth
from facecore.face.face import Face
from facecore.geometry.filters import ramp

RENEWING_SAG = 0.85, 1.1


def scalp_recolouring(
    face: Face, age: float, picture: PreparedPicture, person: PreparedPerson, options: Options
) -> Recolouring | None:
    if not (amount := grey_gained(face, age, options)):
        return None
    head, dye = picture.head, _dye(amount, picture, person, options)

    def recolouring() -> Recolouring:
        matte = HairMatte.of_scalp(head)
        return dyeing(head, matte, dye) if dye else greying(head, matte, is_scalp=True)

    return picture.scalp.get(dye, recolouring)


def _dye(amount: float, picture: PreparedPicture, person: PreparedPerson, options: Options) -> Colour | None:
    """Return the colour that grey hair goes back to, or None if it is growing greyer."""
    if amount > 0:
        return None
    if options.hair_colour:
        return ImageColor.getrgb(options.hair_colour)[:3]
    return person.hair_colour.get(None, lambda: guessed_colour(picture.head))


@dataclass(frozen=True)
class Painter(SkinPainter):
    def full(self, scalp: Future[Recolouring | None]) -> Canvas:
        """`scalp` is `scalp_recolouring`, which another thread works out while the skin is painted."""
        canvas, amount = Canvas.of(self.head), grey_gained(self.face, self.age, self.options)
        shaving = max(-between(WHISKERS, self.face.age, self.age), 0)
        self.paint_skin(canvas, shaving)
        self._paint_teeth(canvas)
        if recolouring := scalp.result():
            recolouring.apply(canvas, abs(amount))
            self._whiskers(_dye(amount, self.picture, self.person, self.options)).apply(
                canvas, abs(amount) * (1 - shaving)
            )
        if (receded := recession(self.face, self.age, self.options, self.bundle)) > 0:
            self.picture.thinning.get(None, lambda: Thinning.of(self.head)).apply(canvas, receded)
        return canvas

    def _paint_teeth(self, canvas: Canvas) -> None:
        """New ones come with growing up or down, and replace the worn teeth of a very old face made young."""
        grown = between(ADULT_TEETH, self.face.age, self.age)
        renewed = float(ramp(between(SAG, self.age, self.face.age), *RENEWING_SAG))
        if amount := min(2 * abs(grown), 1) or renewed:
            teeth, is_adult = self.bundle.model("teeth", Teeth), grown >= 0
            row = teeth.adult if is_adult else teeth.milk
            self.picture.teeth.get(is_adult, lambda: NewTeeth.of(self.head, row)).apply(canvas, amount)

    def _whiskers(self, dye: Colour | None) -> Recolouring:
        head, facial = self.head, self.facial_hair()

        def recolouring() -> Recolouring:
            return (
                dyeing_whiskers(head, facial.matte(dark=False), dye) if dye else greying(head, facial.matte(dark=True))
            )

        return self.picture.whiskers.get((facial, dye), recolouring)
