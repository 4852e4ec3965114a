import numpy as np
import pytest

from facecore import FacecoreError, find_faces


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


def test_a_corrected_copy_shares_remembered_work_until_its_inputs_change(face):
    face.remember("work", lambda: "first", depends_on=1)
    assert face.replace(age=9).remember("work", lambda: "second", depends_on=1) == "first"
    assert face.remember("work", lambda: "third", depends_on=2) == "third"
