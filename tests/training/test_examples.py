import numpy as np
import pytest

from facecore.geometry import regions
from facecore.geometry.align import Frame, Window
from facecore.training.composite import BACKDROP_RGB, CroppedHead, portrait
from facecore.training.examples import RECIPES


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_an_example_averages_enough_people_who_may_be_shown(recipe):
    people, source = {start[:3] for start in recipe.sitters.split()}, recipe.folder.partition("/")[0]
    assert source in ("london", "fgnet", "faker")
    assert len(people) >= (8 if source == "fgnet" else 4)
    assert source != "london" or all(int(person) % 2 for person in people)
    assert recipe.body is None or (source != "fgnet" and int(recipe.body) % 2)


def test_a_portrait_weighs_its_sitters_equally_and_drops_their_backgrounds(mesh):
    window, sitters = Window(2.1, 160), []
    for level, size in ((40, 0.9), (80, 1), (120, 1), (200, 1.1)):
        points = window.frame.inward(Frame(0, size).outward(mesh.mean_shape))[:, :2]
        skin = regions.region_mask(points, [regions.OVAL], (160, 160))
        sitters.append(CroppedHead(np.dstack([level * skin] * 3), points, skin, np.zeros_like(skin)))
    picture = portrait(sitters, window, None)
    np.testing.assert_allclose(picture[70:90, 70:90], 110, atol=1)
    np.testing.assert_allclose(picture[60, 30], BACKDROP_RGB, atol=6)
