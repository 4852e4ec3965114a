import numpy as np
import pytest

from facecore.geometry import regions
from facecore.geometry.align import Frame, rotation_matrix
from facecore.geometry.atlas import FACE_BOTTOM, NECK_BOTTOM, atlas_of
from facecore.geometry.mesh import MIRROR_XYZ, Mesh, signed_areas
from facecore.geometry.warp import pixel_places


def test_the_mean_face_is_symmetric_one_unit_high_and_faces_us(mesh):
    np.testing.assert_allclose(mesh.mean_shape[mesh.mirror] * MIRROR_XYZ, mesh.mean_shape, atol=1e-6)
    assert mesh.mean_shape[regions.CHIN, 1] - mesh.mean_shape[regions.FOREHEAD_TOP, 1] == pytest.approx(1)
    assert (signed_areas(mesh.mean_shape, mesh.triangles) > 0).all()


@pytest.mark.parametrize("pair", [regions.EYES, regions.BROWS, regions.CHEEKS])
def test_paired_regions_mirror_each_other_with_the_pictures_left_first(mesh, pair):
    assert mesh.mirror[pair[0]].tolist() == pair[1]
    assert (mesh.mean_shape[pair[0], 0] < 0).all()


def test_fitting_a_mesh_undoes_place_size_and_turn(mesh):
    heads = [size * mesh.mean_shape @ rotation_matrix(yaw, 0).T + 50 for size, yaw in ((90, 8), (200, -8))]
    fitted = Mesh.fit(np.array(heads), mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    np.testing.assert_allclose(fitted.mean_shape, mesh.mean_shape, atol=0.005)
    assert set(map(frozenset, fitted.triangles)) == set(map(frozenset, mesh.triangles))


@pytest.mark.parametrize("bottom", [FACE_BOTTOM, NECK_BOTTOM])
def test_the_atlas_has_no_holes_from_forehead_to_neck(mesh, bottom):
    atlas = atlas_of(mesh, 80, bottom)
    x, y = atlas.places
    assert atlas.raster.covered[(np.abs(x) < 0.3) & (y > -0.68) & (y < bottom - 0.1)].all()


@pytest.mark.parametrize("axis", [60, 90j, -200 + 100j])
def test_unwrapping_lines_a_face_up_at_any_size_and_roll(mesh, axis):
    atlas, frame = atlas_of(mesh, 80), Frame(250 + 260j, axis)
    picture = frame.inward(pixel_places((500, 500))).astype(np.float32)
    texture = atlas.unwrap(picture, atlas.with_rim(frame.outward(mesh.mean_shape)))
    error = np.abs(texture - atlas.places.transpose(1, 2, 0))[atlas.raster.covered]
    assert np.quantile(error, 0.95) < 0.003
    assert not texture[~atlas.raster.covered].any()
