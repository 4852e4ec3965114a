import numpy as np
import pytest

from facecore.aging.predict.age_groups import GROUP_COUNT
from facecore.aging.predict.guide import ages_prediction, guide_pattern, guided_prediction
from facecore.aging.predict.patterns import PatternModel


@pytest.fixture
def means(rng):
    return rng.normal(size=(GROUP_COUNT, 6))


@pytest.fixture
def model(rng):
    """Its one mode is a trait in the first dimension that grows with age."""
    course = np.linspace(1, 3, GROUP_COUNT)[:, None]
    return PatternModel(course * rng.normal(size=6), (course * np.eye(6)[0])[None], np.array(1e-6))


def test_without_smoothing_the_guide_keeps_the_departure_from_the_mean(means, rng):
    departure = rng.normal(size=6)
    np.testing.assert_allclose(guide_pattern({3: means[3] + departure}, means, smoothness=0), means + departure)


@pytest.mark.parametrize("group", [0, 7, GROUP_COUNT - 1])
def test_the_guide_is_the_least_squares_solution_of_equation_6(means, rng, group):
    photo, unit, root = rng.normal(size=6), np.eye(GROUP_COUNT), np.sqrt(2.5)
    bends = [root * (2 * unit[i] - unit[i - 1] - unit[i + 1]) for i in range(1, GROUP_COUNT - 1)]
    design = np.vstack([unit, bends])
    wanted = np.vstack([means + photo - means[group], np.zeros((len(bends), 6))])
    free = np.linalg.lstsq(np.delete(design, group, 1), wanted - np.outer(design[:, group], photo))[0]
    np.testing.assert_allclose(guide_pattern({group: photo}, means, 2.5), np.insert(free, group, photo, 0))


def test_between_two_photos_the_departure_passes_from_one_to_the_other(means):
    guide = guide_pattern({8: means[8] + 5, 4: means[4] + 1}, means, smoothness=0)
    departures = (guide - means)[:, 0]
    np.testing.assert_allclose(departures[[4, 5, 8]], [1, 2, 5], atol=0.05)
    np.testing.assert_allclose(departures[18], 3, atol=0.05)  # far from both, they count alike


@pytest.mark.parametrize("predict", [ages_prediction, guided_prediction])
def test_a_prediction_passes_through_the_photos(model, rng, predict):
    photos = rng.normal(size=(2, 6))
    np.testing.assert_allclose(predict({9: photos[0], 2: photos[1]}, model)[[9, 2]], photos)


def test_both_grow_a_learnt_trait_but_only_the_guide_keeps_an_unlearnt_one(model):
    known = {0: model.means[0] + [1, 1, 0, 0, 0, 0]}
    plain, guided = ((predict(known, model) - model.means)[-1] for predict in (ages_prediction, guided_prediction))
    assert plain[:2] == pytest.approx([3, 0], abs=1e-3)
    assert guided[1] == pytest.approx(1)
    assert 1.5 < guided[0] < 3
