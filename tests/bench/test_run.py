"""Small runs of the real thing. No test here asks anything to be fast."""

import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import onnx
import pytest
from playwright.sync_api import sync_playwright

from facecore import FacecoreError
from facecore.bench import browser, peers
from facecore.bench.inputs import Shot
from facecore.bench.library import ANOTHER_AGE, ANOTHER_TURN, FIRST_TURN, NEW_PHOTO
from facecore.bench.processes import own_server
from facecore.bench.report import bench
from facecore.evaluation.results import read


def test_the_baseline_is_twenty_convolutions_of_64_channels():
    graph = onnx.load_from_string(peers.convolutions(512)).graph
    assert [node.op_type for node in graph.node].count("Conv") == 20
    assert [list(weights.dims) for weights in graph.initializer] == [[64, 64, 3, 3]] * 20


def test_a_ratio_is_the_median_of_three_runs_that_take_turns_with_the_peer(tmp_path, monkeypatch, capsys):
    def baseline(count):
        order.append("baseline")
        return replace(real_baseline(count), value=next(baseline_ms))

    def headline(*photos):
        order.append("facecore")
        value = next(our_ms)
        return [replace(figure, value=value) for figure in measured(*map(tuple, photos))]

    order, baseline_ms, our_ms = [], iter([1200, 2000, 1500]), iter([30, 100, 20])
    real_baseline, measured = peers.baseline, cache(peers.headline)
    (stand_in := tmp_path / "mesh.py").write_text("""print('{"version": "0", "milliseconds": [2, 4, 9]}')""")
    for name, value in {"MESH_SCRIPT": stand_in, "WINDOW_PX": 16, "baseline": baseline, "headline": headline}.items():
        monkeypatch.setattr(peers, name, value)
    bench([], ["peers"], 1, Path(sys.executable), tmp_path / "results.json")

    section = read(tmp_path / "results.json").sections["speed-peers"]
    convolved, *ours, mesh, find = section.figures
    assert order == ["baseline", "facecore"] * 3
    assert [figure.name.partition(":")[0] for figure in ours[1::2]] == [
        NEW_PHOTO,
        ANOTHER_AGE,
        FIRST_TURN,
        ANOTHER_TURN,
    ]
    assert [(figure.value, figure.count) for figure in ours] == [(30, 3), (40, 3)] * 4  # of 40, 20 and 75 times
    assert (convolved.value, mesh.value, find.value) == (1500, 4, 7.5)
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
            page.unroute_all(behavior="wait")
            tab.upload(inputs.photos(Shot.square(256), 0)[0])  # which has no previews yet
            page.route("**/*.jpg", lambda route: None)  # from now on no picture arrives, so none may be counted
            assert tab.sweep() == 0
    assert not server.process.is_running()
