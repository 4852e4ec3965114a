import copy
import dataclasses
import pickle
import weakref

import numpy as np
import pytest

from facecore import FacecoreError, find_faces, reage, turn
from facecore.aging.prepared import PreparedPicture
from facecore.bundle import Bundle, default_bundle


@pytest.fixture(scope="module")
def face(astronaut):
    return find_faces(astronaut)[0]


def test_replace_changes_only_what_is_named(face):
    baby, man = face.replace(age=0), face.replace(sex="male")
    assert (baby.age, baby.sex) == (0, "female")
    assert (man.age, man.sex) == (face.age, "male")
    assert face.replace(age=np.int64(100)).age == 100


@pytest.mark.parametrize("age", [-1, 101, np.nan, np.inf, "30", True, 10**400])
def test_an_impossible_age_is_refused(face, age):
    with pytest.raises(FacecoreError, match="from 0 to 100"):
        face.replace(age=age)


@pytest.mark.parametrize("sex", ["", "Female", 1])
def test_an_unknown_sex_is_refused(face, sex):
    with pytest.raises(FacecoreError, match='"female" or "male"'):
        face.replace(sex=sex)


def test_work_is_shared_with_a_corrected_copy_and_done_again_for_another_bundle(face):
    def prepare(face, bundle):
        return object()

    work = face.prepared(prepare, default_bundle())
    assert face.replace(age=9).prepared(prepare, default_bundle()) is work
    assert face.prepared(prepare, Bundle(default_bundle().folder)) is not work


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda face: pickle.loads(pickle.dumps(face))])
def test_a_face_that_has_been_aged_and_turned_can_be_copied(face, duplicate):
    aged, turned = reage(face, 70), turn(face, 20, size=128)
    twin = duplicate(face)
    np.testing.assert_array_equal(reage(twin, 70), aged)
    np.testing.assert_array_equal(turn(twin, 20, size=128), turned)
    assert len(pickle.dumps(face)) < 1.1 * face.photo.nbytes


@pytest.mark.parametrize(
    "use",
    [
        lambda face, _: reage(face, 70),
        lambda face, _: turn(face, 20, size=128),
        lambda face, other: reage(other, 70, father=face),
    ],
    ids=["aged", "turned", "as a parent"],
)
def test_a_face_given_another_photo_does_not_reuse_the_old_one(face, use):
    other = copy.copy(face)
    before = use(face, other)
    changed = dataclasses.replace(face, photo=face.photo // 2)
    after = use(changed, other)
    assert (after != before).any()
    np.testing.assert_array_equal(after, use(copy.deepcopy(changed), copy.copy(other)))


def test_dropping_a_face_frees_its_work_at_once(face):
    own = copy.copy(face)
    reage(own, 70)
    head = weakref.ref(own.prepared(PreparedPicture.of, default_bundle()).head)
    del own
    assert head() is None
