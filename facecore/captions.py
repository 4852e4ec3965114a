"""Words on pictures, and pictures side by side."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facecore.photo import Rgb

LINES_PER_PICTURE = 12  # the height of the lettering, as a share of the picture's shorter side
WIDEST_TEXT = 0.92  # of the picture's width; longer words are set smaller


def captioned(picture: Rgb, text: str) -> Rgb:
    """Return a copy with a line of text at its foot, legible on any background."""
    image = Image.fromarray(picture)
    size = max(1.0, min(image.size) / LINES_PER_PICTURE)
    size *= min(1, WIDEST_TEXT * image.width / max(1, ImageFont.load_default(size).getlength(text)))
    place, font = (image.width / 2, image.height - size / 2), ImageFont.load_default(max(1, size))
    ImageDraw.Draw(image).text(place, text, "white", font, "ms", stroke_width=round(size / 13), stroke_fill="black")
    return np.asarray(image)


def strip(titled: Iterable[tuple[str, Rgb]]) -> Rgb:
    """Return pictures of one height side by side, each with its title."""
    return np.hstack([captioned(picture, title) for title, picture in titled])
