import numpy as np
import pytest

from facecore.aging.predict.age_groups import CENTRE_AGES, GROUP_COUNT, at_age, group_means, group_of, memberships

TABLE_1_LAST_AGES = [1, 3, 5, 7, 9, 12, 15, 18, 21, 24, 27, 30, 34, 39, 49, 59, 69]


def test_groups_are_the_papers_table_1_and_two_more():
    expected = np.repeat(np.arange(19), np.diff([-1, *TABLE_1_LAST_AGES, 79, 100]))
    np.testing.assert_array_equal(group_of(np.arange(101)), expected)


@pytest.mark.parametrize(
    ("age", "expected"),
    [(0, {0: 1}), (1, {0: 1, 1: 0.5}), (40, {13: 0.5, 14: 1}), (49, {14: 1, 15: 0.5}), (99, {18: 1})],
)
def test_a_photo_counts_half_in_the_nearer_group(age, expected):
    (weights,) = memberships(np.array([age]))
    assert {group: weight for group, weight in enumerate(weights) if weight} == expected


def test_a_pattern_is_read_straight_between_and_beyond_its_centres(rng):
    pattern = rng.normal(size=GROUP_COUNT)
    for age in np.arange(0.5, 85, 0.7):
        assert at_age(pattern, age) == pytest.approx(np.interp(age, CENTRE_AGES, pattern))
    assert at_age(2 * CENTRE_AGES, 100) == pytest.approx(200)


def test_unsmoothed_means_are_weighted_averages(rng):
    ages, codes = np.arange(90), rng.normal(size=(90, 2))
    expected = np.average(codes[37:55], axis=0, weights=[0.5] * 3 + [1] * 10 + [0.5] * 5)
    np.testing.assert_allclose(group_means(codes, ages, 0)[14], expected)


def test_smoothing_fills_empty_groups_from_their_neighbours():
    means = group_means(np.repeat([[0.0], [1.0]], 500, axis=0), np.repeat([0, 99], 500), 1)[:, 0]
    assert (np.diff(means) > 0).all()
    assert means[[0, 9, 18]] == pytest.approx([0, 0.5, 1], abs=0.01)
