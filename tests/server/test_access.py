"""What visitors cannot reach."""

import json
import os
import time
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import ValidationError

from facecore.server import folders
from facecore.server.access import MOST_EVENT_BYTES
from facecore.server.limits import COLLECT_SECONDS
from facecore.server.owners import COOKIES
from tests.server.visits import PATH, PHOTO, with_photo
from tests.ui.wire import RefusedError, Wire


def test_a_browsers_files_and_session_are_closed_to_others_who_know_their_names(server):
    owner, *files = with_photo(server)
    for stranger in Wire(server.url), Wire(server.url, keeps_cookies=False):
        for file in files:
            assert owner.fetch(file).headers["Cache-Control"] == "no-store"
            assert (owner.fetch(file).status_code, stranger.fetch(file).status_code) == (200, 403)
            with pytest.raises(RefusedError, match="another visitor"):
                stranger.add_photo("pose", file)
            with pytest.raises(RefusedError, match="another visitor"):
                stranger.call("turn", file, 10)
        stranger.session = owner.session
        with pytest.raises(RefusedError, match="another visitor"):
            stranger.result("age")
        for route, status in ("queue/data", 403), (f"heartbeat/{owner.session}", 403), ("deep_link", 404):
            query = {} if "heartbeat" in route else {"session_hash": owner.session}
            with stranger.http.stream("GET", f"gradio_api/{route}", params=query) as reply:
                assert reply.status_code == status


def test_a_gradio_clients_result_is_closed_to_other_clients(server):
    owner, stranger = (Client(server.url, download_files=False, analytics_enabled=False) for _ in range(2))
    url = owner.predict(handle_file(PATH), 10, api_name="/turn")["url"]
    statuses = [httpx.get(url, cookies=cookies).status_code for cookies in (owner.cookies, stranger.cookies, None)]
    assert statuses == [200, 403, 403]
    owner.close(), stranger.close()


def test_without_cookies_an_upload_is_never_served_and_a_result_only_briefly(server):
    visitor, upload, preview = with_photo(server, keeps_cookies=False)
    assert (visitor.fetch(upload).status_code, visitor.fetch(preview).status_code) == (403, 200)
    os.utime(preview["path"], (time.time() - COLLECT_SECONDS,) * 2)
    assert "only for 2 minutes" in visitor.fetch(preview).text
    unused, stranger = visitor.upload(PHOTO), Wire(server.url)
    with pytest.raises(RefusedError, match="another visitor"):
        stranger.call("turn", unused, 10)
    assert [stranger.fetch(file).status_code for file in (upload, preview, unused)] == [403] * 3


def test_a_call_without_a_session_gets_its_result_and_nobody_can_adopt_it(server):
    caller, stranger = Wire(server.url, keeps_cookies=False), Wire(server.url)
    sent = {"data": [caller.upload(PHOTO), 10, 0, 1, "head", "network", "portrait"]}
    event = caller.http.post("gradio_api/call/turn", json=sent).json()["event_id"]
    [result] = json.loads(caller.http.get(f"gradio_api/call/turn/{event}").text.rpartition("data: ")[2])
    assert caller.fetch(result).status_code == 200
    with pytest.raises(RefusedError, match="another visitor"):
        stranger.call("turn", result, 10)
    stranger.session = folders.FOLDER_NAME.search(result["path"])[0]
    with pytest.raises(RefusedError, match="named like a folder"):
        stranger.call("turn", result, 10)


def test_a_url_is_refused_before_gradio_can_fetch_it(server, hub):
    """Gradio's own check would spare a loopback address, so it is the wording that shows whose refusal this is."""
    url, client = f"{hub.url}/photo.jpg", Client(server.url, analytics_enabled=False)
    with pytest.raises(ValidationError, match="fetches no URL"):
        client.predict(handle_file(url), 70, api_name="/age")
    client.close()
    for route in "file=", "file/":
        assert "fetches no URL" in httpx.get(f"{server.url}gradio_api/{route}{url}", timeout=60).text
    assert "/photo.jpg" not in hub.asked


def test_an_event_must_be_small_json_with_uploaded_files(server, tmp_path):
    visitor = Wire(server.url)
    for content, status in (b"{", 400), (b"[]", 400), (bytes(MOST_EVENT_BYTES + 1), 413):
        assert visitor.http.post("gradio_api/queue/join", content=content).status_code == status
    with pytest.raises(RefusedError, match="not uploaded"):
        visitor.call("age", visitor.upload(PHOTO) | {"path": str(tmp_path / "private.jpg")}, 70)


@pytest.mark.parametrize("keeps_visitor_cookie", [True, False])
def test_one_logins_files_and_session_are_closed_to_the_next_with_the_same_cookies(
    server_with_logins, keeps_visitor_cookie
):
    browser = Wire(server_with_logins.url, login=("ada", "pw"))
    for cookie in [] if keeps_visitor_cookie else COOKIES:
        browser.http.cookies.delete(cookie)
    browser.add_photo("age", upload := browser.upload(PHOTO))
    preview, unused, session = browser.values[browser.part("age-photo")], browser.upload(PHOTO), browser.session
    assert browser.fetch(preview).status_code == 200

    browser.http.get("logout")
    browser.log_in("bob", "pw")
    with pytest.raises(RefusedError, match="another visitor"):
        browser.result("age")
    assert browser.http.get("gradio_api/queue/data", params={"session_hash": session}).status_code == 403
    browser.session = f"{session}-reloaded"
    for file in upload, preview, unused:
        assert browser.fetch(file).status_code == 403
        with pytest.raises(RefusedError, match="another visitor"):
            browser.call("turn", file, 10)
    browser.run("delete")

    browser.log_in("ada", "pw")
    browser.session = session
    assert browser.fetch(preview).status_code == 200
    browser.run("delete")
    assert not Path(preview["path"]).exists()
