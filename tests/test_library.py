"""The package as a programmer meets it: at a prompt, and in a notebook."""

import numpy as np
import pytest

import facecore
from facecore import load_photo


@pytest.fixture(scope="module")
def face(astronaut):
    return facecore.find_faces(astronaut)[0]


def test_dir_lists_the_public_names_alone_and_each_exists():
    found = {name: getattr(facecore, name) for name in dir(facecore)}
    assert {"reage", "Gallery", "load_photo", "save_photo"} <= set(found)
    assert [name for name, value in found.items() if not callable(value)] == ["__version__"]


def test_a_notebook_shows_a_face_upright(astronaut):
    sideways = facecore.find_faces(np.rot90(astronaut))[0]
    [shown] = facecore.find_faces(sideways._repr_jpeg_())
    assert abs(shown.roll) < 3


@pytest.mark.parametrize("age", [8, 70])
def test_a_notebook_shows_a_study_before_and_after(face, age):
    study = facecore.age_study(face, age)
    shown = load_photo(study._repr_jpeg_())
    top = slice(len(shown) // 2)  # above the captions
    assert np.abs(shown[top] - np.hstack([study.before, study.picture])[top].astype(int)).mean() < 3
    np.testing.assert_array_less(
        *(np.abs(np.hsplit(shown, 2)[1] - p.astype(int)).mean() for p in (study.picture, study.before))
    )


@pytest.mark.parametrize(
    "make", [lambda face: facecore.timeline(face, 60, 65), lambda face: facecore.compare(face, 60)]
)
def test_a_notebook_shows_a_timeline_and_a_comparison_as_their_strips(face, make):
    made = make(face)
    assert np.abs(load_photo(made._repr_jpeg_()) - made.strip().astype(int)).mean() < 3
