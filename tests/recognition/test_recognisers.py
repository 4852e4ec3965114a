import cv2
import numpy as np
import pytest
from scipy.fft import dctn
from scipy.special import softmax
from scipy.stats import norm

from facecore import find_faces
from facecore.bundle import default_bundle
from facecore.recognition import mrh
from facecore.recognition.embedding import Cohort, Embedding, unit
from facecore.recognition.interface import Sample
from facecore.recognition.methods import recogniser_of
from facecore.recognition.options import STRANGER_RATES
from facecore.recognition.thresholds import PAIRINGS, Thresholds


def test_a_blocks_features_are_its_low_dct_coefficients(rng):
    block = rng.normal(size=(8, 8))
    wanted = dctn(block, norm="ortho")[:4, :4].ravel()[1:]
    np.testing.assert_allclose(block.ravel() @ mrh._LOW_FREQUENCIES, wanted, atol=1e-5)


def test_words_share_a_block_by_their_posterior_chances(rng):
    words = mrh.Dictionary(np.array([0.2, 0.3, 0.5]), rng.normal(size=(3, 4)), rng.uniform(0.5, 2, (3, 4)))
    blocks = rng.normal(size=(600, 4)).astype(np.float32)
    logs = norm.logpdf(blocks[:, None], words.means, np.sqrt(words.variances)).sum(2) + np.log(words.weights)
    np.testing.assert_allclose(words.totals(blocks, np.ones((600, 1)))[0], softmax(logs, axis=1).sum(0), rtol=1e-4)


def test_em_finds_two_clusters(rng):
    blocks = np.vstack([rng.normal(-3, 1, (900, 4)), rng.normal(3, 1, (300, 4))]).astype(np.float32)
    words = mrh.Dictionary.fit(blocks, words=2)
    order = np.argsort(words.means[:, 0])
    np.testing.assert_allclose(words.means[order].mean(1), [-3, 3], atol=0.2)
    np.testing.assert_allclose(words.weights[order], [0.75, 0.25], atol=0.02)


def test_the_offline_default_knows_a_blurred_grey_mirrored_or_turned_face(demo):
    recogniser, face = recogniser_of("learnt", default_bundle()), demo("Blend_A")[0]
    grey = cv2.cvtColor(cv2.cvtColor(face.photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    photos = cv2.GaussianBlur(face.photo, (0, 0), face.frame.scale / 100), grey, face.photo[:, ::-1].copy()
    own = [*(find_faces(photo)[0] for photo in photos), demo("A_turned")[0]]
    others = [demo(f"Blend_{letter}")[0] for letter in "BCDEF"]
    code, *codes = (recogniser.template(Sample.of(one)).code for one in (face, *own, *others))
    cosines = np.array(codes) @ code
    assert cosines[: len(own)].min() > cosines[len(own) :].max() + 0.1


def test_the_offline_default_ignores_dim_light(demo):
    recogniser, sample = recogniser_of("learnt", default_bundle()), Sample.of(demo("Blend_A")[0])
    dim = sample._replace(rgb=cv2.convertScaleAbs(sample.rgb, alpha=0.5))
    assert recogniser.template(sample).code @ recogniser.template(dim).code > 0.9


def test_the_same_cosine_scores_less_between_faces_of_a_crowded_kind(rng):
    axes = np.eye(32)
    recogniser = Embedding(lambda vector: vector, Cohort.fit(unit(axes[0] + rng.normal(0, 0.15, (300, 32)))))
    common, rare = ([recogniser.template(axes[kind] + 0.5 * axes[own]) for own in (2, 3)] for kind in (0, 1))
    assert recogniser.scores(common[0], common[1:]) < recogniser.scores(rare[0], rare[1:]) - 3


@pytest.mark.parametrize("size", [20, 100, 1000])
def test_a_threshold_admits_the_set_share_of_the_hardest_strangers(rng, size):
    thresholds = Thresholds.fit(
        [(rng.exponential(scale, 900_000), rng.choice(PAIRINGS, 900_000)) for scale in (0.5, 1.0)]
    )
    for strictness, rates in STRANGER_RATES.items():
        limits = thresholds.at(size, strictness)
        assert size * np.exp([-limits.named, -limits.possible]) == pytest.approx(rates, rel=0.3)


def test_a_stranger_seldom_leads_clearly(rng):
    scores = rng.exponential(2, (9000, 100))
    limits = Thresholds.fit([(scores.ravel(), rng.choice(PAIRINGS, scores.size))]).at(100)
    second, best = np.sort(scores)[:, -2:].T
    assert np.mean(best - second > limits.lead) == pytest.approx(STRANGER_RATES["normal"][1], rel=0.25)


def test_strangers_of_every_pairing_end_up_equally_far_from_the_threshold(rng):
    paired = rng.choice(PAIRINGS, 900_000)
    thresholds = Thresholds.fit([(rng.exponential(1, len(paired)) + np.array([0, -4, 6])[paired], paired)])
    np.testing.assert_allclose(thresholds.handicaps(0, np.array([0, 8, -40])), [0, 0, -4], atol=0.5)
    np.testing.assert_allclose(thresholds.handicaps(40, np.array([0, 8, -40])), [-4, -4, 6], atol=0.5)
