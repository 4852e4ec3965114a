import cv2
import numpy as np
import pytest
from skimage import data

from facecore import FacecoreError, find_face_at, find_faces
from facecore.evaluation.finder import with_mouth_mask
from facecore.face.finder import require_faces
from facecore.geometry import regions
from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.filters import luminance, resized

ASTRONAUT_FIVE = np.array([[204, 101], [247, 104], [224, 127], [202, 140], [244, 143]])  # model-labelled


def five(face):
    return regions.five_points(face.landmarks)[:, :2]


@pytest.fixture(scope="module")
def upright(astronaut):
    (face,) = find_faces(astronaut)
    return face


def test_the_astronauts_features_are_placed(upright):
    assert np.linalg.norm(five(upright) - ASTRONAUT_FIVE, axis=1).max() < 5
    assert upright.landmarks.shape == (468, 3)
    assert upright.landmarks[regions.NOSE_TIP, 2] < upright.landmarks[regions.OVAL, 2].min()
    assert upright.box == pytest.approx((178, 72, 272, 176), abs=10)
    assert upright.sex == "female"
    assert 25 <= upright.age <= 55


@pytest.mark.parametrize("degrees", [90, 180, -90, 25, -45])
def test_a_turned_photo_gives_the_same_points_and_a_clockwise_roll(astronaut, upright, degrees):
    turn = Frame(256 + 256j, np.exp(1j * np.radians(degrees))) @ Frame(-256 - 256j, 1)
    (face,) = find_faces(resample(astronaut, turn.inverse(), (512, 512)))
    assert np.linalg.norm(turn.inward(face.landmarks) - upright.landmarks, axis=1).mean() < 2
    assert (face.roll - upright.roll - degrees + 180) % 360 - 180 == pytest.approx(0, abs=3)


def test_a_grey_photo_gives_the_same_points(astronaut, upright):
    (face,) = find_faces(luminance(astronaut))
    assert np.abs(five(face) - five(upright)).max() < 2


@pytest.mark.parametrize("zoom", [1, 8])
def test_a_face_that_fills_the_frame_is_found(astronaut, upright, zoom):
    view = Frame(176 + 74j, 1 / zoom)
    (face,) = find_faces(resample(astronaut, view, (98 * zoom, 100 * zoom)))
    assert np.abs(view.outward(five(face)) - five(upright)).max() < 3


@pytest.mark.parametrize(
    ("name", "sex", "ages"),
    [
        ("woman", "female", (18, 35)),
        ("man", "male", (20, 42)),
        ("smiling-woman", "female", (18, 35)),
        ("young-man", "male", (18, 36)),
        ("child", None, (4, 13)),
        ("older-woman", "female", (65, 95)),
    ],
)
def test_each_example_is_read_as_what_it_shows(example_face, name, sex, ages):
    face = example_face(name)
    assert sex in (None, face.sex)
    assert ages[0] <= face.age <= ages[1]
    assert max(abs(face.yaw), abs(face.roll)) < 8


@pytest.mark.parametrize("name", ["woman", "man", "child", "older-woman"])
def test_a_face_in_a_mouth_mask_is_found_with_its_eyes_in_place(example_face, rng, name):
    bare = example_face(name)
    outline = bare.landmarks[[*regions.OVAL[8:29], 197], :2]
    for _ in range(3):
        (masked,) = find_faces(with_mouth_mask(bare.photo, outline, rng))
        assert np.abs(five(masked) - five(bare))[:2].max() < 0.05 * bare.frame.scale


def test_a_group_comes_largest_first_down_to_a_twentieth_of_the_photo(example_face):
    canvas, centres = np.full((700, 1200, 3), 128, np.uint8), []
    for name, face_px, left in (("man", 60, 20), ("woman", 220, 200), ("young-man", 110, 800)):
        face = example_face(name)
        zoom = face_px / face.frame.scale
        small = cv2.resize(face.photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        canvas[: len(small), left : left + len(small)] = small
        centres.append(face.frame.origin * zoom + left)
    faces = find_faces(canvas)
    assert [face.frame.origin for face in faces] == pytest.approx([centres[i] for i in (1, 2, 0)], abs=6)
    assert [len(face.neighbours) for face in faces] == [2, 2, 2]


def test_a_lone_face_of_a_twentieth_of_the_photo_is_found(astronaut, upright):
    canvas = np.full((1400, 2100, 3), 90, np.uint8)
    canvas[600:1112, 900:1412] = astronaut
    (face,) = find_faces(canvas)
    assert np.abs(five(face) - [900, 600] - five(upright)).max() < 3


@pytest.mark.parametrize("name", ["cat", "coffee", "rocket", "clock", "coins", "brick", "page", "moon"])
def test_a_faceless_picture_has_no_face(name):
    assert find_faces(getattr(data, name)()) == []


@pytest.mark.parametrize("shape_hw", [(1, 1), (1, 3000), (3000, 2), (13, 13), (300, 300)])
def test_noise_of_any_shape_has_no_face(rng, shape_hw):
    noise = rng.integers(0, 256, (*shape_hw, 3), np.uint8)
    with pytest.raises(FacecoreError, match="No human face"):
        require_faces(noise)
    with pytest.raises(FacecoreError, match="No face could be made out"):
        find_face_at(noise, (shape_hw[1], shape_hw[0]))


def test_a_click_picks_that_face_of_a_group(example_paths):
    faces = find_faces(example_paths[-1])
    assert len(faces) == 2
    for face in faces:
        clicked = find_face_at(face.photo, face.landmarks[regions.CHEEKS[0][0], :2])
        assert np.abs(five(clicked) - five(face)).max() < 0.02 * face.frame.scale
        assert len(clicked.neighbours) == 1


def test_a_click_finds_a_face_too_small_for_the_search(astronaut):
    canvas = np.full((2000, 4000, 3), 90, np.uint8)
    canvas[1000:1154, 1000:1154] = resized(astronaut, (154, 154))
    assert find_faces(canvas) == []
    expected = ASTRONAUT_FIVE * 0.3 + 1000
    assert np.abs(five(find_face_at(canvas, expected[2])) - expected).max() < 3


@pytest.mark.parametrize("xy", [(-1, 5), (5, 513), (np.nan, 5), ("5", 5), (5,), (1, 2, 3), None])
def test_a_click_that_is_no_point_of_the_photo_is_refused(astronaut, xy):
    with pytest.raises(FacecoreError, match="point"):
        find_face_at(astronaut, xy)


def test_everyone_in_a_class_photo_is_found(astronaut, example_face):
    faces = [find_faces(astronaut)[0], *map(example_face, ("woman", "man", "child"))]
    tiles = [Window(2, 100).crop(face.photo, face.frame) for face in faces] * 12
    crowd = np.vstack([np.hstack(tiles[row : row + 8]) for row in range(6)])
    assert len(find_faces(crowd)) == 48
