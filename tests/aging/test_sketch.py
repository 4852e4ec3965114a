import cv2
import numpy as np
import pytest

from facecore import FacecoreError, age_study, reage
from facecore.aging.sketch import Sketch, sketch_atlas
from facecore.aging.skin.strokes import centre_lines
from facecore.geometry.filters import blur, grown, log_levels, luminance
from facecore.geometry.warp import Raster

# On the picture's right, in face heights: a place, how long a stroke fits there, and which way creases run.
PLACES = {
    "forehead": (0.14 - 0.46j, 0.11, 0),
    "between the brows": (0.035 - 0.3j, 0.045, 90),
    "eye": (0.335 - 0.15j, 0.035, 20),
    "cheek": (0.24 + 0.02j, 0.08, 50),
    "mouth": (0.215 + 0.25j, 0.07, 90),
}


@pytest.fixture(scope="module")
def face(example_face):
    return example_face("woman").replace(age=25)


def random_stroke(face, place, rng, mirrored=False):
    centre, reach, degrees = PLACES[place]
    steps = np.linspace(-1, 1, 20)
    line = centre + reach * (steps + 0.15j * rng.normal() * steps**2) * np.exp(
        1j * np.radians(degrees + rng.uniform(-30, 30))
    )
    points = face.frame.outward(np.c_[line.real * (-1 if mirrored else 1), line.imag])
    return cv2.polylines(np.zeros(face.photo.shape[:2], np.float32), [np.rint(points).astype(np.int32)], False, 1, 3)


def carried(stroke, face, landmarks, shape):
    """Return a stroke on the face as it lies over a picture in which the face has other landmarks."""
    atlas = sketch_atlas()
    raster = Raster.of(atlas.with_rim(landmarks), atlas.triangles, shape[1::-1])
    return raster.warp(Sketch.drawn_on(stroke, face.landmarks).strokes, atlas.points) * raster.covered


def crease_contrast(study, face, stroke):
    """How much darker the aged skin is along a stroke than beside it."""
    along = carried(stroke, face, study.landmarks, study.picture.shape) > 0.7
    levels = log_levels(luminance(study.picture))
    return (blur(levels, 6) - levels)[along].mean()


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("seed", range(3))
def test_a_crease_appears_along_the_stroke_and_not_along_its_twin(face, place, seed):
    drawn, twin = (random_stroke(face, place, np.random.default_rng(seed), mirrored) for mirrored in (False, True))
    plain, sketched = age_study(face, 40), age_study(face, 40, sketch=drawn)
    rises = [crease_contrast(sketched, face, stroke) - crease_contrast(plain, face, stroke) for stroke in (drawn, twin)]
    assert rises[0] > 0.02
    assert rises[0] > 4 * abs(rises[1])


@pytest.mark.parametrize("brush", [1, -1])
def test_skin_away_from_the_strokes_does_not_change(face, rng, brush):
    stroke = random_stroke(face, "cheek", rng)
    study = age_study(face, 70, sketch=brush * stroke)
    changed = cv2.absdiff(study.picture, reage(face, 70)).max(2) > 1  # the mesh's rim may round otherwise
    near = grown(carried(stroke, face, study.landmarks, changed.shape), 0.07 * face.frame.scale) > 0
    assert changed[near].any()
    assert not changed[~near].any()


def test_a_wide_pen_gives_the_same_crease_as_a_fine_one(face, rng):
    stroke = random_stroke(face, "forehead", rng)
    fine, wide = (crease_contrast(age_study(face, 40, sketch=s), face, stroke) for s in (stroke, grown(stroke, 4)))
    assert 0.6 < wide / fine < 1.5


def test_strokes_drawn_at_one_age_follow_the_face_to_another(face, rng):
    stroke = random_stroke(face, "mouth", rng)
    old = age_study(face, 80)
    sketch = Sketch.drawn_on(carried(stroke, face, old.landmarks, stroke.shape), old.landmarks)
    with_it, without = (crease_contrast(age_study(face, 10, sketch=s), face, stroke) for s in (sketch, None))
    assert with_it > without + 0.02


@pytest.mark.parametrize(("name", "years"), [("woman", 50), ("older-woman", 0)])
def test_the_second_brush_smooths_added_and_real_wrinkles(example_face, name, years):
    face = example_face(name)
    patch = grown(random_stroke(face, "cheek", np.random.default_rng(0)), 0.07 * face.frame.scale)
    levels = [log_levels(luminance(reage(face, face.age + years, sketch=s))) for s in (None, -patch)]
    before, after = ((blur(plane, 1) - blur(plane, 4))[grown(patch, -10) > 0].std() for plane in levels)
    assert after < 0.6 * before


def test_an_empty_sketch_or_one_off_the_head_changes_nothing(face):
    strokes = np.zeros(face.photo.shape[:2])
    strokes[:10] = 1
    np.testing.assert_array_equal(reage(face, 25, sketch=strokes), face.photo)


def test_crossing_strokes_are_both_traced():
    drawn = np.zeros((100, 100), bool)
    drawn[48:53, 10:90] = drawn[10:90, 48:53] = True
    assert sum(map(len, centre_lines(drawn))) > 125


@pytest.mark.parametrize("strokes", [np.full((8, 8), np.nan), np.ones((8, 8, 3)), np.array([["a"]])])
def test_a_sketch_must_be_a_plane_of_numbers(face, strokes):
    with pytest.raises(FacecoreError, match="2-D array"):
        Sketch.drawn_on(strokes, face.landmarks)
