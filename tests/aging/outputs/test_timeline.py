from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageSequence

import facecore
from facecore.aging.ager import portrait_box
from facecore.geometry.filters import resized
from facecore.marks import ALTERED_NOTE


@pytest.fixture(scope="module")
def face(astronaut):
    return facecore.find_faces(astronaut)[0].replace(age=33)


@pytest.fixture(scope="module")
def life(face):
    return facecore.timeline(face, size=192)


def distance(one, other):
    return np.abs(one.astype(float) - other).mean()


def test_a_life_that_reaches_childhood_is_a_portrait_at_every_age(face, life):
    assert life.is_portrait
    assert list(life.decades()) == [2, *range(10, 91, 10)]
    for age, wanted in ((10, facecore.reage(face, 10)), (70, facecore.reage(face, 70)[portrait_box(face).slices])):
        errors = {at: distance(picture, resized(wanted, picture.shape)) for at, picture in life.decades().items()}
        assert min(errors, key=errors.get) == age and errors[age] < 4


@pytest.mark.parametrize(("own", "first", "is_portrait"), [(18, 18, False), (33, 17, True), (8, 8, False)])
def test_only_a_face_made_younger_than_18_needs_the_portrait(face, own, first, is_portrait):
    steps = []
    made = facecore.timeline(face.replace(age=own), first, first + 1, progress=lambda ages: steps.extend(ages) or ages)
    assert made.is_portrait == is_portrait
    assert steps == [first, first + 1]


def test_no_year_jumps_and_none_is_undone(life):
    years = [life.at(age) for age in range(2, 91)]
    steps = [distance(*pair) for pair in pairwise(years)]
    assert max(steps) < 0.25 * distance(years[0], years[-1])
    from_own_age = [distance(life.at(35), life.at(age)) for age in range(35, 91, 5)]
    assert np.all(np.diff(from_own_age) > 0)


@pytest.mark.parametrize(("name", "most_levels"), [("life.gif", 0), ("life.webp", 1.5)])
def test_an_animation_loops_is_marked_and_keeps_its_background_still(life, tmp_path, name, most_levels):
    life.save_animation(tmp_path / name)
    with Image.open(tmp_path / name) as animation:
        assert animation.info["loop"] == 0
        frames = np.array([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(animation)])
    assert ALTERED_NOTE.encode() in (tmp_path / name).read_bytes()
    wanted = np.array(life.frames())
    still = (wanted == wanted[0]).all(axis=(0, 3))
    assert still.mean() > 0.1 and len(frames) > 88
    assert np.abs(np.diff(frames[:, still].astype(int), axis=0)).mean() <= most_levels
    assert distance(frames[0], wanted[0]) < 5
    assert distance(frames[-1], frames[0]) < 0.25 * distance(frames[88], frames[0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"first": 50, "last": 50}, "below its last"), ({"last": 500}, "last age"), ({"size": 0}, "size")],
)
def test_a_bad_span_is_named(face, arguments, cause):
    with pytest.raises(facecore.FacecoreError, match=cause):
        facecore.timeline(face, **arguments)


def test_a_tilted_head_is_framed_alike_at_every_age_of_a_portrait(example_paths):
    photo = Image.open(next(path for path in example_paths if "child" in path.name)).rotate(20)
    child = facecore.find_faces(np.asarray(photo))[0].replace(age=17)
    made = facecore.timeline(child, 16, 20, size=96, frame="portrait")
    assert made.is_portrait and len({picture.shape for picture in made.pictures}) == 1
