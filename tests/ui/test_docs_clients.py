"""The manual's examples of the API, run against the test server."""

import pytest

from tests.manual import blocks, lay_out_photos

MANUAL_URL = "http://127.0.0.1:7860"


@pytest.mark.parametrize("page", ["docs/age-tab.md", "docs/gallery.md", "docs/video.md"])
def test_client_examples_run(page, server, tmp_path, monkeypatch):
    lay_out_photos(tmp_path)
    monkeypatch.chdir(tmp_path)
    script = "\n".join(blocks(page, "python"))
    assert script.count("Client(") == script.count(f'Client("{MANUAL_URL}")') == 1
    exec(compile(script.replace(MANUAL_URL, server.url), page, "exec"), {})
