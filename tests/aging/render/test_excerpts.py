import cv2
import numpy as np
import pytest

import facecore
from facecore.geometry.box import Box


@pytest.fixture(scope="module")
def study(example_face):
    photo = cv2.resize(example_face("man").photo, (1537, 1535), interpolation=cv2.INTER_CUBIC)
    return facecore.age_study(facecore.find_faces(np.pad(photo, ((0, 0), (500, 0), (0, 0)), "edge"))[0], 80)


def boxes(count):
    """Anywhere in the photo: round the head, across its edge, or beside it."""
    corners = np.random.default_rng(0).integers(0, (1700, 1200), (count, 2)).tolist()
    return [Box(0, 0, 2037, 1535), *(Box(x, y, x + 333, y + 301) for x, y in corners), Box(0, 0, 40, 40)]


@pytest.mark.parametrize("box", boxes(8))
def test_an_excerpt_at_full_size_is_that_part_of_the_picture(study, box):
    np.testing.assert_array_equal(study.aged(study.excerpt(box, box.longer_side)), study.picture[box.slices])


@pytest.mark.parametrize("longer_px", [400, 1200])
def test_a_reduced_excerpt_looks_like_the_reduced_picture(study, longer_px):
    excerpt = study.excerpt(study.box, longer_px)
    wanted = cv2.resize(study.picture, excerpt.pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(study.aged(excerpt), wanted).mean() < 0.15 * cv2.absdiff(excerpt.pixels, wanted).mean()


def test_no_excerpt_of_a_portrait_shows_the_body(example_face):
    face = example_face("woman")
    child = facecore.age_study(face, 8)
    whole = Box.whole(face.photo.shape)
    assert child.box != whole
    assert child.excerpt(whole, 300).box == child.box
