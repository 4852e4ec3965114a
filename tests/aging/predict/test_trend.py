import numpy as np
import pytest

from facecore.aging.predict.age_groups import at_age
from facecore.aging.predict.trend import LOOK_SHAPE_MODES, Trend, age_basis

MEASURES = 3 + LOOK_SHAPE_MODES


def look(kind, age):
    """Two kinds of face, whose every measure also drifts with age."""
    return np.multiply.outer(kind + age / 20, np.ones(MEASURES))


@pytest.fixture(scope="module")
def trend():
    rng = np.random.default_rng(0)
    ages, kinds = rng.uniform(0, 90, 6000), rng.choice([-1, 1], 6000)
    codes = np.c_[ages * (2 + kinds), ages] / 50 + rng.normal(0, 0.1, (6000, 2))
    return Trend.fit(codes, look(kinds, ages) + rng.normal(0, 0.2, (6000, MEASURES)), ages)


@pytest.mark.parametrize("photo_age", [5, 35, 75])
@pytest.mark.parametrize(("kind", "expected"), [(-1, [1, 1]), (1, [3, 1])])
def test_a_face_ages_like_its_own_kind_whatever_its_age_in_the_photo(trend, kind, expected, photo_age):
    means = trend.means_for(look(kind, photo_age), photo_age)
    assert at_age(means, 70) - at_age(means, 20) == pytest.approx(expected, abs=0.35)


def test_a_face_unlike_any_still_gets_a_trend(trend):
    assert np.isfinite(trend.means_for(np.full(MEASURES, 1e3), 30)).all()


def test_an_age_is_shared_between_the_two_nearest_knots():
    np.testing.assert_allclose(age_basis(np.array([3, 100])), [[0.75, 0.25, 0, 0, 0], [0, 0, 0, 0, 1]])
