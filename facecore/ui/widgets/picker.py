"""A photo slot: upload, paste or webcam, the faces found in it, and the chosen one's age and sex."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import gradio as gr
import numpy as np

from facecore import Face
from facecore.aging.options import AGE_RANGE
from facecore.errors import FacecoreError
from facecore.server.folders import EXAMPLES, is_offered
from facecore.server.limits import KEEP_SECONDS, PAGE_EVENT
from facecore.server.photo_cache import EXPIRED, PhotoCache, Selection
from facecore.server.result_files import SCREEN_FOLDER, mark_faces, screen_file
from facecore.ui.widgets.markup import is_problem, note, problem

NO_FACE = (
    "No face found. If there is one, click on it. Otherwise try a sharper, brighter photo in which the face is larger."
)
NOTE_ARRIVAL = (
    f'(file, last) => !file ? "" : file.path.includes("{SCREEN_FOLDER}") ? last : Date.now() + " " + file.path'
)

PROGRESS = gr.Progress()  # Gradio finds it among the defaults, and passes one of the event's own

Updates: TypeAlias = dict[Any, Any]  # by component


@contextmanager
def refusals_shown() -> Iterator[None]:
    try:
        yield
    except FacecoreError as error:
        raise gr.Error(str(error), print_exception=False) from error


def slider_value(raw: Any, slider: gr.Slider) -> float:
    """Return a slider's value within its range. While someone types in its box, the value may be anything."""
    return float(np.clip(raw if isinstance(raw, int | float) else slider.minimum, slider.minimum, slider.maximum))


def sent_arrival(path: str, xy: tuple[float, float] | np.ndarray) -> str:
    """Return the `arrival` of a picture made by another tab. Its stamp says where the face to choose is."""
    return f"{xy[0]:.0f},{xy[1]:.0f} {path}"


class FacePicker:
    """Builds the slot in the current layout.

    A tab passes `inputs` to its events and gets the face from `face`. `selection` changes with the photo or the face,
    `corrected` fires when the visitor edits the age or sex, and `leaving` as soon as they start on another photo.
    A `slot` is the title of a further photo: it is named in every message, and its sex is not asked.
    """

    def __init__(
        self,
        photo_cache: PhotoCache,
        name: str,
        *,
        label: str = "Your photo",
        examples: bool = True,
        estimates: bool = True,
        slot: str = "",
    ) -> None:
        self._prefix = f"{slot}: " if slot else ""
        self._photo_cache, self._estimates = photo_cache, estimates
        self.selection = gr.State(time_to_live=KEEP_SECONDS, delete_callback=photo_cache.forget)
        self._photo = gr.Image(
            label=label,
            show_label=bool(slot),
            type="filepath",
            interactive=True,
            buttons=[],
            placeholder="Choose or drop one." if slot else "# Add a photo\nChoose, drop or paste one.",
            alt_text=f"{label}, with the faces that were found framed",
            webcam_options=gr.WebcamOptions(constraints={"width": {"ideal": 1280}, "height": {"ideal": 960}}),
            elem_id=f"{name}-photo",
            elem_classes="photo-slot",
        )
        if examples:
            gr.set_static_paths(EXAMPLES)
            gr.Examples(
                [[str(path)] for path in sorted(EXAMPLES.glob("*.jpg"))],
                self._photo,
                label="Or try an example (blends, not real people)",
                cache_examples=False,
                api_visibility="private",
                elem_id=f"{name}-examples",
            )
        self._note = gr.HTML(elem_id=f"{name}-note", elem_classes="note-slot")
        with gr.Group(visible=False, elem_classes="face-details") as self._details:
            self._number = gr.Radio([], label="Face", visible=False, interactive=True, elem_id=f"{name}-face")
            age_label = f"{slot.removesuffix(' photo')} age" if slot else "Age in the photo"
            self._age = gr.Slider(*AGE_RANGE, 30, step=1, label=age_label, buttons=[], visible=estimates)
            self._sex = gr.Radio(
                [("Female", "female"), ("Male", "male")],
                label="Sex",
                elem_classes="one-line",
                visible=estimates and not slot,
            )
        # A time stamp, a space and the upload's path; or empty.
        self.arrival = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")
        self.inputs = [self.selection, self._age, self._sex]
        self.corrected = [self._age.input, self._sex.input]
        self.leaving = self.arrival.change

        # The slot shows our preview as well as taking uploads, and a webcam shot fires only `change`. So the browser
        # notes each real arrival apart, where a late preview cannot overwrite it. This also keeps the file from
        # Gradio's preprocessing, which would open it before our loader does.
        self._photo.change(None, [self._photo, self.arrival], self.arrival, js=NOTE_ARRIVAL)
        outputs = [self.selection, self._photo, self._note, self._details, self._number, self._age, self._sex]
        event = {**PAGE_EVENT, "outputs": outputs, "show_progress": "minimal", "show_progress_on": self._photo}
        page = [self.arrival, self._photo, self._note, self.selection]
        self.arrival.change(self._on_arrival, page, preprocess=False, **event)
        self._photo.select(self._on_click, self.selection, **event)
        self._number.input(self._on_number, [self.selection, self._number], **event)

    def face(self, selection: Selection | None, age: Any, sex: str) -> Face | None:
        """Return the chosen face with the visitor's corrections, or None if there is none."""
        face = None if selection is None else self._photo_cache.of(selection).face
        return None if face is None else face.replace(age=slider_value(age, self._age), sex=sex)

    def _on_arrival(
        self, arrival: str, shown: dict | None, said: str | None, old: Selection | None, request: gr.Request
    ) -> Updates:
        self._photo_cache.forget(old)
        if arrival:
            stamp, _, name = arrival.partition(" ")
            path, at = Path(name), re.fullmatch(r"(\d{1,6}),(\d{1,6})", stamp)
            if not is_offered(path):
                return self._empty("That file was not uploaded. Add the photo again.")
            return self._show(Selection(request.session_hash or "", path), near=at and (int(at[1]), int(at[2])))
        if old is None and is_problem(said):
            return gr.skip()  # a refused file empties the slot, and its message must stay
        updates = self._empty()
        if not (shown and SCREEN_FOLDER in shown["path"]):
            del updates[self._photo]  # the next photo may be on its way in
        return updates

    def _on_click(self, selection: Selection | None, click: gr.SelectData) -> Updates:
        if selection is None:
            return self._empty(EXPIRED)
        try:
            decoded = self._photo_cache.of(selection)
            x, y = (along / decoded.preview_zoom for along in click.index)
            index = decoded.face_under(x, y)
            if index is None:
                selection = replace(selection, clicks_xy=(*selection.clicks_xy, (x, y)))
                index = self._photo_cache.of(selection).nearest_face(x, y)
        except FacecoreError as error:
            gr.Warning(str(error), title="Nothing changed", duration=5)
            return gr.skip()
        if decoded.faces and index == selection.chosen:
            return gr.skip()  # keep the visitor's corrections
        return self._show(replace(selection, chosen=index))

    def _on_number(self, selection: Selection | None, index: int) -> Updates:
        return self._empty(EXPIRED) if selection is None else self._show(replace(selection, chosen=index))

    def _show(self, selection: Selection, near: tuple[int, int] | None = None) -> Updates:
        try:
            decoded = self._photo_cache.of(selection)
            if near and decoded.faces:
                selection = replace(selection, chosen=decoded.nearest_face(*near))
        except FacecoreError as error:
            return self._empty(str(error))
        boxes = [np.asarray(face.box) * decoded.preview_zoom for face in decoded.faces]
        shown = {
            self.selection: selection,
            self._photo: screen_file(mark_faces(decoded.preview, boxes, selection.chosen)),
        }
        if not boxes:
            return {
                **shown,
                self._note: problem(self._prefix + NO_FACE),
                self._details: gr.update(visible=False),
            }
        face = decoded.faces[selection.chosen]
        advice = f"{len(boxes)} faces found: click the one you want." if len(boxes) > 1 else "Face found."
        numbers = [(str(index + 1), index) for index in range(len(boxes))]
        return {
            **shown,
            self._note: note(advice + " Age and sex are estimates." * (self._estimates and not self._prefix)),
            self._details: gr.update(visible=self._estimates or len(boxes) > 1),
            self._number: gr.update(choices=numbers, value=selection.chosen, visible=len(boxes) > 1),
            self._age: round(face.age),
            self._sex: face.sex,
        }

    def _empty(self, message: str | None = None) -> Updates:
        return {
            self.selection: None,
            self._photo: None,
            self._note: problem(self._prefix + message) if message else "",
            self._details: gr.update(visible=False),
        }
