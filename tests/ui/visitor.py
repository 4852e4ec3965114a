"""Someone using the Age tab."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import facecore
from facecore.photo import load_photo
from facecore.server.result_files import SCREEN_PX, close_up

PATIENCE_MS = 60_000
UNTIL_STILL = """() => new Promise((done) => {
    let timer = setTimeout(done, 250);
    const watcher = new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(done, 250); });
    watcher.observe(document.body, { childList: true, subtree: true });
    setTimeout(() => { watcher.disconnect(); done(); }, 2000);
})"""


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

    def settle(self):
        """Gradio mounts a panel's controls as it opens, and what is typed within that instant can be lost."""
        self.page.evaluate(UNTIL_STILL)

    def box(self, label):
        self.settle()
        return self.page.get_by_label(f"number input for {label}")

    def click_photo(self, xy, shape):
        frame = self.preview.bounding_box()
        zoom = min(frame["width"] / shape[1], frame["height"] / shape[0])
        x, y = (np.asarray(xy) - (shape[1] / 2, shape[0] / 2)) * zoom + (frame["width"] / 2, frame["height"] / 2)
        self.preview.click(position={"x": float(x), "y": float(y)})

    def fetch(self, image):
        return load_photo(self.page.request.get(image.get_attribute("src")).body())

    def sees(self, face, target, **options):
        """Wait until the page shows the library's result, as near as a JPEG of it can."""
        study = facecore.age_study(face, target, **options)
        box = study.box if study.is_portrait else close_up(face.photo.shape, face.box)
        shown = study.excerpt(box, min(box.longer_side, SCREEN_PX))
        expect(self.caption).to_contain_text(f"Age {face.age:.0f} on the left, {target} on the right")
        for side, picture in enumerate((shown.pixels, study.aged(shown))):
            wanted = as_jpeg(picture)
            self.until(lambda side=side, wanted=wanted: np.array_equal(self.fetch(self.results.nth(side)), wanted))

    def sees_no_result(self):
        expect(self.results).to_have_count(0)
        expect(self.download_button).to_be_disabled()

    def until(self, condition):
        for _ in range(600):
            if condition():
                return
            self.page.wait_for_timeout(50)
        pytest.fail("The page never reached the expected state.")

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
