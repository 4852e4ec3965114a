import cv2
import numpy as np
import pytest

import facecore
from facecore import FacecoreError, age_study, reage
from facecore.aging.hair.course import recession
from facecore.aging.options import Options
from facecore.bundle import default_bundle
from facecore.geometry import regions
from facecore.geometry.align import Frame, Window
from facecore.geometry.filters import blur, grown, luminance


@pytest.fixture(scope="module")
def child(example_face):
    return example_face("child").replace(age=6, sex="male")


def patch(study, place_xy):
    """The mean colour at a place, in face heights from the centre of the aged face."""
    frame = facecore.find_faces(study.picture)[0].frame @ Frame(complex(*place_xy), 1)
    return Window(0.08, 8).crop(study.picture, frame).mean((0, 1))


def test_a_grown_childs_portrait_has_a_neck_of_its_skin_and_a_plain_top(child):
    study = age_study(child, 30, frame="portrait")
    assert study.has_new_body
    assert study.box.bottom > len(child.photo)
    assert study.picture.shape == study.before.shape
    cheek, neck, left, right = (patch(study, place) for place in ((0.22, 0.1), (0, 0.68), (-0.6, 0.9), (0.6, 0.9)))
    assert np.ptp(np.log(neck / cheek)) < 0.1
    assert left[0] < 0.5 * neck[0]
    np.testing.assert_allclose(left, right, rtol=0.3)


@pytest.mark.parametrize(("tint", "most"), [((1, 0.7, 0.42), 0.85), ((1, 1, 1), 1.0)])
def test_the_top_is_lit_by_the_photos_lamp(child, tint, most):
    photo = child.photo if min(tint) < 1 else np.dstack([luminance(child.photo)] * 3)
    face = facecore.find_faces(np.rint(photo * np.array(tint)).astype(np.uint8))[0].replace(age=6, sex="male")
    red, _, blue = patch(age_study(face, 35, frame="portrait"), (0.5, 0.8))
    daylight_red, _, daylight_blue = patch(age_study(child, 35, frame="portrait"), (0.5, 0.8))
    assert blue / red < most * daylight_blue / daylight_red


@pytest.mark.parametrize(
    ("target", "options"), [(6, {}), (17, {}), (3, {}), (30, {"frame": "photo"}), (30, {"protect": True})]
)
def test_a_face_that_is_or_looks_a_childs_gets_no_adult_body(child, target, options):
    if "protect" in options:
        options = {"protect": np.ones(child.photo.shape[:2], bool)}
    study = age_study(child, target, **{"frame": "portrait"} | options)
    assert not study.has_new_body
    assert study.box.bottom <= len(child.photo)


def test_the_jaw_shades_the_neck_and_side_light_falls_on_the_body_too(child):
    across = (np.arange(child.photo.shape[1]) - child.frame.origin.real) / child.frame.scale
    photo = child.photo * np.interp(across, [-0.4, 0.4], [0.55, 1])[:, None]
    even, side_lit = (
        age_study(face.replace(age=6, sex="female"), 35, frame="portrait")
        for face in (child, facecore.find_faces(photo.astype(np.uint8))[0])
    )
    assert patch(even, (0, 0.57)).mean() < 0.88 * patch(even, (0, 0.8)).mean()

    def balance(study, x, y):
        return patch(study, (-x, y)).mean() / patch(study, (x, y)).mean()

    for place in (0.17, 0.7), (0.6, 0.9):
        assert balance(side_lit, *place) < 0.9 * balance(even, *place)


def test_a_hand_beside_the_head_leaves_no_trace(child):
    photo, (x, y) = child.photo.copy(), child.frame.outward(np.array([0.68, 0.2])).astype(int)
    cheek_x, cheek_y = child.landmarks[50, :2].astype(int)
    cv2.circle(photo, (x, y), round(0.12 * child.frame.scale), photo[cheek_y, cheek_x].tolist(), -1)
    with_hand = facecore.find_faces(photo)[0].replace(age=6, sex="male")
    clean, handled = (age_study(face, 35, frame="portrait") for face in (child, with_hand))
    assert handled.has_new_body
    np.testing.assert_allclose(patch(handled, (0.68, 0.2)), patch(clean, (0.68, 0.2)), atol=8)


def test_a_chin_that_the_photo_cuts_is_completed(child):
    cut = facecore.find_faces(child.photo[: round(child.landmarks[regions.CHIN, 1] - 0.04 * child.frame.scale)].copy())
    study = age_study(cut[0].replace(age=6, sex="male"), 35, frame="portrait")
    (x, top), bottom = (
        study.landmarks[200, :2].astype(int),
        round(study.landmarks[regions.CHIN, 1] - 0.06 * child.frame.scale),
    )
    assert top < len(cut[0].photo) - study.box.top < bottom
    assert np.abs(np.diff(luminance(study.picture)[top:bottom, x - 10 : x + 10].mean(1))).max() < 8


def test_an_adults_portrait_is_a_part_of_the_whole_result(astronaut):
    face = facecore.find_faces(astronaut)[0]
    study = age_study(face, 70, frame="portrait")
    np.testing.assert_array_equal(study.picture, reage(face, 70)[study.box.slices])
    assert study.picture.size < astronaut.size / 2


def test_a_group_takes_no_frame(child):
    with pytest.raises(FacecoreError, match="not frame"):
        facecore.reage_group([child], 20, frame="portrait")


def test_a_gap_in_the_teeth_closes_as_a_child_grows(example_face):
    smiling = example_face("smiling-woman")
    photo, size = smiling.photo.copy(), round(0.02 * smiling.frame.scale)
    x, y = np.rint(smiling.landmarks[13, :2]).astype(int)
    photo[y + 2 : y + 2 * size, x - size : x + size] = (50, 20, 20)
    face = facecore.find_faces(photo)[0]

    def darkest(study):
        x, y = np.rint(study.landmarks[13, :2]).astype(int)
        return blur(luminance(study.picture), 2)[y + size - 2 : y + size + 3, x - size : x + size].min()

    assert darkest(age_study(face.replace(age=7), 25)) > 2 * darkest(age_study(face.replace(age=20), 25))


def test_a_tongue_is_given_no_teeth(example_face):
    smiling = example_face("smiling-woman")
    photo, size = smiling.photo.copy(), smiling.frame.scale
    x, y = np.rint(smiling.landmarks[13, :2]).astype(int)
    cv2.ellipse(
        photo, (x, y + round(0.04 * size)), (round(0.1 * size), round(0.045 * size)), 0, 0, 360, (205, 120, 125), -1
    )
    study = age_study(facecore.find_faces(photo)[0].replace(age=7), 25)
    x, y = np.rint(study.landmarks[13, :2] + (0, 0.03 * size)).astype(int)
    red, green, _ = study.picture[y - 2 : y + 3, x - 10 : x + 10].mean((0, 1))
    assert red > 1.5 * green


def jaw_width(study):
    return np.linalg.norm(study.landmarks[172] - study.landmarks[397])


@pytest.mark.parametrize("target", [30, 60])
def test_weight_widens_the_jaw_and_leaves_the_eyes(example_face, target):
    thin, usual, heavy = (age_study(example_face("man").replace(age=30), target, weight=w) for w in (-1, 0, 1))
    assert 1.02 * jaw_width(thin) < jaw_width(usual) < jaw_width(heavy) / 1.02
    spans = [np.ptp(study.landmarks[regions.OUTER_EYE_CORNERS, 0]) for study in (thin, heavy)]
    assert spans[0] == pytest.approx(spans[1], rel=0.02)


@pytest.mark.parametrize("target", [14, 25, 70])
def test_every_two_of_six_variations_differ_visibly(child, target):
    studies = [age_study(child, target, variation=variation) for variation in range(6)]
    face = grown(regions.region_mask(child.landmarks, [regions.OVAL], child.photo.shape), 4) > 0.5
    for index, first in enumerate(studies):
        for second in studies[:index]:
            assert cv2.absdiff(first.picture, second.picture)[face].mean() > 3


def test_a_bald_father_takes_the_hairline_further_back(example_face):

    father = example_face("man")
    photo, (x, y) = father.photo.copy(), np.rint(father.landmarks[regions.FOREHEAD_TOP, :2]).astype(int)
    size = round(father.frame.scale)
    scalp = cv2.ellipse(np.zeros(photo.shape[:2]), (x, y + size // 6), (2 * size // 5, size // 2), 0, 180, 360, 1, -1)
    photo[scalp > 0] = photo[y + size // 10, x]
    fathers = example_face("young-man"), facecore.find_faces(photo)[0]
    son = example_face("young-man").replace(age=22)
    haired, bald = (recession(son, 60, Options(father=one.replace(age=55)), default_bundle()) for one in fathers)
    assert haired < recession(son, 60, Options(), default_bundle()) < bald


def test_a_protected_shoulder_stays_in_a_portrait(child):
    shoulder = np.zeros(child.photo.shape[:2], bool)
    shoulder[-30:, :150] = True
    study = age_study(child, 30, frame="portrait", protect=shoulder)
    kept = shoulder[study.box.slices]
    assert kept.any()
    np.testing.assert_array_equal(study.picture[kept], study.before[kept])
