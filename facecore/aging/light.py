"""How bright a white thing would be beside the face, and of what colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import HEAD_PARTS, Part
from facecore.geometry.align import Frame
from facecore.geometry.filters import luminance

WHITEST = 235.0
DARKEST_SHARE, MOST_BLACK = 0.003, 50.0
WHITE_PER_SCLERA = 1.5
WHITE_PER_SKIN = 1.15, 2.6  # the least and the most, for the palest and the darkest skin
# A hue is log red over green, and log blue over green. These are under a neutral light.
SKIN_HUE, SCLERA_HUE = np.array([0.3, -0.19]), np.array([0.16, -0.09])
WARMER, GREENER = np.array([[0.64, -0.77], [-0.77, -0.64]])  # lamps differ mostly along the first
WARMTH_DOUBT, GREEN_DOUBT = 0.12, 0.2  # a cast this slight is as likely to be the person's own colouring


@dataclass(frozen=True)
class Light:
    level: float  # of white, in its strongest channel
    tint: np.ndarray  # RGB; the strongest is 1
    black: float  # what no light at all comes out as, which a faded or filtered photo raises

    @classmethod
    def of(cls, rgb: np.ndarray, parsing: Parsing, skin_rgb: np.ndarray) -> "Light":
        """Skin, the whites of eyes and teeth, and the surroundings each give a guess."""
        sample = rgb[::2, ::2]
        whites, person = (
            parsing.seen_through(Frame(0, 2), sample.shape, *parts) > 0.6
            for parts in ((Part.EYES, Part.TEETH), HEAD_PARTS)
        )
        sclera = _brightest(sample[whites], 0.75) if whites.any() else skin_rgb * np.exp(_as_rgb(SCLERA_HUE - SKIN_HUE))
        highlights = _brightest(sample[::2, ::2].reshape(-1, 3), 0.95)
        around = sample[::2, ::2][~person[::2, ::2]]
        scene = _brightest(around, 0.8) if len(around) else highlights
        guesses = np.array([_hue(skin_rgb) - SKIN_HUE, _hue(sclera) - SCLERA_HUE, _hue(scene)])
        # Grey that is too warm passes for faded blond, and grey that is too cool is blue.
        warmth = max(_agreed(guesses @ WARMER, WARMTH_DOUBT), _milder(guesses @ WARMER))
        hue = warmth * WARMER + _agreed(guesses @ GREENER, GREEN_DOUBT) * GREENER
        tint = np.exp(_as_rgb(hue) - _as_rgb(hue).max())
        # Skin alone would make dark-skinned people's grey hair dull.
        skin, by_eyes, by_scene = (float((colour / tint).max()) for colour in (skin_rgb, sclera, highlights))
        guess = np.clip(min(WHITE_PER_SCLERA * by_eyes, by_scene), *np.multiply(WHITE_PER_SKIN, skin))
        black = float(np.quantile(luminance(sample[::2, ::2]), DARKEST_SHARE))
        return cls(float(np.clip(guess, 1, WHITEST)), tint.astype(np.float32), min(black, MOST_BLACK))

    @property
    def white(self) -> np.ndarray:
        return self.level * self.tint

    def brightness(self, rgb: np.ndarray) -> np.ndarray:
        """Return the brightness that a picture would have under a neutral light of the same level."""
        return luminance(rgb) / float(luminance(self.tint[None, None])[0, 0])


def _brightest(pixels: np.ndarray, above: float) -> np.ndarray:
    brightness = cv2.cvtColor(pixels[None], cv2.COLOR_RGB2GRAY)[0]
    return pixels[brightness >= np.quantile(brightness, above)].mean(0)


def _agreed(guesses: np.ndarray, doubt: float) -> float:
    """Return a cast between the middle guess and the mildest: a ruddy face or a blue wall is no lamp."""
    middle = np.median(guesses)
    cast = (middle + np.sign(middle) * max((guesses * np.sign(middle)).min(), 0)) / 2
    return float(cast**3 / (cast**2 + doubt**2))


def _milder(warmths: np.ndarray) -> float:
    """Return the mean of the two least. A lamp warms all three, and ruddy or dark skin only two."""
    return float(np.sort(warmths)[:2].clip(0).mean())


def _hue(rgb: np.ndarray) -> np.ndarray:
    return np.log((rgb[::2] + 1) / (rgb[1] + 1))


def _as_rgb(hue: np.ndarray) -> np.ndarray:
    return np.array([hue[0], 0, hue[1]])
