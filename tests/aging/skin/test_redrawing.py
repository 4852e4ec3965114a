import cv2
import numpy as np
import pytest

from facecore import reage
from facecore.aging.head import Head
from facecore.aging.schedule import aimed_age
from facecore.aging.skin.complexion import valleys
from facecore.aging.skin.redrawing import OwnSkin
from facecore.aging.skin.spots import age_spots
from facecore.aging.zones import crease_zone
from facecore.bundle import default_bundle
from facecore.geometry.filters import blur, luminance

NO_TREND = np.zeros((104, 80), np.float32)


@pytest.fixture(scope="module")
def own(example_face):
    return OwnSkin.of(Head(example_face("woman"), default_bundle()).complexion, 25, True, default_bundle())


def test_a_dark_line_is_a_valley_and_a_spot_or_a_ridge_is_not():
    line, spot = np.zeros((2, 41, 41), np.float32)
    line[20], spot[19:22, 19:22] = -0.2, -0.2
    in_line, in_spot, on_ridge = (valleys(blur(picture, 1))[0, 20, 20] for picture in (line, spot, -line))
    assert in_line > 0.01
    assert max(in_spot, on_ridge) < 0.05 * in_line


def test_skin_redrawn_at_its_own_age_is_unchanged(own):
    assert np.abs(own.redrawn(25, np.zeros_like(own.skin.valleys), NO_TREND).ratio).max() < 1e-4


def test_a_crease_is_drawn_where_its_valley_lies(own):
    groove = np.zeros(own.skin.bare.shape, np.float32)
    groove[58, 60:100] = -0.2  # across the forehead
    plain, creased = (own.redrawn(70, depth * valleys(blur(groove, 0.8)), NO_TREND).ratio for depth in (0, 1))
    down_the_forehead = luminance(creased - plain)[40:76, 70:90].mean(1)
    assert down_the_forehead.argmin() == 58 - 40
    assert down_the_forehead.min() < -0.04


def test_age_spots_are_few_brown_and_on_plain_skin(own, rng):
    spots = age_spots(own.skin.atlas, rng)
    dark = spots[..., 1] < -0.04
    assert 2 <= cv2.connectedComponents(dark.view(np.uint8))[0] - 1 <= 9
    assert (spots[dark, 2] < spots[dark, 0]).all()
    assert crease_zone(own.skin.atlas)[dark].min() > 0.2


@pytest.mark.parametrize(("name", "own_age"), [("woman", 25), ("man", 45), ("older-woman", 65)])
def test_two_years_change_little_beside_thirty(example_face, name, own_age):
    face = example_face(name).replace(age=own_age)
    *near, far = (np.abs(reage(face, own_age + years).astype(int) - face.photo).mean() for years in (-2, 2, 30))
    assert max(near) < 0.25 * far


@pytest.mark.parametrize("own_age", [0, 4, 12, 18, 25, 45, 70, 100])
def test_the_aimed_age_rises_with_the_target_and_stays_in_range(own_age):
    aims = np.array([aimed_age(own_age, target) for target in range(101)])
    assert aims[own_age] == own_age
    assert (np.diff(aims) > 0).all()
    assert 0 <= aims[0] < aims[-1] <= 100
