from dataclasses import replace

import numpy as np
import pytest

from facecore.aging.prepared import PreparedPerson
from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.photo import save_photo
from facecore.server import photo_cache as module
from facecore.server.photo_cache import PhotoCache, Selection


@pytest.fixture
def upload(tmp_path, astronaut):
    save_photo(astronaut, tmp_path / "upload.png")
    return tmp_path / "upload.png"


def test_a_photo_is_made_once(upload):
    photo_cache, selection = PhotoCache(), Selection("a", upload)
    assert photo_cache.of(selection) is photo_cache.of(selection)


def test_a_photo_dropped_for_room_comes_back_with_its_clicked_face(upload, monkeypatch):
    first = Selection("a", upload)
    xy = tuple(np.reshape(PhotoCache().of(first).faces[0].box, (2, 2)).mean(axis=0))
    monkeypatch.setattr(module, "find_faces", lambda photo: [])
    photo_cache = PhotoCache(capacity_bytes=int(2.5 * PhotoCache().of(first).nbytes))
    clicked = photo_cache.of(replace(first, clicks_xy=(xy,)))
    for session in "bcd":
        photo_cache.of(Selection(session, upload))
    assert len(photo_cache) == 2
    again = photo_cache.of(replace(first, clicks_xy=(xy,)))
    assert again is not clicked
    np.testing.assert_array_equal(again.faces[0].box, clicked.faces[0].box)


def test_a_click_that_finds_a_known_face_does_not_add_it_twice(upload):
    decoded = PhotoCache().of(Selection("a", upload))
    xy = tuple(np.reshape(decoded.faces[0].box, (2, 2)).mean(axis=0))
    assert decoded.searched_at(xy).faces == decoded.faces


def test_a_group_keeps_cached_work_for_the_chosen_face_only(tmp_path, pair):
    save_photo(pair, tmp_path / "pair.png")
    photo_cache, first = PhotoCache(), Selection("a", tmp_path / "pair.png")
    assert photo_cache.of(first).face.photo is photo_cache.of(first).photo

    def work():
        return photo_cache.of(first).face.prepared(PreparedPerson.of, default_bundle())

    kept = work()
    assert work() is kept
    photo_cache.of(replace(first, chosen=1))
    assert work() is not kept


def test_a_photo_leaves_memory_with_its_file(upload):
    photo_cache = PhotoCache()
    photo_cache.of(Selection("a", upload))
    photo_cache.sweep()
    assert len(photo_cache) == 1
    upload.unlink()
    photo_cache.sweep()
    assert len(photo_cache) == 0


@pytest.mark.parametrize("gone", ["from its slot", "from the disk"])
def test_a_photo_that_goes_while_it_is_decoded_is_not_kept(upload, monkeypatch, gone):
    def remove_meanwhile(photo):
        photo_cache.forget(selection) if gone == "from its slot" else upload.unlink()
        return []

    photo_cache, selection = PhotoCache(), Selection("a", upload)
    monkeypatch.setattr(module, "find_faces", remove_meanwhile)
    photo_cache.of(selection)
    assert len(photo_cache) == 0


def test_a_deleted_upload_is_explained_without_its_path(upload):
    upload.unlink()
    with pytest.raises(FacecoreError, match=r"^Your photo has been deleted[^/]*$"):
        PhotoCache().of(Selection("a", upload))
