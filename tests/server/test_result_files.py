from urllib.request import urlopen

import numpy as np
import pytest
from PIL import ExifTags, Image

from facecore.marks import ALTERED_NOTE
from facecore.server.result_files import SCREEN_PX, close_up, data_url, fit_screen


@pytest.mark.parametrize(
    ("shape", "fitted"),
    [((10, 20), (10, 20)), ((4000, 3000), (SCREEN_PX, SCREEN_PX * 3 // 4)), ((1, 30_000), (1, SCREEN_PX))],
)
def test_pictures_shrink_to_the_screen_and_never_grow(shape, fitted):
    assert fit_screen(np.zeros((*shape, 3), np.uint8)).shape[:2] == fitted


def test_a_picture_inside_markup_is_marked_as_altered():
    with urlopen(data_url(np.zeros((8, 8, 3), np.uint8))) as file:
        assert Image.open(file).getexif()[ExifTags.Base.ImageDescription] == ALTERED_NOTE


@pytest.mark.parametrize(
    ("box", "rows", "columns"),
    [
        ((1000, 500, 2000, 1500), (0, 3000), (0, 4000)),
        ((950, 1950, 1050, 2050), (1800, 2200), (800, 1200)),
        ((-20, 2920, 80, 3020), (2600, 3000), (0, 400)),
    ],
    ids=["portrait", "small face", "cut by the corner"],
)
def test_a_close_up_holds_the_face_and_stays_inside_the_photo(box, rows, columns):
    assert close_up((3000, 4000, 3), box).slices == (slice(*rows), slice(*columns))
