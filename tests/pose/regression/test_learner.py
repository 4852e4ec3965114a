"""The paper's vectors, regression and picture."""

import numpy as np
import pytest

import facecore
from facecore.bundle import default_bundle
from facecore.geometry import regions
from facecore.geometry.align import Frame, rotation_matrix
from facecore.pose.regression.learner import Learner, mirrored, predicted_shape
from facecore.pose.regression.synthesis import filled
from facecore.pose.regression.vectors import FEATURES, shape_of, vectors_of, without_roll
from facecore.pose.views import view


@pytest.fixture
def level(mesh):
    return without_roll(mesh.mean_shape, 1)


def test_roll_size_and_place_are_removed(mesh, level):
    frame = Frame(40 + 70j, 200 * np.exp(0.4j))
    np.testing.assert_allclose(without_roll(frame.outward(mesh.mean_shape), 200), level, atol=1e-6)


def test_the_normalised_frame_has_the_eye_corners_one_unit_apart_and_one_above_the_nose(level):
    vectors = vectors_of(level)
    corners = vectors.points.reshape(-1, 2)[regions.OUTER_EYE_CORNERS]
    np.testing.assert_allclose(corners, [[-0.5, -1], [0.5, -1]], atol=1e-5)
    np.testing.assert_allclose(shape_of(vectors), level, atol=1e-6)


def test_a_centroid_moves_its_feature_and_nothing_else(level):
    vectors = vectors_of(level)
    moved = shape_of(vectors._replace(centroids=vectors.centroids + 0.1 * np.eye(12)[10]))
    assert set(np.flatnonzero(np.abs(moved - level).max(1) > 1e-4)) == set(FEATURES[5])


def test_the_learner_finds_what_a_mean_displacement_cannot(mesh, rng):
    """Wide faces move their outlines further when they turn."""
    heads = [mesh.mean_shape * [width, 1, width] for width in rng.uniform(0.8, 1.2, 40)]
    frontal, turned = (np.array([without_roll(h @ rotation_matrix(yaw, 0).T, 1) for h in heads]) for yaw in (0, 30))
    learner = Learner.fit(frontal[:30], turned[:30])
    learnt = np.abs([learner.predict(shape) for shape in frontal[30:]] - turned[30:]).mean()
    assert learnt < 0.3 * np.abs(frontal[30:] + (turned - frontal)[:30].mean(0) - turned[30:]).mean()


def test_shapes_between_trained_angles_are_interpolated_and_left_mirrors_right(mesh, level):
    at = {yaw: predicted_shape(level, yaw, default_bundle()) for yaw in (0, 15, 22.5, 30, -30)}
    np.testing.assert_allclose(at[0], level)
    np.testing.assert_allclose(at[22.5], (at[15] + at[30]) / 2, atol=1e-6)
    np.testing.assert_allclose(at[-30], mirrored(at[30], mesh), atol=1e-4)
    assert at[30][234, 0] < level[234, 0] - 0.1  # more of the left cheek shows


def test_holes_take_their_nearest_pixel_and_the_outside_takes_the_background():
    picture, valid = np.zeros((12, 12, 3), np.uint8), np.zeros((12, 12), bool)
    picture[:, 2], picture[:, 9], valid[2:10, [2, 9]] = 10, 200, True
    result = filled(picture, valid, np.array([[2, 2], [9, 2], [9, 9], [2, 9]]), np.array([77, 77, 77]))
    assert result[5, :, 0].tolist() == [77, 77, 10, 10, 10, 10, 200, 200, 200, 200, 77, 77]


def test_the_papers_picture_is_the_turned_face_on_its_own_mean_colour(example_face):
    face = example_face("woman")
    front, turned = (view(face, yaw, method="paper") for yaw in (0, 30))
    inside = regions.region_mask(front.landmarks, [regions.OVAL], front.picture.shape) > 0.5
    np.testing.assert_allclose(turned.picture[0, 0], front.picture[inside].mean(0), atol=2)
    assert facecore.find_faces(turned.picture)[0].yaw == pytest.approx(30, abs=8)


def test_the_papers_views_keep_turning_past_the_teachers_reach(example_face):
    noses = [view(example_face("man"), yaw, method="paper").landmarks[[1, 33], 0] for yaw in (55, 67.5)]
    assert noses[1][1] > noses[0][1] + 5
