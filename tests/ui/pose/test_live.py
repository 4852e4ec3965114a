"""The previews that stand in for the result while the head is dragged."""

import base64
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from facecore.photo import load_photo
from facecore.pose.views import view
from facecore.server.result_files import fit_screen
from facecore.ui.pose import tab
from facecore.ui.pose.angles import starting_angles
from tests.ui.pose.test_tab import upload, wait_to_see
from tests.ui.visitor import Visitor, open_tab


def test_a_sideways_drag_shows_previews_until_the_true_picture_comes(open_page, example_face, monkeypatch):
    def held(picture):
        may_answer.wait()
        return screen_file(picture)

    def turned(yaw, pitch):
        return view(face, yaw, pitch, frame="photo").picture

    def drag_to(new_yaw, new_pitch):
        page.mouse.move(x + (new_yaw - yaw) * px_per_degree, y - (new_pitch - pitch) * px_per_degree)

    def shows(wanted):
        drawn = base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
        return np.abs(load_photo(drawn) - wanted.astype(float)).mean() < 1.5

    monkeypatch.setattr(tab, "PREVIEW_YAWS", [-30, -10, 10, 30])
    page, face = open_page(), example_face("man")
    open_tab(page, "Pose")
    upload(page, "pose", face.photo)
    yaw, pitch = starting_angles(face)
    wait_to_see(page, turned(yaw, pitch))
    expect(page.get_by_label("number input for Yaw")).to_have_value(str(yaw))
    stage, canvas = page.locator("#pose-result").bounding_box(), page.locator("#pose-live canvas")
    x, y, px_per_degree = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2, stage["height"] / 120
    screen_file, may_answer = tab.screen_file, threading.Event()
    monkeypatch.setattr(tab, "screen_file", held)
    try:
        page.mouse.move(x, y)
        page.mouse.down()
        drag_to(-25, pitch + 2)
        blend = 0.75 * fit_screen(turned(-30, pitch), 512) + 0.25 * fit_screen(turned(-10, pitch), 512)
        Visitor(page).until(lambda: canvas.is_visible() and shows(blend))
        assert canvas.bounding_box() == pytest.approx(stage, abs=1)
        drag_to(-25, pitch + 10)  # no preview has this pitch
        expect(canvas).to_be_hidden()
        drag_to(-20, pitch)
        expect(canvas).to_be_visible()
        drag_to(-15, pitch)  # Gradio hears of this one only at a pause or the release
        page.mouse.up()
    finally:
        may_answer.set()
    wait_to_see(page, turned(-15, pitch))
    expect(canvas).to_be_hidden()
