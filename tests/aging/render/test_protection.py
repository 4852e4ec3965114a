import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import facecore
from facecore.aging.options import METHODS
from facecore.aging.prepared import PreparedPicture
from facecore.aging.render.protection import Protection
from facecore.bundle import default_bundle
from facecore.geometry.box import Box
from facecore.geometry.warp import pixel_places


@pytest.fixture(scope="module")
def face(example_face):
    return example_face("woman")


@pytest.fixture(scope="module")
def left(face):
    """All that is left of the nose, so the border runs through hair, skin, lips and chin."""
    return pixel_places(face.photo.shape)[..., 0] < face.landmarks[1, 0]


def difference(one, other):
    return cv2.absdiff(one, other).mean(axis=2)


@pytest.mark.parametrize(("age", "method"), [(5, "full"), *((85, method) for method in METHODS)])
def test_nothing_changes_under_the_mask_and_all_does_far_from_it(face, left, age, method):
    study, free = (facecore.age_study(face, age, method=method, protect=mask) for mask in (left, None))
    kept = left[study.box.slices]
    far = ~np.roll(kept, round(0.3 * face.frame.scale), axis=1) & ~kept
    assert difference(free.picture, free.before)[kept].any()
    assert_array_equal(study.picture[kept], study.before[kept])
    assert difference(study.picture, free.picture)[far].mean() < 0.1 * difference(free.before, free.picture)[far].mean()


@pytest.mark.parametrize("zoom", [0.4, 3])
def test_single_pixels_and_thin_lines_are_kept_in_a_photo_of_any_size(face, rng, zoom):
    face = facecore.find_faces(cv2.resize(face.photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))[0]
    mask = rng.random(face.photo.shape[:2]) < 30 / face.photo[..., 0].size
    mask[round(face.landmarks[1, 1])] = True
    assert_array_equal(facecore.reage(face, 85, protect=mask)[mask], face.photo[mask])


@pytest.mark.parametrize(
    "form",
    [
        lambda mask: mask.astype(int),
        lambda mask: mask.astype(float),
        lambda mask: mask * 1.0000001,
        lambda mask: mask * np.uint8(255),
        lambda mask: mask * 255.0,
        lambda mask: np.where(mask, 251, 4),  # as a JPEG leaves it
        np.asfortranarray,
        Image.fromarray,
    ],
)
def test_every_usual_form_of_a_mask_means_the_same(face, left, form):
    assert_array_equal(facecore.reage(face, 70, protect=form(left)), facecore.reage(face, 70, protect=left))


def test_an_empty_mask_is_none_and_a_full_one_leaves_the_photo_and_its_landmarks(face, left):
    assert_array_equal(facecore.reage(face, 70, protect=np.zeros_like(left)), facecore.reage(face, 70))
    study = facecore.age_study(face, 70, protect=np.ones_like(left))
    assert_array_equal(study.picture, face.photo)
    np.testing.assert_allclose(study.landmarks, face.landmarks, atol=1e-3)
    assert_array_equal(study.stages["Prediction"], study.stages["Input"])


def test_a_grey_mask_gives_part_of_the_change(face, left):
    half, whole = (facecore.age_study(face, 85, protect=np.full(left.shape, weight)) for weight in (0.5, 0))
    assert 0.4 < difference(half.picture, face.photo).mean() / difference(whole.picture, face.photo).mean() < 0.7
    np.testing.assert_allclose(half.landmarks, (face.landmarks + whole.landmarks) / 2, atol=1e-3)


def test_the_change_fades_in_beside_the_border(face, left):
    border = left[0].sum()
    held, free = (difference(facecore.reage(face, 85, protect=mask), face.photo).mean(0) for mask in (left, None))
    assert np.abs(np.diff(held[border - 1 : border + 12])).max() < 0.15 * free[border]


@pytest.mark.parametrize("weight", [1, 0.6])
@pytest.mark.parametrize("face_heights", [-0.2, -0.02, 0.02, 0.2])
def test_the_warp_neither_tears_nor_folds_nor_copies_the_area(face, left, weight, face_heights):
    head = face.prepared(PreparedPicture.of, default_bundle()).head
    grid, raster = head.field
    flow = np.full((*raster.covered.shape, 2), (face_heights * head.face_px, 0), np.float32)
    held, _ = Protection.of(left * np.float32(weight), head).shape(flow, np.zeros((468, 3)))
    stretch = 1 + np.diff(held[..., 0], axis=1) / grid.scale
    assert 0.5 < stretch.min() < stretch.max() < 1.5
    np.testing.assert_allclose(held[:, 0], (1 - weight) * flow[:, 0], atol=0.03 * np.abs(flow).max())


@pytest.mark.parametrize("longer_px", [201, 333, 1200])
def test_an_excerpt_of_any_size_keeps_the_area(face, left, longer_px):
    study = facecore.age_study(face, 85, protect=left)
    excerpt = study.screen_excerpt(Box.whole(left.shape), longer_px)
    kept = cv2.resize(left.astype(np.float32), excerpt.pixels.shape[1::-1]) == 1
    changed = difference(study.aged(excerpt), excerpt.pixels)
    assert not changed[kept].any() and changed[~kept].any()


def test_a_timeline_and_a_comparison_keep_the_area(face, left):
    life = facecore.timeline(face, face.age, face.age + 9, protect=left)
    methods = facecore.compare(face, 85, protect=left).pictures
    for first, *rest in ([*life.pictures, life.at(face.age + 8.3)], methods.values()):
        most_of_the_left = round(0.45 * first.shape[1])
        for changed in (difference(first, picture) for picture in rest):
            assert changed.any() and not changed[:, :most_of_the_left].any()


def test_a_group_keeps_the_area_on_every_face(pair):
    faces, mask = facecore.find_faces(pair), np.zeros(pair.shape[:2], bool)
    mask[:100] = True
    changed = difference(facecore.reage_group(faces, 40, protect=mask), pair)
    assert not changed[mask].any()
    assert all(half.any() for half in np.hsplit(changed, 2))


def test_a_mask_of_another_shape_is_refused(face, left):
    with pytest.raises(facecore.FacecoreError, match=r"protect .* photo's shape"):
        facecore.reage(face, 70, protect=left[1:])
