"""The whole head, judged by finding the face again in the result."""

import dataclasses
from itertools import pairwise

import cv2
import numpy as np
import pytest

from facecore import FacecoreError, find_faces, turn
from facecore.bundle import default_bundle
from facecore.face.masks import Masks
from facecore.face.parsing import Parsing
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.mesh import signed_areas
from facecore.pose.render.shell import layout_of
from facecore.pose.views import bust_of, six_views, view


@pytest.fixture(scope="module")
def face(example_face):
    return example_face("young-man")


def difference(first, second):
    return cv2.absdiff(first, second).mean()


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (-22.5, 0), (30, 0), (-45, 0), (0, 20), (15, -20)])
def test_the_face_is_found_at_the_angles_and_landmarks_asked_for(face, yaw, pitch):
    turned = view(face, yaw, pitch)
    [found] = find_faces(turned.picture)
    assert (found.yaw, found.pitch) == pytest.approx((yaw, pitch), abs=8)
    apart = regions.five_points(found.landmarks - turned.landmarks)[:, :2]
    assert np.abs(apart).max() < 0.04 * found.frame.scale


@pytest.mark.parametrize("yaw", [0, 40])
def test_a_photos_own_angles_give_the_photo(face, yaw):
    found = find_faces(turn(face, yaw))[0]
    assert difference(turn(found, found.yaw, found.pitch), bust_of(found).portrait.rgb) < 1


def test_a_face_cut_by_the_frame_does_not_tint_the_grey_backdrop(face):
    left, _, right, _ = face.box
    [cut] = find_faces(face.photo[:, : int(right - 0.15 * (right - left))])
    red, _, blue = turn(cut, 20, size=200)[80:140, 180:].mean((0, 1))
    assert red - blue < 10


def test_a_turned_photo_comes_back_to_the_front(face):
    back = view(find_faces(turn(face, 40))[0])
    found, original = find_faces(back.picture)[0], find_faces(turn(face))[0]
    assert np.abs(regions.five_points(found.landmarks - back.landmarks)[:, :2]).max() < 0.04 * found.frame.scale
    assert abs(found.yaw) < 5
    crops = [inner_face(f) for f in (original, found)]
    assert np.corrcoef(crops[0].ravel(), crops[1].ravel())[0, 1] > 0.8


def inner_face(face):
    return cv2.warpAffine(face.photo, (face.frame @ Frame(-0.3 - 0.35j, 0.01)).inverse().matrix, (60, 75))[..., 1]


def test_a_sweep_has_no_jump_and_keeps_the_heads_size_and_the_background(face):
    views = [view(face, yaw, size=256) for yaw in np.arange(-67.5, 68, 2.5)]
    steps = [difference(a.picture, b.picture) for a, b in pairwise(views)]
    assert max(steps) < 2 * np.median(steps)
    heights = [np.ptp(v.landmarks[:, 1]) for v in views]
    assert np.ptp(heights) < 0.03 * np.mean(heights)
    assert all(np.array_equal(v.picture[:, :12], views[0].picture[:, :12]) for v in views)


def test_the_side_that_comes_into_view_has_an_ear_with_hair_behind_it(face):
    turned = view(face, 50)
    found = find_faces(turned.picture)[0]
    masks = Masks.of(Parsing.of(found, default_bundle()), turned.picture, found.frame.scale)
    x, y = turned.landmarks[234, :2].astype(int)
    assert (masks.face_skin + masks.body_skin)[y, x - 28] > 0.6
    assert masks.hair[y - 45, x - 60] > 0.6


def test_the_flat_layout_has_no_fold_or_gap(mesh):
    layout = layout_of(mesh, 640)
    outline = cv2.contourArea(layout.points[-len(regions.OVAL) :].astype(np.float32))
    assert np.abs(signed_areas(layout.points, layout.triangles)).sum() == pytest.approx(outline, rel=1e-3)


def test_a_rolled_photo_gives_an_upright_head(face):
    assert abs(find_faces(turn(find_faces(np.rot90(face.photo))[0], 20))[0].roll) < 4


def test_a_tight_grey_crop_stays_grey(face):
    left, top, right, bottom = map(int, face.box)
    grey = cv2.cvtColor(face.photo[top + 10 : bottom, left:right], cv2.COLOR_RGB2GRAY)
    assert np.ptp(turn(find_faces(grey)[0], 45), axis=2).max() <= 3


def test_a_grey_photo_gets_a_grey_ear(face):
    assert np.ptp(turn(find_faces(cv2.cvtColor(face.photo, cv2.COLOR_RGB2GRAY))[0], 45), axis=2).max() <= 3


def test_six_views_are_the_papers_angles_at_the_size_asked(face):
    views = six_views(face, size=160)
    assert list(views) == [-67.5, -45, -22.5, 22.5, 45, 67.5]
    assert {(v.picture.shape, v.picture.dtype.name) for v in views.values()} == {((160, 160, 3), "uint8")}


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"yaw": 68}, "yaw must be a number from -67.5 to 67.5"),
        ({}, {"yaw": float("nan")}, "yaw must be"),
        ({}, {"pitch": "up"}, "pitch must be a number from -25 to 25"),
        ({}, {"size": 10}, "size must be"),
        ({}, {"method": "gan"}, "'head' or 'paper'"),
        ({}, {"method": "paper", "pitch": 5}, "only sideways"),
        ({"yaw": -70}, {}, "turned too far, by about 70°"),
        ({"yaw": 35}, {"method": "paper"}, "from the front"),
        ({"pitch": -50}, {}, "too far down"),
    ],
)
def test_what_cannot_be_done_is_explained(face, changes, options, message):
    with pytest.raises(FacecoreError, match=message):
        turn(dataclasses.replace(face, **changes), **options)
