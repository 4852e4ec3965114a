"""Someone who also uses the Age tab's panels."""

import numpy as np
from playwright.sync_api import expect

import facecore
from facecore.aging.drawing import PAD, pad_landmarks
from tests.ui.visitor import Visitor, as_jpeg

LEFT_CHEEK, RIGHT_CHEEK = [118, 50, 187], [347, 280, 411]  # landmarks to draw through


class Explorer(Visitor):
    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def put(self, slot, data):
        file = {"name": "photo.png", "mimeType": "image/png", "buffer": data}
        self.page.set_input_files(f"#{slot}-photo input[type=file]", file)

    def saved(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path()

    def result(self):
        expect(self.results).to_have_count(2)
        return self.fetch(self.results.last)

    def on_screen(self, pad, shares_of_width):
        canvas = self.page.locator(f"#{pad}-pad[data-ready] canvas")
        canvas.scroll_into_view_if_needed()
        box = canvas.bounding_box()
        return (shares_of_width * box["width"] + (box["x"], box["y"])).tolist()

    def on_pad(self, face, target, landmarks):
        points = pad_landmarks(face, facecore.age_study(face, target))[landmarks, :2]
        return self.on_screen("sketch", points / PAD.side_px)

    def draw(self, brush, points):
        self.page.get_by_role("radio", name=brush, exact=True).dispatch_event("click")
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def sees_change_only_at(self, face, target, *lines):
        """Wait until the result differs from the unsketched one at these lines, and on no other cheek."""
        study = facecore.age_study(face, target)
        plain = as_jpeg(study.picture).astype(int)

        def changed(picture, line):
            x, y = np.rint(study.landmarks[line[1], :2]).astype(int)
            return np.abs(picture - plain)[y - 5 : y + 6, x - 5 : x + 6].max() > 8

        wanted = [line in lines for line in (LEFT_CHEEK, RIGHT_CHEEK)]
        expect(self.caption).to_contain_text(f"{target} on the right")
        self.until(lambda: [changed(self.result(), line) for line in (LEFT_CHEEK, RIGHT_CHEEK)] == wanted)
