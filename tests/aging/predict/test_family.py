import numpy as np
import pytest

import facecore
from facecore import age_study, reage
from facecore.aging.options import PARENTS_MODES
from facecore.aging.predict.age_groups import GROUP_COUNT
from facecore.aging.predict.coding import FaceCode
from facecore.aging.predict.parents import impact_ratios
from facecore.aging.predict.persistence import Persistence
from facecore.bundle import default_bundle


@pytest.fixture(scope="module")
def child(example_face):
    return example_face("child").replace(age=8, sex="male")


def traits(picture, age, sex="male"):
    return FaceCode.of_relative(facecore.find_faces(picture)[0], default_bundle()).traits(age, sex, default_bundle())


def test_impact_ratios_recover_a_mix_and_are_never_negative(rng):
    parents = rng.normal(size=(2, 200))
    np.testing.assert_allclose(impact_ratios([0.7, 0.2] @ parents, parents), [0.7, 0.2])
    assert impact_ratios([0.7, -0.5] @ parents, parents)[1] == 0


@pytest.mark.parametrize("mode", PARENTS_MODES)
def test_no_influence_is_no_parents(child, example_face, mode):
    guided = reage(child, 35, father=example_face("man"), mother=example_face("woman"), influence=0, parents_mode=mode)
    np.testing.assert_array_equal(guided, reage(child, 35))


@pytest.mark.parametrize("mode", PARENTS_MODES)
@pytest.mark.parametrize(("slot", "name"), [("father", "man"), ("father", "young-man"), ("mother", "smiling-woman")])
def test_a_parent_draws_the_result_nearer(child, example_face, slot, name, mode):
    parent = example_face(name)
    wanted = traits(parent.photo, parent.age, parent.sex)
    results = [
        traits(reage(child, 35, influence=share, parents_mode=mode, **{slot: parent}), 35) for share in (0, 0.5, 1)
    ]
    assert results[0] @ wanted < results[1] @ wanted < results[2] @ wanted


def test_the_parent_whom_the_face_resembles_gets_the_higher_ratio(example_face):
    man = example_face("man")
    ratios = age_study(man, 60, father=example_face("man"), mother=example_face("woman")).parent_ratios
    assert ratios["father"] > 0.9
    assert ratios["mother"] < 0.1
    assert age_study(man, 60).parent_ratios == {}


def test_a_turned_parent_counts_as_the_frontal_one(example_face):
    man = example_face("young-man")
    turned = facecore.find_faces(facecore.turn(man, yaw=35))[0].replace(age=man.age)
    assert age_study(man, 60, father=turned).parent_ratios["father"] > 0.5


def test_another_photo_steers_the_ages_near_its_own(child, example_face):
    later = example_face("man").replace(age=40)
    wanted = traits(later.photo, 40)
    gains = [
        (traits(reage(child, age, others=[later]), age) - traits(reage(child, age), age)) @ wanted for age in (10, 40)
    ]
    assert gains[1] > max(2 * gains[0], 0.3 * wanted @ wanted)


def test_only_what_did_not_last_fades(rng):
    people, ages = np.repeat(np.arange(60), 4), np.tile([5.0, 18, 30, 45], 60)
    codes = np.c_[rng.normal(size=60)[people], rng.normal(size=240)]
    persistence = Persistence.fit(codes, ages, people)
    faded = persistence.faded(np.ones((GROUP_COUNT, 3)), np.zeros((GROUP_COUNT, 3)), [2])
    np.testing.assert_allclose(faded[2], 1)
    np.testing.assert_allclose(faded[-1, [0, 2]], 1, atol=0.02)
    assert faded[-1, 1] < 0.35
