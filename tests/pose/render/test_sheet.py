import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from facecore.pose.render.grid import X
from facecore.pose.render.sheet import CELLS, KINK_CELLS, Sheet, in_cells


def test_the_sheet_agrees_with_sparse_least_squares(rng):
    springs = np.pad(rng.uniform(0, 1, np.subtract(X.shape, 12)) ** 4, 6, constant_values=1e6)
    pulls = np.pad(rng.normal(size=(CELLS - 4, CELLS - 4)), 2)
    same = sparse.eye(CELLS)
    first, second = (sparse.csr_array(np.diff(np.eye(CELLS), order, axis=0)) for order in (1, 2))
    terms = [(2, same, first), (5, first, same), (3, same, second), (3 * 1.4**2, first, first)]
    system = sparse.diags(in_cells(springs).ravel().astype(float))
    system += sum(weight * sparse.kron(down.T @ down, across.T @ across) for weight, down, across in terms)
    expected = spsolve(system.tocsc(), pulls.ravel()).reshape(pulls.shape)
    sheet = Sheet.of(springs, *(np.full(X.shape, weight) for weight in (2, 5, 3)))
    blurred = ndimage.gaussian_filter1d(expected, KINK_CELLS, axis=0, radius=1)
    np.testing.assert_allclose(sheet.settled(pulls), blurred, atol=1e-4)


def test_a_soft_band_takes_the_stretch():
    springs, even = np.where(np.abs(X) > 1, 1e4, 1e-9), np.ones(X.shape)
    stiffness = np.where(np.abs(X - 0.5) < 0.1, 0.01, 10)
    moves = Sheet.of(springs, stiffness, even, 1e-3 * even).settled(in_cells(springs * (X > 0)))[CELLS // 2]
    across = in_cells(X)[0]
    assert moves[across < 0.35].max() < 0.05 and moves[across > 0.65].min() > 0.95
