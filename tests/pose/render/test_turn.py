"""The whole head, judged by finding the face again in the result."""

import dataclasses
import warnings
from itertools import pairwise

import cv2
import numpy as np
import pytest

from facecore import FacecoreError, find_faces, turn
from facecore.bundle import default_bundle
from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.pose.cautions import RoughViewWarning
from facecore.pose.render import scene
from facecore.pose.views import six_views, view


@pytest.fixture(scope="module")
def face(example_face):
    return example_face("young-man")


@pytest.fixture(scope="module")
def from_the_side(face):
    return find_faces(view(face, 50).picture)[0]


def difference(first, second):
    return cv2.absdiff(first, second).mean()


def in_photo(face, yaw, **options):
    return view(face, yaw, face.pitch, frame="photo", **options).picture


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (-22.5, 0), (30, 0), (-45, 0), (0, 20), (15, -20)])
def test_the_face_is_found_at_the_angles_and_landmarks_asked_for(face, yaw, pitch):
    turned = view(face, yaw, pitch)
    [found] = find_faces(turned.picture)
    assert (found.yaw, found.pitch) == pytest.approx((yaw, pitch), abs=8)
    apart = regions.five_points(found.landmarks - turned.landmarks)[:, :2]
    assert np.abs(apart).max() < 0.04 * found.frame.scale


def test_a_photos_own_angles_give_the_photo(face, from_the_side, pair):
    for each in face, from_the_side, *find_faces(pair):
        np.testing.assert_array_equal(turn(each, each.yaw, each.pitch, frame="photo"), each.photo)


def test_in_the_photo_one_head_turns_and_keeps_its_roll(pair):
    tilted = cv2.warpAffine(pair, cv2.getRotationMatrix2D((225, 130), 20, 1), pair.shape[1::-1])
    face = min(find_faces(tilted), key=lambda found: found.box[0])
    turned = in_photo(face, face.yaw + 20)
    found = min(find_faces(turned), key=lambda found: found.box[0])
    assert (found.yaw, found.roll) == pytest.approx((face.yaw + 20, face.roll), abs=5)
    changed = face.frame.inward(np.argwhere((turned != tilted).any(2))[:, ::-1])
    assert np.abs(changed).max() < 1.4 and changed[:, 1].max() < 1.05  # in face heights; the shoulders are lower


@pytest.mark.parametrize(("axis", "yaw", "pitch"), [(0, 30, 9), (1, 30, 9), (0, 0, 25)])
def test_lines_behind_the_head_stay_where_they_are(face, axis, yaw, pitch):
    places = np.indices(face.photo.shape[:2])
    levels = np.where(places[axis] // 24 % 2, 90, 230)
    stripes = np.dstack([0 * levels, levels, levels]).astype(np.uint8)
    backdrop = (np.ptp(face.photo, axis=2) < 14) & (face.photo.min(2) > 170)
    backdrop &= places[0] < face.box[3]  # not the shirt
    [striped] = find_faces(np.where(backdrop[..., None], stripes, face.photo))
    turned = view(striped, yaw, pitch, frame="photo").picture
    apart = cv2.distanceTransform(backdrop.view(np.uint8), cv2.DIST_L2, 3) / face.frame.scale
    beside = (apart > 0.12) & (apart < 0.3)
    assert np.mean(cv2.absdiff(turned, stripes)[beside].max(1) > 100) < 0.01


def test_a_close_neighbours_face_keeps_its_pixels(face):
    left, _, right, _ = map(int, face.box)
    margin = (right - left) // 8
    two = np.hstack([face.photo[:, : right + margin], face.photo[:, left - margin :]])
    turning, beside = sorted(find_faces(two), key=lambda found: found.box[0])
    features = Box.around(beside.landmarks[[*regions.OUTER_EYE_CORNERS, *regions.MOUTH_CORNERS]], 0, two.shape).slices
    for yaw in (-35, 35):
        np.testing.assert_array_equal(in_photo(turning, yaw)[features], two[features])


def test_the_ear_that_comes_round_keeps_its_size_and_the_other_goes(face):
    def ear_areas(found):
        parsing = Parsing.of(found, default_bundle())
        ears = parsing.seen_through(Frame(0, 1), found.photo.shape[:2], Part.EARS) > 0.5
        return np.array([half.sum() for half in np.hsplit(ears, [round(face.frame.origin.real)])])

    near, far = ear_areas(find_faces(in_photo(face, 35))[0]) / ear_areas(face)
    assert 0.8 < near < 1.6 and far < 0.6


def test_what_is_held_before_the_face_stays_and_is_mentioned(face):
    ends = face.frame.outward(np.array([[0.12, 0.25], [0.7, 1.3]])).astype(int)
    held = cv2.line(face.photo.copy(), *ends, (40, 90, 200), round(0.2 * face.frame.scale))
    [holding] = find_faces(held)
    for yaw in (-25, 25):
        turned = view(holding, yaw, frame="photo")
        before, after = (picture[..., 2].astype(int) - picture[..., 0] > 100 for picture in (held, turned.picture))
        assert (before & after).sum() > 0.9 * (before | after).sum()
        assert "covers part" in turned.caution
    np.testing.assert_array_equal(in_photo(holding, holding.yaw), held)


def test_a_finger_on_the_lips_stays_in_one_piece(face):
    ends = face.frame.outward(np.array([[0, 0.22], [0.35, 1.1]])).astype(int)
    skin = face.photo[tuple(face.landmarks[regions.CHEEKS[0], 1::-1].mean(0).astype(int))]
    fingered = cv2.line(face.photo.copy(), *ends, (skin + 25).tolist(), round(0.12 * face.frame.scale))
    [found] = find_faces(fingered)
    for yaw in (-25, 25):
        before, after = (cv2.inRange(each, skin + 24, skin + 26) for each in (fingered, in_photo(found, yaw)))
        areas = [cv2.connectedComponentsWithStats(each)[2][1:, cv2.CC_STAT_AREA].max() for each in (before, after)]
        assert areas[1] == pytest.approx(areas[0], rel=0.25)


def test_a_large_head_keeps_detail_that_the_working_copy_lacks(face, rng, monkeypatch):
    noise = rng.integers(-12, 13, face.photo.shape[:2])[..., None]
    grainy = dataclasses.replace(face, photo=(face.photo + noise).clip(0, 255).astype(np.uint8))
    direct = in_photo(grainy, 15)
    monkeypatch.setattr(scene, "MOST_FACE_PX", face.frame.scale / 3)
    enlarged = in_photo(dataclasses.replace(grainy), 15)
    cheek = Box.around(view(face, 15, frame="photo").landmarks[regions.CHEEKS[0]], 0, direct.shape).slices
    fine = [cv2.Laplacian(picture[cheek], cv2.CV_32F).std() for picture in (direct, enlarged)]
    assert fine[1] == pytest.approx(fine[0], rel=0.25)
    assert difference(*(cv2.blur(picture, (7, 7)) for picture in (direct, enlarged))) < 1


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_portrait_lies_inside_a_tight_photo_and_is_upright(face, quarter_turns):
    tight = face.photo[Box.around(face.landmarks, 0.25 * face.frame.scale, face.photo.shape).slices]
    [found] = find_faces(np.rot90(tight, quarter_turns))
    [shown] = find_faces(portrait := turn(found, found.yaw, found.pitch, size=256))
    assert portrait.shape == (256, 256, 3) and abs(shown.roll) < 4
    corners = (found.frame @ shown.frame.inverse()).outward(255 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))
    slack = 0.04 * found.frame.scale
    assert corners.min() > -slack and np.all(corners < np.add(found.photo.shape[1::-1], slack))


@pytest.mark.parametrize("yaw", [25, 50])
def test_a_turned_photo_comes_back_to_the_front(face, yaw):
    back = view(find_faces(view(face, yaw).picture)[0])
    found, original = find_faces(back.picture)[0], find_faces(turn(face))[0]
    assert np.abs(regions.five_points(found.landmarks - back.landmarks)[:, :2]).max() < 0.04 * found.frame.scale
    assert abs(found.yaw) < 8
    crops = [inner_face(f) for f in (original, found)]
    assert np.corrcoef(crops[0].ravel(), crops[1].ravel())[0, 1] > 0.7


@pytest.mark.parametrize("yaw", [25, -25])
def test_at_the_front_the_far_eye_is_no_wider_than_the_near_one(face, yaw):
    turned = find_faces(view(face, yaw).picture)[0]
    painted = turned.photo.copy()
    for eye in regions.EYES:
        cv2.fillPoly(painted, [turned.landmarks[eye, :2].round().astype(np.int32)], (0, 255, 0))
    front = in_photo(dataclasses.replace(turned, photo=painted), 0)
    stats = cv2.connectedComponentsWithStats(cv2.inRange(front, (0, 180, 0), (90, 255, 90)))[2][1:]
    near, far = stats[np.argsort(yaw * stats[:, cv2.CC_STAT_LEFT]), cv2.CC_STAT_WIDTH]
    assert 0.88 < far / near <= 1


def inner_face(face):
    return cv2.warpAffine(face.photo, (face.frame @ Frame(-0.3 - 0.35j, 0.01)).inverse().matrix, (60, 75))[..., 1]


def test_a_mole_is_not_mirrored(face):
    turned = find_faces(view(face, 28).picture)[0]
    cheek = turned.landmarks[regions.CHEEKS[0], :2].mean(0).astype(int)
    front = turn(dataclasses.replace(turned, photo=cv2.circle(turned.photo.copy(), cheek, 5, (0, 0, 255), -1)))
    assert cv2.connectedComponents((front[..., 2].astype(int) - front[..., 0] > 30).view(np.uint8))[0] == 2


def test_far_past_the_front_a_turned_photo_shows_its_good_side_mirrored(face):
    crossed = find_faces(view(find_faces(view(face, 25).picture)[0], -35).picture)[0]
    direct = find_faces(view(face, -35).picture)[0]
    assert crossed.yaw == pytest.approx(direct.yaw, abs=6)
    assert np.corrcoef(inner_face(crossed).ravel(), inner_face(direct).ravel())[0, 1] > 0.75


def test_a_sweep_has_no_jump(face, from_the_side):
    for each in face, from_the_side:
        pictures = [in_photo(each, yaw, size=200) for yaw in np.arange(-20, 60, 2.5)]
        steps = [difference(*pair) for pair in pairwise(pictures)]
        assert max(steps) < 2 * np.median(steps)


def test_a_tight_grey_crop_stays_grey(face):
    left, top, right, bottom = map(int, face.box)
    grey = cv2.cvtColor(face.photo[top + 10 : bottom, left:right], cv2.COLOR_RGB2GRAY)
    assert np.ptp(view(find_faces(grey)[0], 45).picture, axis=2).max() <= 3


def test_six_views_are_the_papers_angles_at_the_size_asked(face):
    views = six_views(face, size=160)
    assert list(views) == [-67.5, -45, -22.5, 22.5, 45, 67.5]
    assert {(v.picture.shape, v.picture.dtype.name) for v in views.values()} == {((160, 160, 3), "uint8")}


def test_a_view_that_cannot_be_good_comes_with_a_warning(face, from_the_side):
    with warnings.catch_warnings(action="error"):
        turn(face, 30, 15, size=128)
        turn(from_the_side, 60, size=128)
    with pytest.warns(RoughViewWarning, match="Stay within 40°"):
        turn(face, -55, size=128)
    with pytest.warns(RoughViewWarning, match="mirror image"):
        turn(from_the_side, size=128)
    with pytest.warns(RoughViewWarning, match="edge cuts"):
        turn(dataclasses.replace(face, photo=face.photo[:, : int(face.landmarks[263, 0])]), -20, size=128)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"yaw": 68}, "yaw must be a number from -67.5 to 67.5"),
        ({}, {"yaw": float("nan")}, "yaw must be"),
        ({}, {"pitch": "up"}, "pitch must be a number from -25 to 25"),
        ({}, {"size": 10}, "size must be"),
        ({}, {"method": "gan"}, "'head' or 'paper'"),
        ({}, {"frame": "oval"}, "'portrait' or 'photo'"),
        ({}, {"method": "paper", "pitch": 5}, "only sideways"),
        ({}, {"method": "paper", "frame": "photo"}, "only a portrait"),
        ({"yaw": -70}, {}, "about 70°, of 64° at most"),
        ({"yaw": 35}, {"method": "paper"}, "from the front"),
        ({"pitch": -50}, {}, "too far down"),
    ],
)
def test_what_cannot_be_done_is_explained(face, changes, options, message):
    with pytest.raises(FacecoreError, match=message):
        turn(dataclasses.replace(face, **changes), **options)
