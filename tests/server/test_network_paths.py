"""A path on another host is refused before anything touches it. No socket is opened, and the file system is a mock."""

import io
import os
from pathlib import PureWindowsPath
from unittest.mock import AsyncMock, Mock
from urllib.parse import quote

import gradio as gr
import pytest
from starlette.testclient import TestClient

from facecore.errors import FacecoreError
from facecore.server import access, folders
from facecore.server.memory_budget import MemoryNeed
from facecore.server.owners import Owners
from facecore.server.photo_cache import PhotoCache
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX, deleting, uploaded_path
from facecore.ui.widgets.picker import FacePicker

HOST, VISIT = "host.invalid", f"visit-{'0' * 32}"
STARTS = ["//", "\\\\", "/\\", "\\/", "\\\\?\\UNC\\", "\\??\\UNC\\", "file://", "/net/"]
PATHS = [f"{start}{HOST}/share/{VISIT}/{UPLOAD_PREFIX}1.jpg" for start in STARTS]


@pytest.fixture(autouse=True)
def untouched_host(monkeypatch, tmp_path):
    touched = []

    def intercepting(call):
        def intercept(path=".", *arguments, **options):
            if HOST not in str(path):
                return call(path, *arguments, **options)
            touched.append((call.__name__, path))
            raise FileNotFoundError(path)

        return intercept

    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    for name in "stat", "lstat", "readlink", "scandir", "open", "unlink":
        monkeypatch.setattr(os, name, intercepting(getattr(os, name)))
    monkeypatch.setattr("builtins.open", intercepting(open))
    monkeypatch.setattr(io, "open", intercepting(io.open))
    yield
    assert touched == []


@pytest.mark.parametrize("path", PATHS)
def test_a_request_that_names_one_never_reaches_gradio(path, monkeypatch):
    monkeypatch.setattr(access, "logged_in_user", AsyncMock(return_value=None))
    client = TestClient(access.AccessControl(gradio := AsyncMock(), Owners(), Mock()))
    for method, route in ("GET", "file="), ("HEAD", "file="), ("GET", "file/"):
        assert client.request(method, f"/gradio_api/{route}{quote(path)}").status_code == 403
    for route in "queue/join", "call/age", "call/v2/age", "run/predict":
        assert "not uploaded" in client.post(f"/gradio_api/{route}", json={"data": [[{"path": path}]]}).text
    gradio.assert_not_called()


@pytest.mark.parametrize("path", PATHS)
def test_one_that_comes_as_text_is_refused_by_whatever_reads_it(path):
    assert MemoryNeed.of([f"0 {path}"], {"files": [{"upload": path}]}).nbytes == 0
    with deleting([file := {"size": 1, "upload": path}]), pytest.raises(FacecoreError, match="not uploaded"):
        uploaded_path(file, 1)
    with gr.Blocks():
        picker = FacePicker(PhotoCache(), "any", examples=False)
    assert "not uploaded" in picker._on_arrival(f"0 {path}", None, None, None, gr.Request())[picker._note]


@pytest.mark.parametrize(
    ("path", "is_offered"),
    [
        ("", False),
        (rf"C:\Temp\facecore\{VISIT}\me.jpg", True),
        (f"c:/temp/facecore/{VISIT}/me.jpg", True),
        (r"C:\Temp\facecore\VISIT-~1\me.jpg", False),  # a short name would hide whose folder it is
        (rf"C:\Temp\facecore\{VISIT}\..\..\me.jpg", False),
        (rf"C:\Temp\facecore\{VISIT}\.. \.. \me.jpg", False),
        (rf"\\{HOST}\C$\Temp\facecore\{VISIT}\me.jpg", False),
        *((path, False) for path in PATHS),
    ],
)
def test_windows_paths_are_judged_by_their_text(path, is_offered, monkeypatch):
    monkeypatch.setattr(folders, "Path", PureWindowsPath)  # which has no way to reach a file
    monkeypatch.setenv("GRADIO_TEMP_DIR", r"C:\Temp\facecore")
    assert folders.is_offered(path) == is_offered
