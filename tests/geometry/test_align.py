import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, Window, fit_rotation, resample, rotation_matrix
from facecore.geometry.warp import pixel_places


def test_a_frame_turns_clockwise_zooms_and_shifts_and_depth_only_scales():
    frame = Frame(10 + 20j, 2j)
    np.testing.assert_allclose(frame.outward(np.array([[1.0, 0, 3]])), [[10, 22, 6]])
    np.testing.assert_allclose(frame.inward(np.array([[10.0, 22, 6]])), [[1, 0, 3]])
    np.testing.assert_allclose(frame.matrix @ [1, 0, 1], [10, 22])


def test_composed_frames_apply_the_right_one_first(rng):
    outer, inner, points = Frame(3 - 1j, 1 + 2j), Frame(5j, 0.5 - 1j), rng.normal(size=(5, 2))
    np.testing.assert_allclose((outer @ inner).outward(points), outer.outward(inner.outward(points)))


def test_fit_recovers_a_frame(rng):
    points = rng.normal(3, 1, (6, 2))
    fitted = Frame.fit(points, Frame(3 - 1j, 1 + 2j).outward(points))
    assert (fitted.origin, fitted.axis) == pytest.approx((3 - 1j, 1 + 2j))


def test_a_window_is_centred_below_the_face_by_its_drop():
    pixel_edges = np.array([[-0.5, -0.5], [99.5, 99.5]])
    np.testing.assert_allclose(Window(2, 100, drop=0.3).frame.outward(pixel_edges), [[-1, -0.7], [1, 1.3]])


@pytest.mark.parametrize("axis", [0.4, 1, 1.4j, 2, 3.3 + 2j, -7])
def test_resampling_reads_the_place_that_the_frame_names(axis):
    frame = Frame(200.3 + 180.6j, axis)
    seen = resample(pixel_places((400, 400)), frame, (20, 12))
    np.testing.assert_allclose(seen, frame.outward(pixel_places((12, 20))), atol=0.15)


def test_resampling_averages_stripes_too_fine_to_show():
    stripes = np.tile(np.float32([0, 255]), (200, 100))
    np.testing.assert_allclose(resample(stripes, Frame(20 + 20j, 4), (30, 30)), 127.5, atol=1)


def test_a_view_beside_the_picture_is_the_border():
    assert not Window(1, 8).crop(np.full((50, 50), 9, np.uint8), Frame(-900, 100)).any()


def test_fit_rotation_recovers_a_turn_and_never_mirrors(rng):
    model, turn = rng.normal(size=(20, 3)), Rotation.from_rotvec([0.3, -1, 0.5]).as_matrix()
    rotation, scale = fit_rotation(model, 3 * model @ turn.T + 7)
    np.testing.assert_allclose(rotation * scale, 3 * turn, atol=1e-9)
    assert np.linalg.det(fit_rotation(model, model * [-1, 1, 1])[0]) == pytest.approx(1)


def test_positive_yaw_is_nose_right_and_positive_pitch_is_nose_up(mesh):
    nose = mesh.mean_shape[regions.NOSE_TIP]
    assert (rotation_matrix(30, 0) @ nose)[0] > nose[0] + 0.05
    assert (rotation_matrix(0, 30) @ nose)[1] < nose[1] - 0.05


@pytest.mark.parametrize(
    ("yaw", "pitch", "roll"), [(0, 0, 0), (35, 0, 0), (0, -25, 0), (0, 0, 40), (-80, 0, -170), (15, 10, 90)]
)
def test_placement_reads_back_the_angles_and_the_size(mesh, yaw, pitch, roll):
    frame = Frame(300 + 200j, 150 * np.exp(1j * np.radians(roll)))
    placement = Placement.of(frame.outward(mesh.mean_shape @ rotation_matrix(yaw, pitch).T), mesh.mean_shape)
    assert (placement.yaw, placement.pitch, placement.roll) == pytest.approx((yaw, pitch, roll), abs=0.5)
    assert placement.frame.scale == pytest.approx(150, abs=0.01)
