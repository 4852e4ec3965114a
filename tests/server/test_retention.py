"""What is deleted, and when."""

import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS
from facecore.server.photo_cache import DecodedPhoto
from tests.server.visits import PHOTO, with_photo
from tests.ui.wire import RefusedError, Wire


def test_without_cookies_one_photo_is_still_two_visitors_own_files(server):
    (first, *theirs), (second, *others) = (with_photo(server, keeps_cookies=False) for _ in range(2))
    with pytest.raises(RefusedError, match="another visitor"):
        second.add_photo("age", theirs[0])
    sent = {"fn_index": first.event("on_delete")["id"], "data": [], "session_hash": first.session}
    first.http.post("gradio_api/run/predict", json=sent).raise_for_status()
    assert [Path(file["path"]).exists() for file in theirs + others] == [False, False, True, True]
    with pytest.raises(RefusedError, match="have been deleted"):  # as for a job that was running
        first.call("turn", first.upload(PHOTO), 10)


def test_a_closed_tab_is_forgotten_soon_and_an_idle_one_later(server):
    (gone, *_), (idle, *_) = with_photo(server), with_photo(server)
    photo_cache = len(server.photo_cache)
    with gone.http.stream("GET", f"gradio_api/heartbeat/{gone.session}") as heartbeat:
        next(heartbeat.iter_lines())
    assert any(time.sleep(0.05) or len(server.photo_cache) < photo_cache for _ in range(600))
    for seconds, held in (1, [True, True]), (GRACE_SECONDS + 1, [False, True]), (KEEP_SECONDS + 1, [False, False]):
        server.app.retention.forget_absent(datetime.now() + timedelta(seconds=seconds))
        assert [visitor.session in server.app.state_holder for visitor in (gone, idle)] == held
    assert len(server.photo_cache) == 0


def test_opening_the_page_copies_nobodys_photo(server, monkeypatch):
    with_photo(server)
    copied = []
    monkeypatch.setattr(DecodedPhoto, "__deepcopy__", lambda decoded, _: copied.append(decoded), raising=False)
    Wire(server.url)
    assert copied == []
