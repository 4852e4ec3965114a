import cv2
import numpy as np
import pytest

import facecore
from facecore import FacecoreError, age_study, reage
from facecore.aging.options import METHODS
from facecore.aging.predict.age_groups import FIRST_AGES
from facecore.geometry import regions
from facecore.geometry.align import Window
from facecore.geometry.filters import blur, grown, log_levels, luminance


@pytest.fixture(scope="module")
def woman(example_face):
    return example_face("woman").replace(age=25)


@pytest.fixture(scope="module")
def man(example_face):
    return example_face("man").replace(age=30)


def apart(first, second):
    return np.abs(first.astype(int) - second).mean()


def inside(landmarks, outlines, picture, grow_px=0):
    return grown(regions.region_mask(landmarks, outlines, picture.shape), grow_px) > 0.9


def apparent_age(picture):
    return facecore.find_faces(picture)[0].age


def forehead_relief(picture, face):
    strip = Window(0.16, 48, drop=-0.44).crop(luminance(picture), face.frame).astype(np.float32)
    return np.std(strip - blur(strip, 4)) / strip.mean()


@pytest.mark.parametrize("method", METHODS)
def test_the_faces_own_age_returns_the_photo(woman, method):
    picture = reage(woman, 25, method=method)
    np.testing.assert_array_equal(picture, woman.photo)
    assert not np.shares_memory(picture, woman.photo)


@pytest.mark.parametrize("method", METHODS)
def test_a_moment_older_is_almost_the_photo(woman, method):
    assert apart(reage(woman, 25.01, method=method), woman.photo) < 0.02


def test_the_three_methods_differ(woman):
    full, guided, ages = (reage(woman, 70, method=method) for method in METHODS)
    assert min(apart(full, guided), apart(guided, ages), apart(guided, woman.photo)) > 0.3


@pytest.mark.parametrize("name", ["woman", "man", "child"])
def test_apparent_age_follows_the_target(example_face, name):
    ages = [apparent_age(reage(example_face(name), target)) for target in (4, 30, 55, 80)]
    assert ages[0] < 13 < ages[1] < ages[2] < ages[3]
    assert ages[3] > 60


@pytest.mark.parametrize("border", [age for age in FIRST_AGES if age > 18])
@pytest.mark.parametrize(("method", "most"), [("guided", 0.25), ("full", 0.4)])  # rounded networks change at any step
def test_no_jump_at_a_group_border(woman, border, method, most):
    below, above, later = (reage(woman, border + step, method=method) for step in (-0.02, 0.02, 2))
    assert apart(below, above) < most * apart(above, later)


def test_nothing_changes_away_from_the_head_and_neck(astronaut):
    face = facecore.find_faces(astronaut)[0]
    x, y = face.frame.inward(np.argwhere((reage(face, 85) != astronaut).any(axis=2))[:, ::-1]).T
    assert len(x) > face.frame.scale**2 / 2
    assert np.abs(x).max() < 1
    assert -1.35 < y.min() < y.max() < 1.2


def test_a_neighbour_is_left_alone(example_paths):
    first, second = facecore.find_faces(next(path for path in example_paths if "two-people" in path.name))
    around = np.dstack([Window(1.3, 128, drop=-0.15).crop(p, second.frame) for p in (reage(first, 80), first.photo)])
    np.testing.assert_array_equal(around[..., :3], around[..., 3:])


def test_a_large_photo_keeps_its_size_and_its_finest_detail(woman, rng):
    large = cv2.resize(woman.photo, None, fx=3, fy=3)
    large = np.clip(large + blur(rng.normal(0, 14, large.shape[:2]), 0.8)[..., None], 0, 255).astype(np.uint8)
    face = facecore.find_faces(large)[0].replace(age=25)
    study = age_study(face, 60)
    grain = [
        cv2.Laplacian(luminance(picture), cv2.CV_32F)[inside(points, regions.CHEEKS, large)].std()
        for picture, points in ((large, face.landmarks), (study.picture, study.landmarks))
    ]
    assert study.picture.shape == large.shape
    assert 0.8 < grain[1] / grain[0] < 1.5


@pytest.mark.parametrize(
    ("start", "target", "portrait"), [(25, 17.9, True), (18, 18, False), (40, 25, False), (8, 12, False), (8, 4, True)]
)
def test_a_face_made_a_minor_is_a_portrait(astronaut, start, target, portrait):
    face = facecore.find_faces(astronaut)[0].replace(age=start)
    study = age_study(face, target)
    assert study.is_portrait == portrait
    assert study.picture.shape == study.before.shape
    assert (len(study.picture) < 2.1 * face.frame.scale) == portrait


@pytest.mark.parametrize("target", [6, 80])
def test_the_landmarks_lie_on_the_aged_face(woman, target):
    study = age_study(woman, target)
    found = facecore.find_faces(study.picture)[0]
    assert np.linalg.norm(found.landmarks[:, :2] - study.landmarks[:, :2], axis=1).mean() < 0.02 * woman.frame.scale


@pytest.mark.parametrize("name", ["woman", "man"])
@pytest.mark.parametrize("target", [8, 80])
def test_skin_tone_and_eye_colour_are_kept(example_face, name, target):
    face = example_face(name)
    study = age_study(face, target)
    for outlines, grow_px, most in (([*regions.CHEEKS, regions.NOSE], 0, 0.07), (regions.EYES, -2, 0.2)):
        before = face.photo[inside(face.landmarks, outlines, face.photo, grow_px)].mean(0)
        change = np.log(study.picture[inside(study.landmarks, outlines, study.picture, grow_px)].mean(0) / before)
        assert abs(change.mean()) < most
        assert np.ptp(change) < 0.05


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.88, 0.7)])
def test_grey_and_sepia_photos_keep_their_tint(woman, tint):
    toned = np.rint(luminance(woman.photo)[..., None] * np.array(tint)).astype(np.uint8)
    aged = reage(facecore.find_faces(toned)[0], 80)
    assert apart(aged, toned) > 1
    unclipped = aged[aged[..., 0] < 255]
    assert np.quantile(np.abs(unclipped - unclipped[:, :1] * np.array(tint)), 0.9999) <= (0 if min(tint) == 1 else 3)


def test_wrinkles_follow_their_control_and_go_with_youth(woman, example_face):
    reliefs = [forehead_relief(reage(woman, 70, wrinkles=strength), woman) for strength in (0, 1, 2)]
    assert 1.3 * reliefs[0] < reliefs[1] < reliefs[2] / 1.3
    old = example_face("older-woman")
    young = age_study(old, 25)
    before, after = (
        (blur(levels, 1) - blur(levels, 4))[inside(points, regions.CHEEKS, levels)].std()
        for levels, points in (
            (log_levels(luminance(old.photo)), old.landmarks),
            (log_levels(luminance(young.picture)), young.landmarks),
        )
    )
    assert after < 0.75 * before


def test_wrinkles_show_on_dark_skin_and_do_not_clip_on_bright(man, woman):
    assert forehead_relief(reage(man, 75), man) > 1.5 * forehead_relief(man.photo, man)
    bright = facecore.find_faces(np.minimum(woman.photo * 1.25, 250).astype(np.uint8))[0]
    study = age_study(bright, 85)
    assert np.mean(study.picture[inside(study.landmarks, regions.CHEEKS, study.picture)] == 255) < 0.005


def test_a_variation_is_another_future_and_repeats(woman, example_face):
    first, second = (reage(woman, 70, variation=variation) for variation in (1, 2))
    assert apart(first, second) > 0.1
    np.testing.assert_array_equal(first, reage(example_face("woman").replace(age=25), 70, variation=1))


def test_different_people_get_different_patches(woman, man):
    first, second = (age_study(face, 70).stages["Stitched patches"].astype(float).ravel() for face in (woman, man))
    assert np.corrcoef(first, second)[0, 1] < 0.7


def test_numpy_numbers_count_as_plain_ones(woman):
    picture = reage(woman, np.float64(70), wrinkles=np.float64(1.5), grey_hair=np.float32(0.5), variation=np.int64(2))
    np.testing.assert_array_equal(picture, reage(woman, 70, wrinkles=1.5, grey_hair=0.5, variation=2))


def test_a_correction_is_not_answered_from_the_cache(woman, example_face):
    reage(woman, 70)
    corrected, fresh = (face.replace(age=45, sex="male") for face in (woman, example_face("woman")))
    np.testing.assert_array_equal(reage(corrected, 70), reage(fresh, 70))


def test_a_child_grows_a_longer_face(example_face):
    child = example_face("child")

    def length(points):
        return np.linalg.norm(points[regions.CHIN] - points[regions.NOSE_BRIDGE]) / np.linalg.norm(
            points[33] - points[263]
        )

    assert length(age_study(child, 35).landmarks) > 1.05 * length(child.landmarks)


def test_a_photo_on_its_side_is_aged_alike(woman):
    sideways = facecore.find_faces(np.rot90(woman.photo))[0].replace(age=25)
    upright = reage(woman, 70)
    assert apart(np.rot90(reage(sideways, 70), -1), upright) < 0.6 * apart(upright, woman.photo)


@pytest.mark.parametrize("zoom", [0.08, 0.3])
@pytest.mark.parametrize("rows", [slice(None), slice(300, 560)])
def test_small_and_cut_faces_age_at_both_extremes(woman, zoom, rows):
    face = facecore.find_faces(cv2.resize(woman.photo[rows], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))[0]
    for target in (0, 100):
        study = age_study(face, target)
        assert 0.2 < apart(study.picture, study.before) < 30


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"age": float("nan")}, "target age"),
        ({"age": -1}, "target age"),
        ({"age": "70"}, "target age"),
        ({"method": "gan"}, "method"),
        ({"grey_hair": 3}, "grey hair"),
        ({"wrinkles": -1}, "wrinkle"),
        ({"variation": 1.5}, "whole number"),
        ({"influence": 2}, "influence"),
        ({"parents_mode": "both"}, "mode"),
        ({"father": "dad.jpg"}, "father"),
        ({"others": [None]}, "extra photo 1"),
        ({"sketch": np.ones((3, 3))}, "shape"),
    ],
)
def test_a_bad_setting_is_named(woman, options, named):
    with pytest.raises(FacecoreError, match=named):
        reage(woman, **{"age": 70} | options)
