import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp, resized


@pytest.mark.parametrize("sigma_px", [1, 4, 9, 20])
@pytest.mark.parametrize("shape_hw", [(512, 512), (301, 403)])
def test_blur_agrees_with_scipy_away_from_the_border(astronaut, sigma_px, shape_hw):
    grey = luminance(astronaut)[: shape_hw[0], : shape_hw[1]].astype(np.float32)
    assert np.abs(blur(grey, sigma_px) - gaussian_filter(grey, sigma_px))[50:-50, 50:-50].mean() < 1


@pytest.mark.parametrize("sigma_px", [1, 8])
def test_local_mean_fills_a_hole_from_the_weighted_pixels_nearby(sigma_px):
    picture, weight = np.full((64, 160, 3), 50, np.float32), np.ones((64, 160), np.float32)
    picture[:, 80:], picture[20:40, 10:30], weight[20:40, 10:30] = 150, 255, 0
    filled = local_mean(picture, weight, sigma_px)
    np.testing.assert_allclose(filled[20:40, 10:30], 50, atol=3)
    np.testing.assert_allclose(filled[:, 130:], 150, atol=3)


def test_ramp_is_level_beyond_its_ends_and_runs_either_way():
    values = np.array([0, 2, 2.5, 3, 4, 9])
    np.testing.assert_allclose(ramp(values, 2, 4), [0, 0, 0.15625, 0.5, 1, 1])
    np.testing.assert_allclose(ramp(values, 4, 2), 1 - ramp(values, 2, 4))


@pytest.mark.parametrize(("radius_px", "width"), [(0, 10), (3, 16), (-3, 4)])
def test_grown_moves_each_edge_by_the_radius(radius_px, width):
    assert grown(np.pad(np.ones((10, 10), np.uint8), 10), radius_px)[15].sum() == width


def test_resizing_keeps_every_place_where_it_was(rng):
    for height, width, new_height, new_width in np.exp(rng.uniform(0, 6, (200, 4))).astype(int).tolist():
        assert resized(np.zeros((height, width, 3), np.uint8), (new_height, new_width)).shape == (
            new_height,
            new_width,
            3,
        )
    slope = np.tile(np.arange(1039, dtype=np.float32), (1039, 1))
    np.testing.assert_allclose(resized(slope, (90, 90))[0, :-1], (np.arange(89) + 0.5) * 1039 / 90 - 0.5, atol=1)
