import cv2
import numpy as np
import pytest

from facecore import age_study, find_faces, reage
from facecore.bundle import default_bundle
from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.filters import blur, grown, luminance

LAMP = np.array([1, 0.7, 0.42])


@pytest.fixture(scope="module")
def man(example_face):
    return example_face("young-man").replace(age=25)


def area(face, part, grow_px=-6):
    chance = Parsing.of(face, default_bundle()).seen_through(Frame(0, 1), face.photo.shape, part)
    return grown(chance, grow_px) > 0.8


def refound(face, photo):
    return find_faces(np.clip(photo, 0, 255).astype(np.uint8))[0].replace(age=face.age, sex=face.sex)


def greyed(face):
    on, off = (reage(face, 80, grey_hair=amount, hairline=0) for amount in (1, 0))
    return cv2.absdiff(on, off).max(2) > 12


def outline(face, corners):
    points = face.frame.outward(np.array(corners))
    return regions.region_mask(points, [range(len(points))], face.photo.shape) > 0.5


def forehead_height(picture):
    face = find_faces(picture)[0]
    x, y = face.frame.inward(np.argwhere(area(face, Part.SKIN, 0))[:, ::-1]).T
    return -y[np.abs(x) < 0.25].min()


def test_hair_greys_with_its_strands_unless_told_not_to(example_face):
    face = example_face("smiling-woman")
    hair = area(face, Part.HAIR)
    before, off, grey = (p[hair].astype(float) for p in (face.photo, reage(face, 75, grey_hair=0), reage(face, 75)))
    assert abs(off.mean() - before.mean()) < 4
    assert grey.mean() > 1.8 * before.mean()
    assert grey[:, 1].std() > before[:, 1].std()


def test_nearly_all_the_hair_greys_and_nothing_round_it(man):
    changed = greyed(man)
    assert changed[area(man, Part.HAIR)].mean() > 0.95
    assert changed[area(man, Part.OTHER) | area(man, Part.CLOTHES)].mean() < 0.002


@pytest.mark.parametrize("name", ["young-man", "smiling-woman"])
def test_grey_hair_takes_the_colour_of_a_lamp(example_face, name):
    face = example_face(name).replace(age=25)
    hair = area(face, Part.HAIR)
    plain, lit = (reage(f, 85, hairline=0)[hair].mean(0) for f in (face, refound(face, face.photo * LAMP)))
    assert plain[0] / plain[2] < 1.3
    np.testing.assert_allclose(lit / lit[0], plain / plain[0] * LAMP, atol=0.09)


def test_grey_hair_is_as_dim_as_the_room(man):
    hair = area(man, Part.HAIR)
    bright, dim = (reage(face, 85, hairline=0)[hair].mean() for face in (man, refound(man, man.photo * 0.35)))
    assert 0.25 < dim / bright < 0.45


def test_hair_is_salt_and_pepper_before_it_is_white(man):
    hair = area(man, Part.HAIR)
    levels = [luminance(reage(man, age, hairline=0)).astype(np.float32) for age in (25, 58, 90)]
    dark, mixed, white = (level[hair].mean() for level in levels)
    contrasts = [(level - blur(level, 3))[hair].std() / level[hair].mean() for level in levels[1:]]
    assert dark + 15 < mixed < white - 15
    assert contrasts[0] > 1.15 * contrasts[1]


def test_red_hair_leaves_no_red_and_turns_nowhere_blue(example_face):
    face = example_face("smiling-woman").replace(age=25)
    hair = area(face, Part.HAIR, 0)
    red = refound(face, face.photo * (1 + blur(hair.astype(np.float32), 2)[..., None] * [1.5, 0, -0.4]))
    reds, _, blues = reage(red, 90, hairline=0)[hair].T.astype(int)
    assert np.mean(reds > 1.8 * blues + 20) < 0.03
    assert np.mean(blues > reds + 15) < 0.002


def test_a_dark_cap_is_not_greyed(man):
    cap = outline(man, [[-0.62, -0.42], [-0.55, -0.85], [-0.3, -1.05], [0.3, -1.05], [0.55, -0.85], [0.62, -0.42]])
    ribs = 1 + 0.25 * np.sin(np.arange(cap.shape[1]) * 150 / man.frame.scale)
    capped = refound(man, np.where(cap[..., None], ribs[:, None] * [35, 40, 70], man.photo))
    assert greyed(capped)[grown(cap.view(np.uint8), -6) > 0].mean() < 0.05


def test_the_hairline_goes_back_as_far_as_asked(man):
    kept, some, far = (forehead_height(reage(man, 60, hairline=amount)) for amount in (0, 0.4, 1))
    assert abs(kept - forehead_height(man.photo)) < 0.025
    assert kept + 0.02 < some < far - 0.03


def test_by_default_it_goes_back_for_men_far_more_than_for_women(man):
    def moved(face, **options):
        return cv2.absdiff(reage(face, 80, **options), reage(face, 80, **options | {"hairline": 0})).mean()

    assert moved(man) > 2 * moved(man.replace(sex="female")) > 0
    assert moved(man, variation=1) != moved(man, variation=2)
    assert moved(man, method="guided") == 0


def test_a_receded_hairline_comes_forward_again_unless_it_is_kept(man):
    receded = refound(man.replace(age=65), reage(man, 65, hairline=0.6))
    kept, young = (forehead_height(reage(receded, 35, hairline=amount)) for amount in (0, None))
    assert young < kept - 0.02


def test_bared_scalp_has_the_colour_of_the_skin(man):
    bald = find_faces(reage(man, 25, hairline=1))[0]
    bared = area(bald, Part.SKIN, -3) & area(man, Part.HAIR, 0)
    scalp, skin = bald.photo[bared].mean(0), man.photo[area(man, Part.SKIN)].mean(0)
    assert bared.sum() > 0.02 * man.frame.scale**2
    np.testing.assert_allclose(scalp / scalp.sum(), skin / skin.sum(), atol=0.02)
    assert not age_study(man, 25, hairline=1).is_portrait


def test_grey_hair_regains_a_colour_that_can_be_chosen(example_face):
    face = example_face("older-woman")
    hair = area(face, Part.HAIR, -12)
    guessed, black, red = (reage(face, 30, hair_colour=c)[hair].mean(0) for c in (None, "#1c1816", "#903818"))
    assert black.mean() < guessed.mean() < 0.7 * face.photo[hair].mean()
    assert red[0] > 2 * red[2]
    assert black[0] < 1.5 * black[2]


def test_dye_leaves_the_skin_and_coloured_hair_alone(example_face, man):
    old = example_face("older-woman")
    for face, part in ((old, Part.SKIN), (man.replace(age=60), Part.HAIR)):
        on, off = (reage(face, 42, grey_hair=amount, hair_colour="#903818") for amount in (1, 0))
        assert np.mean(cv2.absdiff(on, off).max(2)[area(face, part, -12)] > 12) < 0.02
