"""What visitors cannot reach, and what is deleted when."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlparse

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import ValidationError
from playwright.sync_api import expect

from facecore.bundle import ASSETS
from facecore.errors import FacecoreError
from facecore.photo import load_photo
from facecore.server import folders
from facecore.server.access import MOST_EVENT_BYTES
from facecore.server.limits import COLLECT_SECONDS, GRACE_SECONDS, KEEP_SECONDS, QUEUE_LENGTH
from facecore.server.photo_cache import DecodedPhoto
from tests.ui.visitor import Visitor
from tests.ui.wire import RefusedError, Wire

PATH = ASSETS / "examples" / "1-woman.jpg"
PHOTO = PATH.read_bytes()


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


def with_photo(server, **kind):
    """Return a visitor, their upload and its preview."""
    visitor = Wire(server.url, **kind)
    upload = visitor.upload(PHOTO)
    assert "Face found" in visitor.add_photo("age", upload)
    return visitor, upload, visitor.values[visitor.part("age-photo")]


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
    sent = {"data": [caller.upload(PHOTO), 10, 0, 1, "head", "network"]}
    event = caller.http.post("gradio_api/call/turn", json=sent).json()["event_id"]
    [result] = json.loads(caller.http.get(f"gradio_api/call/turn/{event}").text.rpartition("data: ")[2])
    assert caller.fetch(result).status_code == 200
    with pytest.raises(RefusedError, match="another visitor"):
        stranger.call("turn", result, 10)
    stranger.session = folders.FOLDER_NAME.search(result["path"])[0]
    with pytest.raises(RefusedError, match="named like a folder"):
        stranger.call("turn", result, 10)


def test_in_another_sites_frame_files_are_closed_and_the_button_works(browser, server, tmp_path):
    """To a browser, localhost and 127.0.0.1 are two sites, and each is as good as HTTPS."""
    (tmp_path / "index.html").write_text(f'<iframe src="{server.url}" width=1200 height=700></iframe>')
    files = files_in(server.cache)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site,
        browser.new_context() as context,
    ):
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        context.route(lambda url: urlparse(url).hostname not in ("localhost", "127.0.0.1"), lambda route: route.abort())
        (page := context.new_page()).goto(f"http://localhost:{site.server_port}/")
        site.shutdown()
        visitor = Visitor(frame := page.frames[1])
        visitor.upload(PHOTO)
        expect(result := visitor.results.nth(1)).not_to_have_js_property("naturalWidth", 0)
        assert [cookie["name"] for cookie in context.cookies()] == ["facecore-framed"]
        assert httpx.get(result.get_attribute("src")).status_code == 403
        frame.get_by_role("button", name="Everyone in the photo").click()
        frame.get_by_role("button", name="Age everyone").click()
        expect(frame.locator("#age-everyone img")).to_be_visible()
        for button, ending in (visitor.download_button, "age70"), (frame.get_by_text("↓ Group photo"), "years+30"):
            with page.expect_download() as started:
                button.click()
            assert started.value.suggested_filename == f"photo-{ending}.jpg"
            assert load_photo(started.value.path()).shape == load_photo(PHOTO).shape
        frame.get_by_role("button", name="Delete my photos").click()
        expect(frame.locator("#deleted-notice")).to_contain_text("have been deleted")
    assert files_in(server.cache) <= files


def test_without_cookies_one_photo_is_still_two_visitors_own_files(server):
    (first, *theirs), (second, *others) = (with_photo(server, keeps_cookies=False) for _ in range(2))
    with pytest.raises(RefusedError, match="another visitor"):
        second.add_photo("age", theirs[0])
    sent = {"fn_index": first.event("on_delete")["id"], "data": [], "session_hash": first.session}
    first.http.post("gradio_api/run/predict", json=sent).raise_for_status()
    assert [Path(file["path"]).exists() for file in theirs + others] == [False, False, True, True]
    with pytest.raises(RefusedError, match="have been deleted"):  # as for a job that was running
        first.call("turn", first.upload(PHOTO), 10)


def test_the_button_clears_disk_memory_and_every_window_of_the_browser(open_page, server):
    _, *kept = with_photo(server)
    files, sessions = files_in(server.cache), set(server.app.state_holder.session_data)
    earlier = Visitor(open_page())
    earlier.upload(PHOTO)
    expect(earlier.results).to_have_count(2)
    page = earlier.page.context.new_page()
    page.goto(server.url)
    page.get_by_role("tab", name="Gallery").click()
    page.locator("#gallery-choosers input[name=photos]").set_input_files(PATH)
    expect(page.locator(".people bdi")).to_have_count(1)
    page.set_input_files("#gallery-photo input[type=file]", PATH)
    expect(page.locator(".rankings h3")).to_have_count(1)
    sessions = set(server.app.state_holder.session_data) - sessions
    assert files_in(server.cache) - files and "visit-" in (held := held_for(server, sessions))
    assert "data:image/jpeg" not in held  # the pictures in the page's markup are not kept at all

    page.get_by_role("button", name="Delete my photos").click()
    for window in page, earlier.page:
        expect(window.locator("#deleted-notice")).to_contain_text("have been deleted")
    earlier.sees_no_result()
    page.get_by_role("tab", name="Gallery").click()
    expect(page.get_by_role("button", name="Load the demo")).to_be_visible()
    expect(page.locator(".people bdi, #gallery-photo img")).to_have_count(0)
    assert files_in(server.cache) == files >= {Path(file["path"]) for file in kept}
    assert "visit-" not in (held := held_for(server, sessions)) and str(server.cache) not in held
    assert not any(key.session in sessions for key in server.photo_cache._cache)
    assert not sessions & set(server.app.retention._galleries._held)


def held_for(server, sessions):
    states = server.app.state_holder.session_data
    return repr([(states[name].config_values, states[name].state_data) for name in sessions if name in states])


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


def test_a_full_queue_says_so_and_cannot_be_passed(server, monkeypatch):
    visitor, release = Wire(server.url), threading.Event()
    event = visitor.event("on_arrival")
    monkeypatch.setattr(server.photo_cache, "forget", lambda _: release.wait())
    try:
        replies = [visitor.join(event) for _ in range(QUEUE_LENGTH + 3)]
        assert replies[QUEUE_LENGTH - 1].is_success and "Queue is full" in replies[-1].text
        assert visitor.http.post("gradio_api/run/turn", json={"data": []}).status_code == 404
    finally:
        release.set()
    visitor.http.get("gradio_api/queue/data", params={"session_hash": visitor.session})  # until the queue is empty


def test_the_folder_is_private_and_is_never_a_link_to_someone_elses(server, tmp_path, monkeypatch):
    assert server.cache.stat().st_mode & 0o777 == 0o700
    (tmp_path / folders.ROOT_NAME).symlink_to(tmp_path)
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    with pytest.raises(FacecoreError, match="GRADIO_TEMP_DIR"):
        folders.use_private_root()


def test_a_served_app_asks_for_its_login_tidies_up_and_logs_no_names(tmp_path):
    root = tmp_path / folders.ROOT_NAME
    left, recent, foreign = root / "visit-1" / "left.jpg", root / "recent.jpg", tmp_path / "not ours.jpg"
    left.parent.mkdir(parents=True)
    for path, age in (left, KEEP_SECONDS + 9), (recent, 0), (foreign, KEEP_SECONDS + 9):
        path.write_bytes(PHOTO)
        os.utime(path, (time.time() - age,) * 2)
    command = [sys.executable, "-uc", "import facecore.cli as c; c.main()", "serve", "--auth", "me:a:b"]
    settings = os.environ | {"GRADIO_TEMP_DIR": str(tmp_path), "GRADIO_SHARE": "False"}
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as app:
        try:
            url = next(line for line in app.stdout if "Running on" in line).split()[-1]
            assert not left.exists()
            assert httpx.post(f"{url}/gradio_api/upload", files={"files": PHOTO}, timeout=60).status_code == 401
            client = Client(url, auth=("me", "a:b"), analytics_enabled=False)
            assert client.predict("Ada", handle_file(PATH), api_name="/enrol") == {"Ada": 1}
            assert isinstance(client.submit("Ada", handle_file(__file__), api_name="/enrol").exception(), Exception)
            client.close()
            assert len(files_in(root)) == 3
        finally:
            app.send_signal(signal.SIGTERM)
        log = app.stdout.read()
    assert files_in(tmp_path) == {recent, foreign}
    assert [word for word in ("Ada", PATH.stem, "test_privacy", "Traceback") if word in log] == []


@pytest.mark.parametrize("flags", [[], ["--share"]])
def test_a_share_link_is_made_only_on_request_and_its_page_is_all_our_own(server, monkeypatch, flags):
    """Gradio's page for a share link would load its scripts from Amazon."""
    from facecore import cli

    tunnels, pages = [], []
    relayed = {"Accept": "text/html", "X-Forwarded-Host": "shared.invalid", "X-Forwarded-Proto": "https"}

    def visit(app):
        pages.append(httpx.get(app.local_url, headers=relayed))
        app.close()

    monkeypatch.delenv("GRADIO_SHARE", raising=False)
    monkeypatch.setattr("gradio.networking.setup_tunnel", lambda **to: tunnels.append(to) or "http://shared.invalid")
    monkeypatch.setattr("facecore.ui.app.App.block_thread", visit)
    monkeypatch.setattr("facecore.ui.app.warm_in_background", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    cli.app(["serve", *flags], standalone_mode=False)
    assert [tunnel["local_host"] for tunnel in tunnels] == ["127.0.0.1"] * len(flags)
    assert '"root":"https://shared.invalid"' in pages[0].text and "Partitioned" in pages[0].headers["Set-Cookie"]
    assert re.findall(r'<script[^>]* src="(http[^"]*)', pages[0].text) == []
