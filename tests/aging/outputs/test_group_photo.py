import numpy as np
import pytest

import facecore
from facecore.aging.outputs.group_photo import age_after
from facecore.geometry import regions
from facecore.photo import load_photo


@pytest.fixture(scope="module")
def cheek_to_cheek(example_paths):
    left, right = (load_photo(path) for path in example_paths[:2])
    cut = round(0.7 * left.shape[1])
    return facecore.find_faces(np.hstack([left[:, :cut], right[:, -cut:]]))


@pytest.mark.parametrize(
    ("age", "years", "wanted"), [(30, 20, 50), (30, -20, 18), (10, -5, 10), (10, 5, 15), (80, 40, 100)]
)
def test_nobody_is_made_younger_than_18_or_older_than_100(age, years, wanted):
    assert age_after(age, years) == wanted


@pytest.mark.parametrize("years", [45, -60])
def test_each_of_two_touching_heads_is_aged_as_it_would_be_alone(cheek_to_cheek, years):
    assert len(cheek_to_cheek) == 2
    faces = [face.replace(age=age) for face, age in zip(cheek_to_cheek, (30, 45), strict=True)]
    together = facecore.reage_group(faces, years).astype(float)
    for face in faces:
        alone = facecore.reage(face, max(face.age + years, 18))
        inside = regions.region_mask(face.landmarks, [regions.OVAL], alone.shape) > 0.5
        assert np.abs(together - alone)[inside].mean() < 0.5 * np.abs(together - face.photo)[inside].mean()


def test_a_face_with_a_target_of_its_own_ignores_the_years(cheek_to_cheek):
    face = cheek_to_cheek[0]
    np.testing.assert_array_equal(facecore.reage_group([face], 5, targets={face: 80}), facecore.reage(face, 80))
    with pytest.raises(facecore.FacecoreError, match="in the list"):
        facecore.reage_group([face], 5, targets={cheek_to_cheek[1]: 80})


def test_bad_groups_are_refused(cheek_to_cheek, example_face):
    for faces, years, cause in [
        ([], 10, "one or more"),
        (cheek_to_cheek, float("nan"), "years"),
        ([cheek_to_cheek[0], example_face("child")], 10, "one photo"),
    ]:
        with pytest.raises(facecore.FacecoreError, match=cause):
            facecore.reage_group(faces, years)
