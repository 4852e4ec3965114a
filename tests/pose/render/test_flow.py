import numpy as np
import pytest

from facecore.geometry.warp import pixel_places
from facecore.pose.render.flow import ways_back
from facecore.pose.render.grid import X, Y, read_at
from facecore.pose.render.spline import thin_plate


@pytest.mark.parametrize("heading", [1, -1, 1j, -1j, 0.8 - 0.6j])
def test_the_way_back_undoes_a_smooth_move(heading):
    def moves(places):
        bump = 6 * np.exp(-np.sum((places - [60, 40]) ** 2, axis=2, keepdims=True) / 400)
        return (bump * [heading.real, heading.imag]).astype(np.float32)

    places = pixel_places((80, 120))
    sources = places + ways_back(moves(2 * pixel_places((40, 60)) + 0.5), complex(heading), (120, 80), 1)
    np.testing.assert_allclose(sources + moves(sources), places, atol=0.1)


@pytest.mark.parametrize("way", [1, -1])
def test_what_moves_hides_what_it_overtakes(way):
    moves = np.zeros((4, 100, 2), np.float32)
    moves[:, 40:60, 0] = 10 * way
    back = ways_back(moves, complex(way), (100, 4), 1)[0, ::way, 0]
    np.testing.assert_allclose(back[51:69], -10 * way, atol=1e-3)
    np.testing.assert_allclose(back[71:], 0, atol=1e-3)


def test_the_spline_keeps_a_plane_and_passes_by_a_slack_knot(rng):
    knots, slack = rng.uniform(-0.8, 0.8, (30, 2)), np.r_[1e3, np.zeros(29)]
    values = (knots @ [0.3, -0.2] + np.eye(30)[0])[:, None]
    np.testing.assert_allclose(thin_plate(knots, values, slack)[8:-8, 8:-8], (0.3 * X - 0.2 * Y)[8:-8, 8:-8], atol=5e-3)
    assert read_at(thin_plate(knots, values, 0 * slack), knots[:1]) == pytest.approx(values[0], abs=0.05)
