"""The settings that the app is served with."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file

from facecore.errors import FacecoreError
from facecore.server import folders
from facecore.server.limits import KEEP_SECONDS, QUEUE_LENGTH
from tests.server.visits import PATH, PHOTO, files_in
from tests.ui.wire import Wire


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
    os.utime(left.parent, (left.stat().st_mtime,) * 2)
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
    assert [word for word in ("Ada", PATH.stem, Path(__file__).stem, "Traceback") if word in log] == []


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
    monkeypatch.setattr("gradio.Blocks.block_thread", visit)
    monkeypatch.setattr("facecore.ui.app.warm_in_background", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    cli.app(["serve", *flags], standalone_mode=False)
    assert [tunnel["local_host"] for tunnel in tunnels] == ["127.0.0.1"] * len(flags)
    assert '"root":"https://shared.invalid"' in pages[0].text and "Partitioned" in pages[0].headers["Set-Cookie"]
    assert re.findall(r'<script[^>]* src="(http[^"]*)', pages[0].text) == []
