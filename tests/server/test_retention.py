"""What is deleted, and when."""

import copy
import os
import shutil
import time
from pathlib import Path

import pytest

from facecore.server.disk_cap import DiskCap
from facecore.server.folders import delete_folder
from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS
from facecore.server.owners import Owners
from facecore.server.photo_cache import DecodedPhoto
from tests.server.visits import PHOTO, files_in, sessions_with_photos, with_photo
from tests.ui.wire import RefusedError, Wire
from tests.waiting import run, until


def test_without_cookies_one_photo_is_still_two_visitors_own_files(server):
    (first, *theirs), (second, *others) = (with_photo(server, keeps_cookies=False) for _ in range(2))
    with pytest.raises(RefusedError, match="another visitor"):
        second.add_photo("age", theirs[0])
    first.run("delete")
    assert [Path(file["path"]).exists() for file in theirs + others] == [False, False, True, True]
    with pytest.raises(RefusedError, match="have been deleted"):  # as for a job that was running
        first.call("turn", first.upload(PHOTO), 10)


def close_tab(visitor):
    with visitor.http.stream("GET", f"gradio_api/heartbeat/{visitor.session}") as heartbeat:
        next(heartbeat.iter_lines())


def sweep_after(server, seconds):
    server.app.retention.sweep(time.time() + seconds)


def holdings(server, visitor, upload):
    held = server.app.galleries.of(visitor.session), visitor.session in server.app.state_holder
    return {*map(bool, held), Path(upload["path"]).exists()}


def with_gallery(server):
    visitor, upload, _ = with_photo(server)
    visitor.call("enrol", "Ada", upload)
    return visitor, upload


def test_all_that_a_visitor_has_goes_at_once_soon_after_they_leave_or_later_if_idle(server):
    gone, idle = with_gallery(server), with_gallery(server)
    assert gone[0].session in sessions_with_photos(server)
    close_tab(gone[0])
    until(lambda: gone[0].session not in sessions_with_photos(server))
    for seconds, held in (
        (GRACE_SECONDS - 60, [{True}, {True}]),
        (GRACE_SECONDS + 1, [{False}, {True}]),
        (KEEP_SECONDS + 1, [{False}, {False}]),
    ):
        sweep_after(server, seconds)
        assert [holdings(server, *visit) for visit in (gone, idle)] == held
    assert len(server.photo_cache) == 0
    assert idle[0].call("turn", idle[0].upload(PHOTO), 10)  # an API client carries on in the same session


def test_work_in_another_window_keeps_a_closed_ones_gallery_and_old_files(server):
    visitor, upload = with_gallery(server)
    close_tab(visitor)
    window = server.app.retention.visits.windows[visitor.session]
    until(lambda: window.is_closed)
    window.acted -= KEEP_SECONDS - 60
    other = copy.copy(visitor)
    other.session += "-another-window"
    other.add_photo("pose", upload)
    for path in Path(upload["path"]), Path(upload["path"]).parent:
        os.utime(path, (time.time() - 2 * KEEP_SECONDS,) * 2)
    in_use = server.app.retention.sweep(time.time() + KEEP_SECONDS - 60)
    run(DiskCap(server.cache, Owners()).sweep(in_use))
    assert holdings(server, visitor, upload) == {True}


def test_a_page_takes_up_only_its_own_visitors_work(server):
    def reloaded(visitor, previous):
        visitor.session += "-reloaded"
        return visitor.run("open_page", previous, True)

    for keeps_cookies in True, False:
        owner = Wire(server.url, keeps_cookies=keeps_cookies)
        owner.run("open_page", "", False)
        owner.run("check_in", {"Years": "12"}, True, "visible", [])
        assert reloaded(Wire(server.url), owner.session) is None
        assert reloaded(owner, owner.session) == {"Years": "12"}


def test_a_photo_that_was_being_decoded_as_its_tab_closed_does_not_stay(server, monkeypatch):
    def close_meanwhile(photo):
        close_tab(visitor)
        until(lambda: server.app.retention.visits.windows[visitor.session].is_closed)
        return []

    visitor = Wire(server.url)
    monkeypatch.setattr("facecore.server.photo_cache.find_faces", close_meanwhile)
    assert "No face" in visitor.add_photo("age", visitor.upload(PHOTO))
    sweep_after(server, 0)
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
