import numpy as np
import pytest

from facecore.aging.predict.age_groups import CENTRE_AGES, GROUP_COUNT, at_age
from facecore.aging.predict.patterns import PatternModel, pattern_of


@pytest.fixture(scope="module")
def lives():
    """Whole patterns of 50 people: a shared trend, and three traits that each change with age."""
    rng, course = np.random.default_rng(0), np.linspace(0, 1, GROUP_COUNT)[:, None]
    traits = rng.normal(size=(3, 1, 30)) + course * rng.normal(size=(3, 1, 30))
    return 3 * course * rng.normal(size=30) + np.tensordot(rng.normal(size=(50, 3)), traits, 1)


@pytest.fixture(scope="module")
def fitted(lives):
    rng, people = np.random.default_rng(1), np.repeat(np.arange(40), 6)
    ages = rng.choice(CENTRE_AGES, len(people))
    codes = np.array([at_age(lives[person], age) for person, age in zip(people, ages, strict=True)])
    return PatternModel.fit(codes + rng.normal(0, 0.2, codes.shape), ages, people)


def test_a_photo_fills_its_slot_and_half_the_next_and_means_fill_the_rest():
    means = CENTRE_AGES[:, None]
    pattern, weights = pattern_of(np.array([[40.0 + 7]]), np.array([40]), means)
    np.testing.assert_allclose((pattern - means)[:, 0], 7 * np.isin(np.arange(GROUP_COUNT), [13, 14]))
    assert weights.tolist() == [0] * 13 + [0.5, 1] + [0] * 4


def test_the_error_of_equation_4_falls_at_every_iteration(fitted):
    errors = fitted[1]
    assert (np.diff(errors) < 0).all()
    assert errors[-1] < 0.9 * errors[0]


def test_a_strangers_hidden_slots_are_filled_better_than_by_group_means(lives, fitted):
    model, known = fitted[0], np.isin(np.arange(GROUP_COUNT), [2, 6])
    filled = np.array([model.project(np.where(known[:, None], life, 99), known * 1.0) for life in lives[40:]])
    assert np.mean((filled - lives[40:])[:, ~known] ** 2) < 0.4 * np.mean((model.means - lives[40:])[:, ~known] ** 2)


def test_projection_is_weighted_least_squares(rng):
    model = PatternModel(rng.normal(size=(GROUP_COUNT, 4)), rng.normal(size=(3, GROUP_COUNT, 4)), np.array(1.0))
    pattern, weights = rng.normal(size=(GROUP_COUNT, 4)), rng.choice([0, 0.5, 1], GROUP_COUNT)
    root, design = np.repeat(np.sqrt(weights), 4), model.modes.reshape(3, -1).T
    solution = np.linalg.lstsq(design * root[:, None], (pattern - model.means).ravel() * root)[0]
    np.testing.assert_allclose((model.project(pattern, weights, ridge=0) - model.means).ravel(), design @ solution)
