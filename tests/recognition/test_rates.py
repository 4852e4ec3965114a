import numpy as np
import pytest

from facecore import Gallery
from facecore.evaluation.recognition_scores import Scores

HIGH, LOW, MISSED = 99.0, -99.0, -np.inf


@pytest.fixture
def scores():
    others = [[np.nan, LOW, LOW, LOW, LOW], [np.nan, HIGH + 1, LOW, LOW, LOW], [np.nan, *[MISSED] * 4]]
    return Scores(Gallery(), np.array([HIGH, HIGH, MISSED]), np.array(others))


def test_a_face_not_found_is_a_miss_at_every_rank(scores):
    assert scores.ranks.tolist() == [1, 2, np.inf]


def test_rates_count_the_galleries_that_hold_the_lookalike(scores):
    np.testing.assert_allclose(scores.strangers_accepted(2), [0, 0.5, 0], atol=1e-9)
    np.testing.assert_allclose(scores.owners_accepted(2), [1, 0.75, 0], atol=1e-9)
