import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import Delaunay
from skimage import transform

from facecore.geometry.filters import blur
from facecore.geometry.mesh import clockwise
from facecore.geometry.warp import Raster, pixel_places

SIZE_WH = 80, 60
GRID = np.array([(x, y) for x in np.linspace(-6, 86, 4) for y in np.linspace(-6, 66, 4)])
TRIANGLE = np.array([[2.0, 2], [70, 2], [2, 50]])


def raster_of(points):
    return Raster.of(points, clockwise(points, Delaunay(points).simplices), SIZE_WH)


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_interpolation_agrees_with_scipy_on_any_mesh(seed):
    rng = np.random.default_rng(seed)
    points, values = GRID + rng.uniform(-5, 5, GRID.shape), rng.uniform(0, 1, (len(GRID), 2))
    raster = raster_of(points)
    error = np.abs(raster.interpolate(values) - LinearNDInterpolator(points, values)(pixel_places(SIZE_WH[::-1])))
    assert raster.covered.all()
    assert np.median(error) < 1e-5
    assert np.quantile(error, 0.99) < 0.05  # a pixel on an edge may go to either triangle


def test_warp_agrees_with_scikit_image(astronaut, rng):
    picture = blur(astronaut.astype(np.float32), 1)
    points, source = GRID + rng.uniform(-5, 5, GRID.shape), GRID + np.array([190, 80]) + rng.uniform(-5, 5, GRID.shape)
    mapping = transform.PiecewiseAffineTransform.from_estimate(points, source)
    expected = transform.warp(picture, mapping, output_shape=SIZE_WH[::-1], order=1)
    assert np.abs(raster_of(points).warp(picture, source) - expected).mean() < 0.2


def test_a_near_triangle_hides_a_far_one_in_either_order():
    points = np.c_[np.vstack([TRIANGLE, TRIANGLE]), [5, 5, 5, -5, -5, -5]]
    for triangles in ([[0, 1, 2], [3, 4, 5]], [[3, 4, 5], [0, 1, 2]]):
        assert set(Raster.of(points, np.array(triangles), SIZE_WH).corners[:, 10, 10]) == {3, 4, 5}


def test_a_triangle_seen_from_behind_is_not_drawn():
    points = np.vstack([TRIANGLE, [70, 50]])
    covered = Raster.of(points, np.array([[0, 1, 2], [1, 2, 3]]), SIZE_WH).covered
    assert covered[10, 10]
    assert not covered[45, 65]
