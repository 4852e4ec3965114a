"""Someone using the Age tab."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import facecore
from facecore.photo import load_photo
from facecore.server.folders import EXAMPLES
from facecore.server.result_files import SCREEN_FOLDER, SCREEN_PX, close_up
from tests.waiting import PATIENCE_SECONDS, until

PATIENCE_MS = 1000 * PATIENCE_SECONDS
# Gradio mounts a tab's or panel's controls as it opens, and a frame later resets them to their first values. That takes
# up to four frames, however long a frame takes.
AFTER_MOUNTING = "async () => { for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame); }"


def until_loaded(page):
    page.locator("#age-examples img").first.wait_for()
    page.evaluate(AFTER_MOUNTING)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    page.evaluate(AFTER_MOUNTING)


def open_panel(page, name):
    page.get_by_role("button", name=name).first.click()
    page.evaluate(AFTER_MOUNTING)


def enrol(page):
    open_tab(page, "Gallery")
    page.set_input_files("#gallery-choosers input[name=photos]", EXAMPLES / "1-woman.jpg")
    expect(page.locator(".people bdi")).to_have_count(1)


def answer_first_trial(page):
    """Start a study on one photo, with its age corrected to 44."""
    for tab in "Evaluation", "Judge for yourself", "User studies":
        open_tab(page, tab)
    page.set_input_files("#evaluation-chooser input[type=file]", EXAMPLES / "1-woman.jpg")
    page.locator("#evaluation-cards").get_by_label("Age").fill("44")
    page.get_by_role("button", name="Start the study").click()
    page.locator("#evaluation-study [data-value='5']").click()
    expect(page.locator("#evaluation-study")).to_contain_text("Trial 2 of 3")


class Visitor:
    def __init__(self, page):
        self.page = page
        self.note = page.locator("#age-note")
        self.caption = page.locator("#age-caption")
        self.preview = page.locator("#age-photo .image-frame img")
        self.results = page.locator("#age-result img")
        self.download_button = page.get_by_role("button", name="Download at full resolution")

    def upload(self, data, name="photo.png", mime="image/png"):
        self.page.set_input_files("#age-photo input[type=file]", {"name": name, "mimeType": mime, "buffer": data})

    def box(self, label):
        return self.page.get_by_label(f"number input for {label}")

    def click_photo(self, xy, shape):
        expect(self.preview).to_have_attribute("src", re.compile(SCREEN_FOLDER))  # ours, not the upload itself
        expect(self.preview).not_to_have_js_property("naturalWidth", 0)
        frame = self.preview.bounding_box()
        zoom = min(frame["width"] / shape[1], frame["height"] / shape[0])
        x, y = (np.asarray(xy) - (shape[1] / 2, shape[0] / 2)) * zoom + (frame["width"] / 2, frame["height"] / 2)
        self.preview.click(position={"x": float(x), "y": float(y)})

    def fetch(self, image):
        return load_photo(self.page.request.get(image.get_attribute("src")).body())

    def sees(self, face, target, **options):
        """Wait until the page shows the library's result, as near as a JPEG of it can."""
        study = facecore.age_study(face, target, **options)
        box = (
            study.box
            if study.is_portrait or options.get("frame") == "portrait"
            else close_up(face.photo.shape, face.box)
        )
        shown = study.excerpt(box, min(box.longer_side, SCREEN_PX))
        expect(self.caption).to_contain_text(f"Age {face.age:.0f} on the left, {target} on the right")
        for side, picture in enumerate((shown.pixels, study.aged(shown))):
            wanted = as_jpeg(picture)
            self.until(lambda side=side, wanted=wanted: np.array_equal(self.fetch(self.results.nth(side)), wanted))

    def sees_no_result(self):
        expect(self.results).to_have_count(0)
        expect(self.download_button).to_be_disabled()

    def until(self, condition):
        """Pause inside Playwright, which passes on the page's requests only while it is being called."""
        until(condition, lambda seconds: self.page.wait_for_timeout(1000 * seconds))

    def download(self):
        with self.page.expect_download() as started:
            self.download_button.click()
        return started.value


def encode(picture, format="PNG", **options):
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, format, **options)
    return buffer.getvalue()


def as_jpeg(picture):
    return load_photo(encode(picture, "JPEG", quality=95, subsampling="4:4:4"))


def as_shown(face):
    return face.replace(age=round(face.age))


def face_in(photo, index=0):
    return as_shown(facecore.find_faces(photo)[index])


def centre(face):
    return np.reshape(face.box, (2, 2)).mean(axis=0)
