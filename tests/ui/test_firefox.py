"""A visit in Firefox: by itself, and in another site's frame with cookies blocked. Marionette drives it."""

import shutil

import pytest

from facecore import Gallery
from facecore.photo import load_photo
from tests.server.visits import PATH
from tests.ui.visitor import AFTER_MOUNTING
from tests.waiting import PATIENCE_SECONDS, until

ACCEPT_ALL, BLOCK_ALL = 0, 2  # the second also makes every use of storage throw


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def run(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def find(self, selector):
        return self.driver.find_element("xpath" if selector.startswith("/") else "css selector", selector)

    def press(self, words):
        self.find(f"//button[normalize-space()='{words}'][not(@disabled)][not(ancestor::*[@aria-hidden])]").click()
        self.run(f"({AFTER_MOUNTING})()")

    def reads(self, element_id, words):
        self.find(f"//*[@id='{element_id}'][contains(., '{words}')]")

    def shows(self, selector):
        self.find(selector)
        until(lambda: self.run(f"[...document.querySelectorAll('{selector}')].every((image) => image.naturalWidth)"))

    def saved(self, button, name):
        self.press(button)
        path = self.downloads / name
        until(lambda: path.exists() and path.stat().st_size and not list(self.downloads.glob("*.part")))
        return path


@pytest.fixture(params=[ACCEPT_ALL, BLOCK_ALL], ids=["cookies", "framed"])
def firefox(request, server, tmp_path):
    marionette = pytest.importorskip("marionette_driver.marionette", reason="Install facecore[firefox].")
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("No Firefox on PATH.")
    preferences = {
        "network.cookie.cookieBehavior": request.param,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    settings = {"headless": True, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "firefox.log"), "port": 0}
    driver = marionette.Marionette(bin=executable, prefs=preferences, startup_timeout=PATIENCE_SECONDS, **settings)
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.timeout.implicit = driver.timeout.script = PATIENCE_SECONDS
        driver.set_window_rect(width=1366, height=900)
        (site := tmp_path / "site.html").write_text(f'<iframe src="{server.url}" width=1200 height=700></iframe>')
        driver.navigate(server.url if request.param == ACCEPT_ALL else site.as_uri())
        if request.param == BLOCK_ALL:
            driver.switch_to_frame(0)
        yield Firefox(driver, tmp_path)
    finally:
        driver.cleanup()


@pytest.mark.thorough
def test_work_outlasts_a_reload_and_downloads_after_its_links_have_expired(firefox, monkeypatch):
    monkeypatch.setattr("facecore.server.access.COLLECT_SECONDS", 0)
    firefox.shows("#age-sample img")
    firefox.find("#age-photo input[type=file]").send_keys(str(PATH))
    firefox.shows("#age-result img")
    firefox.find("[aria-label='range slider for Target age']").send_keys("\ue010")  # End
    firefox.reads("age-caption", "90 on the right")
    firefox.press("Gallery")
    firefox.find("#gallery-choosers input[name=photos]").send_keys(str(PATH))
    firefox.shows(".people img")
    assert len(Gallery.load(firefox.saved("Download gallery", "people.gallery"))) == 1

    firefox.run("void (document.body.replaceChildren(), location.reload())")
    firefox.shows(".people img")
    firefox.press("Age")
    firefox.reads("age-caption", "90 on the right")
    firefox.shows("#age-result img")
    saved = firefox.saved("Download at full resolution", f"{PATH.stem}-age90.jpg")
    assert load_photo(saved).shape == load_photo(PATH).shape
    firefox.press("Pose")
    firefox.press("Use the photo from the Age tab")
    firefox.shows("#pose-result img")
    firefox.find("#delete-photos button").click()
    firefox.reads("notice", "have been deleted")
