"""What is deleted, and when."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from facecore.server.folders import delete_folder
from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS
from facecore.server.photo_cache import DecodedPhoto
from tests.server.visits import PHOTO, files_in, sessions_with_photos, with_photo
from tests.ui.wire import RefusedError, Wire
from tests.waiting import until


def test_without_cookies_one_photo_is_still_two_visitors_own_files(server):
    (first, *theirs), (second, *others) = (with_photo(server, keeps_cookies=False) for _ in range(2))
    with pytest.raises(RefusedError, match="another visitor"):
        second.add_photo("age", theirs[0])
    sent = {"fn_index": first.event("on_delete")["id"], "data": [], "session_hash": first.session}
    first.http.post("gradio_api/run/predict", json=sent).raise_for_status()
    assert [Path(file["path"]).exists() for file in theirs + others] == [False, False, True, True]
    with pytest.raises(RefusedError, match="have been deleted"):  # as for a job that was running
        first.call("turn", first.upload(PHOTO), 10)


def close_tab(visitor):
    with visitor.http.stream("GET", f"gradio_api/heartbeat/{visitor.session}") as heartbeat:
        next(heartbeat.iter_lines())


def test_a_closed_tab_is_forgotten_soon_and_an_idle_one_later(server):
    (gone, *_), (idle, *_) = with_photo(server), with_photo(server)
    assert gone.session in sessions_with_photos(server)
    close_tab(gone)
    until(lambda: gone.session not in sessions_with_photos(server))
    for seconds, held in (1, [True, True]), (GRACE_SECONDS + 1, [False, True]), (KEEP_SECONDS + 1, [False, False]):
        server.app.retention.forget_absent(datetime.now() + timedelta(seconds=seconds))
        assert [visitor.session in server.app.state_holder for visitor in (gone, idle)] == held
    assert len(server.photo_cache) == 0


def test_a_photo_that_was_being_decoded_as_its_tab_closed_does_not_stay(server, monkeypatch):
    def close_meanwhile(photo):
        close_tab(visitor)
        until(lambda: visitor.session in server.app.retention._left)
        return []

    visitor = Wire(server.url)
    monkeypatch.setattr("facecore.server.photo_cache.find_faces", close_meanwhile)
    assert "No face" in visitor.add_photo("age", visitor.upload(PHOTO))
    server.app.retention.forget_absent(datetime.now())
    assert visitor.session not in sessions_with_photos(server)


def test_a_file_written_while_its_folder_is_deleted_goes_too(tmp_path, monkeypatch):
    def delete_and_be_overtaken(folder, **options):
        monkeypatch.undo()
        shutil.rmtree(folder, **options)
        folder.mkdir()
        (folder / "late.jpg").write_bytes(PHOTO)

    (folder := tmp_path / "visit").mkdir()
    monkeypatch.setattr(shutil, "rmtree", delete_and_be_overtaken)
    delete_folder(folder)
    assert folder.is_file() and files_in(tmp_path) == set()


def test_opening_the_page_copies_nobodys_photo(server, monkeypatch):
    with_photo(server)
    copied = []
    monkeypatch.setattr(DecodedPhoto, "__deepcopy__", lambda decoded, _: copied.append(decoded), raising=False)
    Wire(server.url)
    assert copied == []
