from dataclasses import replace

import numpy as np
import pytest

import facecore
from facecore.aging.outputs.compare import point_error
from facecore.geometry import regions
from facecore.geometry.align import rotation_matrix


def test_point_error_ignores_pose_place_and_size_and_is_in_percent_of_the_eyes_distance(mesh):
    shape = mesh.mean_shape.astype(float)
    assert point_error(shape @ rotation_matrix(25, -10).T * 300 + 50, shape) < 0.1
    eyes = np.linalg.norm(np.subtract(*regions.five_points(shape)[:2, :2]))
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, len(shape))
    moved = shape + 0.05 * eyes * np.c_[np.cos(angles), np.sin(angles), 0 * angles]
    assert point_error(moved, shape) == pytest.approx(5, abs=0.1)


def test_the_method_that_foretells_the_real_shape_scores_nothing(example_face):
    child = example_face("child")
    made = facecore.compare(child, 40, real=replace(child, landmarks=facecore.age_study(child, 40).landmarks))
    assert list(made.pictures) == ["Input", "AGES", "Guided", "Full", "Real"]
    assert made.errors["Full"] < 0.01 and made.errors["Input"] > 1 and made.errors["AGES"] > 0.05
    assert made.captions()[3:] == ["Full, 0.0%", "Real"]


def test_a_portrait_lines_up_with_the_input(astronaut):
    made = facecore.compare(facecore.find_faces(astronaut)[0].replace(age=18), 17.9)
    assert made.errors == {}
    assert np.abs(made.pictures["Full"].astype(int) - made.pictures["Input"]).mean() < 2


@pytest.mark.parametrize(("options", "cause"), [({"real": "later.jpg"}, "real photo"), ({"method": "full"}, "every")])
def test_a_bad_argument_is_named(example_face, options, cause):
    with pytest.raises(facecore.FacecoreError, match=cause):
        facecore.compare(example_face("child"), 40, **options)
