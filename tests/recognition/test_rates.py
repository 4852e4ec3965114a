from itertools import combinations

import numpy as np
import pytest

from facecore import Gallery
from facecore.evaluation.recognition_scores import Scores
from facecore.recognition.thresholds import Limits, Thresholds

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


def test_the_chances_of_an_answer_are_those_of_trying_every_gallery(rng, monkeypatch):
    limits = Limits(named=2.0, possible=1.5, lead=0.6, least_runner_up=0.0)
    monkeypatch.setattr(Thresholds, "at", lambda *_: limits)
    own, others = rng.normal(1, 1, 30), rng.normal(size=(30, 6))
    scores = Scores(Gallery(), own, np.c_[others, np.full(30, np.nan)])

    def is_answered(best, second):
        return best > second and (best >= limits.possible or best - max(second, 0) > limits.lead)

    strangers = [np.mean([is_answered(*sorted(three)[:0:-1]) for three in combinations(row, 3)]) for row in others]
    owners = [
        np.mean([is_answered(one, max(two)) for two in combinations(row, 2)])
        for one, row in zip(own, others, strict=True)
    ]
    np.testing.assert_allclose(scores.strangers_answered(3, "normal"), strangers, atol=1e-6)
    np.testing.assert_allclose(scores.owners_answered(3, "normal"), owners, atol=1e-6)
