import numpy as np
import pytest

from facecore import find_faces
from facecore.bundle import default_bundle
from facecore.face.masks import Masks
from facecore.face.parsing import Parsing
from facecore.face.texture import Texture, sharpness
from facecore.geometry.align import Frame, resample
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import blur


def parsing(face):
    return Parsing.of(face, default_bundle())


def texture(face, atlas):
    return Texture.of(face.photo, atlas.with_rim(face.landmarks), parsing(face), atlas)


@pytest.mark.parametrize("name", ["woman", "young-man"])
@pytest.mark.parametrize(
    ("place", "expected"),
    [(0.22 + 0.05j, [1, 0, 0]), (-0.4j, [1, 0, 0]), (0.62j, [0, 1, 0]), (-0.72j, [0, 0, 1]), (0.85, [0, 0, 0])],
    ids=["cheek", "forehead", "neck", "hair", "backdrop"],
)
def test_each_part_of_a_portrait_is_in_its_own_mask(example_face, name, place, expected):
    face = example_face(name)
    masks = Masks.of(parsing(face), face.photo, face.frame.scale)
    at = face.frame.origin + face.frame.axis * place
    found = [plane[int(at.imag), int(at.real)] for plane in (masks.face_skin, masks.body_skin, masks.hair)]
    assert found == pytest.approx(expected, abs=0.3)


def test_the_masks_of_a_turned_view_are_the_photos_masks_turned(astronaut):
    face, view = find_faces(astronaut)[0], Frame(330 + 5j, 0.5j)
    whole = Masks.of(parsing(face), astronaut, face.frame.scale)
    part = Masks.of(parsing(face).inside(view), resample(astronaut, view, (400, 420)), 2 * face.frame.scale)
    expected, found = resample(whole.hair, view, (400, 420)) > 0.5, part.hair > 0.5
    assert np.sum(expected & found) / np.sum(expected | found) > 0.93


def test_what_the_photo_cuts_off_is_hidden_and_filled_with_skin(astronaut, mesh):
    atlas = atlas_of(mesh, 80)
    cut = texture(find_faces(astronaut[:155])[0], atlas)
    x, y = atlas.places
    chin, nose = (np.abs(x) < 0.1) & (y > 0.4), np.hypot(x, y) < 0.1
    assert cut.visible[chin].max() == 0
    assert cut.visible[nose].min() > 0.9
    np.testing.assert_allclose(cut.rgb[chin].mean(0), cut.skin_colour(atlas), atol=50)


def test_sharpness_falls_with_blur_but_not_with_exposure(example_face, mesh):
    atlas = atlas_of(mesh, 160)
    rgb = texture(example_face("woman"), atlas).rgb
    assert sharpness(blur(rgb, 2), atlas) < 0.7 * sharpness(rgb, atlas)
    assert sharpness(rgb // 2, atlas) == pytest.approx(sharpness(rgb, atlas), rel=0.1)
