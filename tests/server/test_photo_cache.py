from dataclasses import replace

import numpy as np
import pytest

from facecore.errors import FacecoreError
from facecore.photo import save_photo
from facecore.server import photo_cache as module
from facecore.server.photo_cache import Scenes, Selection


@pytest.fixture
def upload(tmp_path, astronaut):
    save_photo(astronaut, tmp_path / "upload.png")
    return tmp_path / "upload.png"


def test_a_scene_is_made_once(upload):
    scenes, selection = Scenes(), Selection("a", upload)
    assert scenes.of(selection) is scenes.of(selection)


def test_a_scene_dropped_for_room_comes_back_with_its_clicked_face(upload, monkeypatch):
    first = Selection("a", upload)
    xy = tuple(np.reshape(Scenes().of(first).faces[0].box, (2, 2)).mean(axis=0))
    monkeypatch.setattr(module, "find_faces", lambda photo: [])
    scenes = Scenes(capacity_bytes=int(2.5 * Scenes().of(first).nbytes))
    clicked = scenes.of(replace(first, clicks_xy=(xy,)))
    for session in "bcd":
        scenes.of(Selection(session, upload))
    assert len(scenes) == 2
    again = scenes.of(replace(first, clicks_xy=(xy,)))
    assert again is not clicked
    np.testing.assert_array_equal(again.faces[0].box, clicked.faces[0].box)


def test_a_click_that_finds_a_known_face_does_not_add_it_twice(upload):
    scene = Scenes().of(Selection("a", upload))
    xy = tuple(np.reshape(scene.faces[0].box, (2, 2)).mean(axis=0))
    assert scene.searched_at(xy).faces == scene.faces


def test_a_group_keeps_cached_work_for_the_chosen_face_only(tmp_path, pair):
    save_photo(pair, tmp_path / "pair.png")
    scenes, first = Scenes(), Selection("a", tmp_path / "pair.png")
    assert scenes.of(first).face.photo is scenes.of(first).photo
    scenes.of(first).face.remember("work", lambda: "old")
    assert scenes.of(first).face.remember("work", lambda: "new") == "old"
    scenes.of(replace(first, chosen=1))
    assert scenes.of(first).face.remember("work", lambda: "new") == "new"


def test_a_photo_leaves_memory_with_its_file(upload):
    scenes = Scenes()
    scenes.of(Selection("a", upload))
    scenes.sweep()
    assert len(scenes) == 1
    upload.unlink()
    scenes.sweep()
    assert len(scenes) == 0


def test_a_deleted_upload_is_explained_without_its_path(upload):
    upload.unlink()
    with pytest.raises(FacecoreError, match=r"^Your photo has been deleted[^/]*$"):
        Scenes().of(Selection("a", upload))
