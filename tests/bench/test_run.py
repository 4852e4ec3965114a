"""Small runs of the real thing. No test here asks anything to be fast."""

import os
import sys
from pathlib import Path

import onnx
import pytest
from playwright.sync_api import sync_playwright

from facecore import FacecoreError
from facecore.bench import browser, peers
from facecore.bench.inputs import Shot
from facecore.bench.library import ANOTHER_AGE, ANOTHER_TURN, FIND, FIRST_TURN, NEW_PHOTO
from facecore.bench.processes import own_server
from facecore.bench.report import bench
from facecore.evaluation.results import read


def test_the_baseline_is_twenty_convolutions_of_64_channels():
    graph = onnx.load_from_string(peers.convolutions(512)).graph
    assert [node.op_type for node in graph.node].count("Conv") == 20
    assert [list(weights.dims) for weights in graph.initializer] == [[64, 64, 3, 3]] * 20


def test_ratios_are_those_of_the_runs_own_times(tmp_path, monkeypatch, capsys):
    (stand_in := tmp_path / "mesh.py").write_text("""print('{"version": "0", "milliseconds": [2, 4, 9]}')""")
    monkeypatch.setattr(peers, "MESH_SCRIPT", stand_in)
    monkeypatch.setattr(peers, "WINDOW_PX", 16)
    ours, headline = {}, peers.headline
    monkeypatch.setattr(
        peers, "headline", lambda inputs: [ours.setdefault(figure.name, figure) for figure in headline(inputs)]
    )
    bench([], ["peers"], 1, Path(sys.executable), tmp_path / "results.json")

    section = read(tmp_path / "results.json").sections["speed-peers"]
    baseline, *speed_ups, mesh, find = section.figures
    wanted = [baseline.value / ours[name].value for name in (NEW_PHOTO, ANOTHER_AGE, FIRST_TURN, ANOTHER_TURN)]
    assert [figure.value for figure in speed_ups] == pytest.approx(wanted)
    assert (mesh.value, find.value) == (4, pytest.approx(ours[FIND].value / 4))
    assert section.command == "facecore bench --only peers --repeats 1 --mediapipe PYTHON"
    assert f"| {find.name} |" in capsys.readouterr().out


def test_a_missing_browser_is_named_and_records_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(browser, "chromium_path", lambda _: None)
    with pytest.raises(FacecoreError, match="Nothing was timed for browser"):
        bench([], ["browser"], 1, None, tmp_path / "results.json")
    assert "playwright install chromium" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []


@pytest.mark.thorough
def test_the_pages_clock_runs_until_a_held_back_picture_is_drawn(inputs):
    held_ms = 700

    def hold_back(route):
        page.wait_for_timeout(held_ms)
        route.continue_()

    with sync_playwright() as playwright:
        if (path := browser.chromium_path(playwright)) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium.")
        with own_server() as server:
            page = browser.blank_page(playwright.chromium.launch(executable_path=path, args=browser.OFFLINE_FLAGS))
            browser.open_app(page, server)
            tab = browser.Tab(page, server, "age")
            assert tab.upload(inputs.photos(Shot.square(256), 0)[0]) > 0
            page.route("**/*.jpg", hold_back)
            assert tab.slide(0.9) > held_ms
    assert not server.process.is_running()
