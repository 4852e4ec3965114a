import cv2
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from facecore.aging.skin import detail
from facecore.aging.skin.detail import COLUMNS, PATCH_PX, ROWS, DetailBank, choose_donors, solve_poisson, stitch
from facecore.geometry.filters import blur
from facecore.training.packing import joined


def bank_of(layers, usable=None):
    levels = np.rint(np.array(layers) * detail.LEVELS_PER_LOG + 128).clip(0, 255).astype(np.uint8)
    files = [cv2.imencode(".jpg", layer, [cv2.IMWRITE_JPEG_QUALITY, 100])[1].tobytes() for layer in levels]
    usable = np.ones((len(files), ROWS, COLUMNS), bool) if usable is None else usable
    return DetailBank(
        **joined("layers", files),
        usable=usable,
        crepe=np.zeros(0),
        female=np.arange(len(files)) % 2 == 0,
        smiles=np.arange(len(files)),
        depth_weights=np.zeros(4),
    )


def choose(target, bank, allowed=(True, True, True), variation=0):
    return choose_donors(target, bank, np.outer(np.where(allowed, 0, 9), np.ones(ROWS)), variation)


@pytest.fixture
def skins(rng):
    return np.array([blur(rng.normal(size=(ROWS * PATCH_PX, COLUMNS * PATCH_PX)), 3) for _ in range(3)])


def test_descriptor_distance_is_equation_10_at_equal_gain(rng):
    side = detail.SEARCH_PATCH_PX
    pictures, cell = rng.normal(size=(2, ROWS * side, COLUMNS * side)), np.s_[2 * side : 3 * side, side : 2 * side]
    weights = np.array([1, detail.GRADIENT_WEIGHT, detail.GRADIENT_WEIGHT])
    terms = [np.array([plane[cell] for plane in (picture, *np.gradient(picture))]) for picture in pictures]
    first, second = (term / np.sqrt(weights @ np.sum(term**2, axis=(1, 2))) for term in terms)
    ours = detail.patch_descriptors(pictures * [[[1]], [[5]]])[:, 2, 1]
    assert np.sum((ours[0] - ours[1]) ** 2) == pytest.approx(weights @ np.sum((first - second) ** 2, axis=(1, 2)))


def test_faint_creases_find_the_donor_who_has_them_deep(skins):
    bank = bank_of([*skins[:2], skins[2] * 0.1])
    assert (choose(0.1 * bank.small_layers[1], bank) == 1).all()
    assert (choose(0.1 * bank.small_layers[1], bank, allowed=(True, False, True)) != 1).all()


def test_mirrored_patches_share_the_donor_that_suits_both(skins):
    left = np.arange(skins.shape[2]) < skins.shape[2] // 2
    bank = bank_of([np.where(left, skins[0], -skins[0]), np.where(left, -skins[0], skins[0]), skins[0] + skins[1]])
    assert (choose(bank_of(skins).small_layers[0], bank) == 2).all()


def test_a_patch_is_left_empty_with_its_twin_where_no_donor_is_usable(skins):
    usable = np.ones((3, ROWS, COLUMNS), bool)
    usable[:, 4, 0] = False
    bank = bank_of(skins, usable)
    assert np.argwhere(choose(bank.small_layers[0], bank) < 0).tolist() == [[4, 0], [4, COLUMNS - 1]]


def test_the_best_match_is_passed_over_if_it_would_leave_a_seam(skins):
    upper = np.arange(skins.shape[1])[:, None] < 4 * PATCH_PX
    joins_smoothly = np.where(np.roll(upper, 16) | upper, skins[0], 0.7 * skins[1] + 0.7 * skins[2])
    usable = np.ones((3, ROWS, COLUMNS), bool)
    usable[1:, :4] = False
    bank = bank_of([skins[0], skins[1], joins_smoothly], usable)
    chosen = choose(bank_of([np.where(upper, skins[0], skins[1])]).small_layers[0], bank)
    assert chosen[3:5, COLUMNS // 2].tolist() == [0, 2]


def test_a_variation_is_repeatable_and_differs_from_others(skins):
    bank = bank_of(skins)
    choices = [choose(bank.small_layers.mean(0), bank, variation=n).tobytes() for n in (1, 1, 2, 3, 4, 5)]
    assert choices[0] == choices[1]
    assert len(set(choices)) > 1


@pytest.mark.parametrize("shape_hw", [(12, 8), (6, 20)])
def test_the_poisson_solve_agrees_with_a_sparse_least_squares_solve(rng, shape_hw):
    height, width = shape_hw
    across, down = rng.normal(size=(height, width - 1)), rng.normal(size=(height - 1, width))
    along_y, along_x = (np.diff(np.eye(n), axis=0) for n in shape_hw)
    slopes = sparse.vstack([sparse.kron(np.eye(height), along_x), sparse.kron(along_y, np.eye(width))]).tocsc()[:, 1:]
    expected = np.r_[0, spsolve(slopes.T @ slopes, slopes.T @ np.r_[across.ravel(), down.ravel()])]
    np.testing.assert_allclose(solve_poisson(across, down).ravel(), expected - expected.mean(), atol=1e-8)


def test_blending_removes_the_steps_between_patches_and_keeps_their_creases(skins):
    pasted, blended = stitch(np.indices((ROWS, COLUMNS)).sum(0) % 2, bank_of([skins[0] / 2 + 0.2, skins[0] / 2 - 0.2]))
    assert np.abs(np.diff(pasted)).max() > 0.35
    assert np.abs(blended - (skins[0] - skins[0].mean()) / 2).mean() < 0.01


def test_the_detail_ratio_keeps_a_crease_and_drops_the_light():
    levels = np.tile(np.linspace(4, 5, 200, dtype=np.float32), (200, 1))
    levels[100] -= 0.3
    ratio = detail.detail_ratio(levels, 200)[:, 40:-40]
    np.testing.assert_allclose(ratio[100], -0.28, atol=0.03)
    np.testing.assert_allclose(ratio[:60], 0, atol=0.005)


def test_a_donor_of_another_expression_or_a_mans_chin_costs_more(skins):
    costs = bank_of(skins).misfit("female", smile=2)
    forehead, mouth = costs[:, 0], costs[:, detail.REGIONS["mouth"].start]
    assert forehead[0] == forehead[2] == 0
    assert mouth[2] == 0 < mouth[0] < mouth[1]
