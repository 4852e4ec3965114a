"""`facecore turn`, and through it every export."""

import zipfile

import av
import cv2
import numpy as np
import pytest
import trimesh
from PIL import ExifTags, Image
from typer.testing import CliRunner

from facecore import FacecoreError, find_faces, turn
from facecore.cli import app
from facecore.geometry.filters import resized
from facecore.marks import ALTERED_NOTE
from facecore.photo import load_photo
from facecore.pose.exports import SWEEP_FRAMES
from facecore.pose.refit import fitted
from facecore.pose.views import view


@pytest.fixture
def run(example_paths, tmp_path):
    def run(name, *options):
        arguments = ["turn", str(example_paths[0]), "-o", str(tmp_path / name), "--size", "256", *options]
        return CliRunner().invoke(app, arguments), tmp_path / name

    return run


def test_a_picture_is_the_librarys(run, example_paths):
    face = find_faces(example_paths[0])[0]
    plain = load_photo(run("a.png", "--yaw", "-30", "--pitch", "10")[1])
    np.testing.assert_array_equal(plain, turn(face, -30, 10, size=256))
    paper = load_photo(run("b.png", "--yaw", "45", "--method", "paper", "--fitter", "aam")[1])
    np.testing.assert_array_equal(paper, turn(fitted(face, "aam"), 45, method="paper", size=256))
    changed = np.any(load_photo(run("c.png", "--yaw", "-30", "--pitch", "10", "--mesh")[1]) != plain, axis=2)
    assert 0.05 < changed.mean() < 0.25


def test_the_zip_holds_seven_views_in_order_and_their_sheet(run):
    with zipfile.ZipFile(run("views.zip", "--make", "zip")[1]) as archive:
        *views, sheet = (load_photo(archive.read(name)) for name in sorted(archive.namelist()))
    assert len(views) == 7
    assert [find_faces(view)[0].yaw for view in views[1:6]] == pytest.approx([-45, -22.5, 0, 22.5, 45], abs=8)
    assert sheet.shape == load_photo(run("sheet.png", "--make", "sheet")[1]).shape


def test_the_animation_loops_through_both_sides_and_is_marked(run):
    with Image.open(run("turn.webp", "--make", "animation")[1]) as animation:
        assert animation.info["loop"] == 0
        assert animation.getexif()[ExifTags.Base.ImageDescription] == ALTERED_NOTE
        for quarter, yaw in ((1, 45), (3, -45)):
            animation.seek(quarter * SWEEP_FRAMES // 4)
            assert find_faces(animation.convert("RGB"))[0].yaw == pytest.approx(yaw, abs=8)


def test_a_film_of_the_whole_photo_starts_at_the_photo(run, example_paths):
    with av.open(run("turn.mp4", "--make", "mp4", "--frame", "photo", "--size", "128")[1]) as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
    photo = resized(load_photo(example_paths[0]), frames[0].shape)
    first, turned = (cv2.absdiff(frames[index], photo).mean() for index in (0, SWEEP_FRAMES // 4))
    assert len(frames) == SWEEP_FRAMES and first < 0.7 * turned


def test_the_model_faces_the_viewer_with_its_texture_in_place(run):
    model = trimesh.load_scene(run("head.glb", "--make", "glb")[1], process=False).to_mesh()
    nose = model.vertices[model.vertices[:, 2].argmax()]
    assert abs(nose[0]) < 0.006 and 0.2 < np.ptp(model.vertices[:, 1]) < 0.35  # metres
    marks = [np.linalg.norm(model.vertices[:, :2] - nose[:2] - [0, up], axis=1).argmin() for up in (0.075, -0.036)]
    assert model.vertex_normals[marks[0], 2] > 0.8
    red, green = model.visual.material.to_color(model.visual.uv[marks])[:, :2].astype(float).T
    assert red[1] / green[1] > red[0] / green[0] + 0.1  # the lip is redder than the forehead
    assert model.edges_unique_length.max() < 0.03 and model.face_normals[:, 2].min() > 0  # a shard is long, or folds


def test_the_whole_photo_is_named_by_both_angles_and_a_rough_view_is_mentioned(example_paths, tmp_path):
    options = ["--yaw", "-50", "--pitch", "10", "--frame", "photo"]
    result = CliRunner().invoke(app, ["turn", str(example_paths[0]), "-o", str(tmp_path), *options])
    assert result.exit_code == 0 and "looks stretched" in result.stderr
    [written] = tmp_path.iterdir()
    wanted = view(find_faces(example_paths[0])[0], -50, 10, frame="photo").picture
    assert written.name == "1-woman-yaw-50-pitch10.jpg" and cv2.absdiff(load_photo(written), wanted).mean() < 1.5


def test_mistakes_are_explained_and_write_nothing(run, tmp_path):
    assert "67.5" in run("a.jpg", "--yaw", "80")[0].stderr
    assert "only sideways" in run("b.zip", "--make", "zip", "--method", "paper", "--pitch", "5")[0].stderr
    error = run("c.jpg", "--make", "glb")[0].exception
    assert isinstance(error, FacecoreError) and "end its name in .glb" in str(error)
    assert "--yaw" in str(run("d.jpg", "--make", "sheet", "--yaw", "30")[0].exception)
    assert "--mesh" in str(run("e.glb", "--make", "glb", "--mesh")[0].exception)
    assert "--frame" in str(run("f.zip", "--make", "zip", "--frame", "photo")[0].exception)
    assert list(tmp_path.iterdir()) == []
