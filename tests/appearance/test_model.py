import numpy as np
import pytest

from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel, Subspace, frontal_shape, texture_vector
from facecore.bundle import default_bundle
from facecore.geometry import regions
from facecore.geometry.align import Frame, rotation_matrix
from facecore.geometry.atlas import atlas_of


def test_frontal_shape_undoes_place_size_and_pose(mesh):
    posed = Frame(90 + 40j, 100 + 60j).outward(mesh.mean_shape @ rotation_matrix(30, 0).T)
    shape, pose_expression = frontal_shape(posed, mesh)
    np.testing.assert_allclose(shape, mesh.mean_shape, atol=1e-4)
    assert pose_expression[3:] == pytest.approx([1, 1, 0], abs=1e-3)


def test_raised_mouth_corners_read_as_a_smile(mesh):
    smiling = mesh.mean_shape.copy()
    smiling[regions.MOUTH_CORNERS, 1] -= 0.03
    assert frontal_shape(smiling, mesh)[1][0] > frontal_shape(mesh.mean_shape, mesh)[1][0] + 0.5


def test_exposure_drops_out_of_the_texture_vector(example_face, mesh):
    atlas = atlas_of(mesh, APPEARANCE_FACE_PX)
    face = example_face("woman")
    rgb = atlas.unwrap(face.photo, atlas.with_rim(face.landmarks))
    bright, dim = texture_vector(rgb, mesh), texture_vector((rgb * 0.6).astype(np.uint8), mesh)
    assert np.linalg.norm(bright - dim) < 0.15 * np.linalg.norm(bright)


def test_a_smile_is_regressed_out_even_where_it_goes_with_age(rng):
    age = rng.normal(size=(300, 1))
    smile, (aging, smiling) = age + rng.normal(size=(300, 1)), rng.normal(size=(2, 12))
    subspace = Subspace.fit(5 + age * aging + smile * smiling, smile, np.c_[np.ones(300), age], 1)
    young, old = subspace.encode(5 + np.array([3 * smiling, aging]), np.array([[3], [0]]))
    np.testing.assert_allclose(subspace.change(old - young), aging, atol=1e-3)


def test_the_packaged_model_encodes_the_change_that_it_decodes(rng):
    model, code = AppearanceModel.load(default_bundle()), rng.normal(size=200)
    shape, texture = model.change(code)
    assert (len(model.shape.modes), shape.shape) == (20, (468, 3))
    encoded = model.encode(model.shape.mean + shape.ravel(), model.texture.mean + texture, np.zeros(6))
    np.testing.assert_allclose(encoded, code, atol=0.01)
