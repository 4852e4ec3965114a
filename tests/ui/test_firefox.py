"""A visit in Firefox, with and without cookies. Playwright drives the system's own, such as Debian's firefox-esr."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from facecore import Gallery
from facecore.photo import load_photo
from tests.server.visits import PATH
from tests.ui.explorer import LEFT_CHEEK, Explorer
from tests.ui.visitor import PATIENCE_MS, answer_first_trial, enrol, face_in, open_panel, open_tab, until_loaded

ACCEPT_ALL, BLOCK_ALL = 0, 2  # the second also makes every use of storage throw


@pytest.mark.thorough
@pytest.mark.parametrize("cookies", [ACCEPT_ALL, BLOCK_ALL])
def test_work_on_every_tab_outlasts_a_reload_and_downloads(server, monkeypatch, tmp_path, cookies):
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("No Firefox on PATH.")
    monkeypatch.setattr("facecore.server.access.COLLECT_SECONDS", 0)
    expect.set_options(timeout=PATIENCE_MS)
    preferences, faults = {"network.cookie.cookieBehavior": cookies}, []
    with (
        sync_playwright() as playwright,
        closing(
            playwright.firefox.launch(channel="moz-firefox", executable_path=executable, firefox_user_prefs=preferences)
        ) as firefox,
    ):
        visitor = Explorer(page := firefox.new_page(viewport={"width": 1366, "height": 768}))
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(server.url)
        until_loaded(page)
        assert bool(page.context.cookies()) == (cookies == ACCEPT_ALL)
        page.set_input_files("#age-photo input[type=file]", PATH)
        open_panel(page, "Draw wrinkles")
        visitor.draw("Wrinkle", visitor.on_pad(face_in(PATH), 70, LEFT_CHEEK))
        expect(page.locator("#age-guidance")).to_contain_text("Sketch")
        enrol(page)
        answer_first_trial(page)

        page.reload()
        expect(page.locator("#evaluation-study")).to_contain_text("Trial 2 of 3")
        expect(page.locator("#evaluation-study img").last).not_to_have_js_property("naturalWidth", 0)
        open_tab(page, "Gallery")
        assert len(Gallery.load(visitor.saved("Download gallery"))) == 1
        open_tab(page, "Pose")
        visitor.press("Use the photo from the Age tab")
        expect(page.locator("#pose-result img")).not_to_have_js_property("naturalWidth", 0)
        open_tab(page, "Age")
        expect(page.locator("#age-guidance")).to_contain_text("Sketch")
        expect(visitor.results.last).not_to_have_js_property("naturalWidth", 0)
        page.screenshot(path=tmp_path / "age.png", full_page=True)
        assert load_photo(visitor.download().path()).shape == load_photo(PATH).shape
        visitor.press("Delete my photos")
        expect(page.locator("#notice")).to_contain_text("have been deleted")
    assert faults == []
