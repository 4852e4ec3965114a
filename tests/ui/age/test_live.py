"""The previews that stand in for the result while the age is dragged."""

import threading

import numpy as np
from playwright.sync_api import expect

import facecore
from facecore.geometry.filters import resized
from facecore.photo import load_photo
from facecore.ui.age import live
from facecore.ui.age.tab import AgeTab


def test_a_drag_blends_previews_but_never_a_child_into_the_whole_photo(start, monkeypatch):
    def held(*arguments):
        may_answer.wait()
        return result(*arguments)

    def shows(age, picture):
        visitor.box("Target age").fill(str(age))

        def is_near():
            stage = load_photo(visitor.page.locator("#age-result").screenshot())
            wanted = resized(picture, (len(stage), round(len(stage) * picture.shape[1] / picture.shape[0])))
            shown = stage[:, (stage.shape[1] - wanted.shape[1]) // 2 :][:, : wanted.shape[1]]
            right = np.s_[:, round(0.55 * wanted.shape[1]) :]  # of the divider
            return np.abs(shown - wanted.astype(float))[right].mean() < 3

        visitor.until(lambda: canvas.is_visible() and is_near())

    monkeypatch.setattr(live, "RENDERED_AGES", (16, 60, 80))
    visitor, face = start("man")
    canvas, result, may_answer = visitor.page.locator("#age-live canvas"), AgeTab._result, threading.Event()
    monkeypatch.setattr(AgeTab, "_result", held)
    try:
        visitor.page.get_by_label("range slider for Target age").hover()
        shows(64, 0.8 * facecore.reage(face, 60) + 0.2 * facecore.reage(face, 80))
        shows(17, facecore.reage(face, 16))
    finally:
        may_answer.set()
    visitor.sees(face, 17)
    expect(canvas).to_be_hidden()
