"""A photo slot: upload, paste or webcam, the faces found in it, and the chosen one's age and sex."""

import re
import time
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
from facecore.server.limits import CLIP_SECONDS, PAGE_EVENT
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.server.result_files import SCREEN_FOLDER, download_file, file_url, mark_faces, screen_file
from facecore.ui.widgets.markup import is_problem, note, problem, text

NO_FACE = (
    "No face found. If there is one, click on it. Otherwise try a sharper, brighter photo in which the face is larger."
)
ADD_PHOTO = "# Add a photo\nChoose, drop or paste one."
ADD_VIDEO = f"# Add a photo\nChoose, drop or paste one, or a video of up to {CLIP_SECONDS} s."
AT_SECONDS = (
    "(seconds, arrival) => arrival.replace(/^\\S*/, `${Math.round(1000 * Math.max(seconds, 0))}@${Date.now()}`)"
)
NOTE_ARRIVAL = (
    f'(file, last) => !file ? "" : file.path.includes("{SCREEN_FOLDER}") ? last : Date.now() + " " + file.path'
)
# The browser puts an example in the slot itself, so no click is dropped and none is answered late.
ON_EXAMPLE = """element.addEventListener("click", ({ target }) => {
  const example = target.closest("[data-path]");
  if (example) props.value = `${Date.now()} ${example.dataset.path}`;
});"""
SHOW_OFFER = """(theirs, ours) => {
  const path = (arrival) => (arrival ?? "").replace(/^\\S* /, "");
  return { __type__: "update", visible: Boolean(theirs) && path(theirs) !== path(ours) };
}"""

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
    return f"{max(xy[0], 0):.0f},{max(xy[1], 0):.0f},{time.time_ns()} {path}"


def _examples() -> str:
    buttons = "".join(
        f'<button type="button" data-path="{text(str(path))}">'
        f'<img src="{file_url(path)}" alt="Example: {path.stem.partition("-")[2].replace("-", " ")}"></button>'
        for path in sorted(EXAMPLES.glob("*.jpg"))
    )
    return f'<p class="note">Or try an example (blends, not real people)</p><div class="examples">{buttons}</div>'


class FacePicker:
    """Builds the slot in the current layout.

    A tab passes `inputs` to its events and gets the face from `face`. `selection` changes with the photo or the face,
    `corrected` fires when the visitor edits the age or sex, and `leaving` as soon as they start on another photo.
    A `slot` is the title of a further photo: it is named in every message, and its sex is not asked. Any slot shows
    one frame of a video; with `video` it asks for one, and lets the visitor choose the frame.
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
        video: bool = False,
    ) -> None:
        self._prefix = f"{slot}: " if slot else ""
        self._photo_cache, self._estimates = photo_cache, estimates
        self.selection = gr.State()
        self._photo = gr.Image(
            label=label,
            show_label=bool(slot),
            type="filepath",
            interactive=True,
            buttons=[],
            placeholder="Choose or drop one." if slot else ADD_VIDEO if video else ADD_PHOTO,
            alt_text=f"{label}, with the faces that were found framed",
            webcam_options=gr.WebcamOptions(constraints={"width": {"ideal": 1280}, "height": {"ideal": 960}}),
            elem_id=f"{name}-photo",
            elem_classes=["photo-slot", *["takes-video"] * video],
        )
        # A time stamp, a space and the upload's path; or empty.
        self.arrival = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")
        if examples:
            self._offer = gr.Button(variant="primary", size="md", visible=False)
            gr.set_static_paths(EXAMPLES)
            strip = gr.HTML("", html_template=_examples(), js_on_load=ON_EXAMPLE, elem_id=f"{name}-examples")
            strip.change(None, strip, self.arrival, js="(arrival) => arrival")
        self._video = video
        self._moment = gr.Slider(
            0, CLIP_SECONDS, 0, step=0.1, label="Preview frame, in seconds", buttons=[], visible=False
        )
        self._moment.input(None, [self._moment, self.arrival], self.arrival, js=AT_SECONDS)
        self._note = gr.HTML(elem_id=f"{name}-note", elem_classes="note-slot")
        with gr.Group(visible=False, elem_classes="face-details") as self._details:
            self._number = gr.Radio([], label="Face", visible=False, interactive=True, elem_id=f"{name}-face")
            age_label = f"{slot.removesuffix(' photo')} age" if slot else "Age in the photo"
            self._age = gr.Slider(*AGE_RANGE, 30, step=1, label=age_label, buttons=[], visible=estimates)
            self.sex = gr.Radio(
                [("Female", "female"), ("Male", "male")],
                label="Sex",
                elem_classes="one-line",
                visible=estimates and not slot,
            )
        self.inputs = [self.selection, self._age, self.sex]
        self.corrected = [self._age.input, self.sex.input]
        self.leaving = self.arrival.change

        # The slot shows our preview as well as taking uploads, and a webcam shot fires only `change`. So the browser
        # notes each real arrival apart, where a late preview cannot overwrite it. This also keeps the file from
        # Gradio's preprocessing, which would open it before our loader does.
        self._photo.change(None, [self._photo, self.arrival], self.arrival, js=NOTE_ARRIVAL)
        outputs = [self.selection, self._photo, self._note, self._details, self._number, self._age, self.sex]
        outputs.append(self._moment)
        event = {**PAGE_EVENT, "outputs": outputs, "show_progress": "minimal", "show_progress_on": self._photo}
        page = [self.arrival, self._photo, self._note, self.selection]
        self.arrival.change(self._on_arrival, page, preprocess=False, **event)
        self._photo.select(self._on_click, [self.arrival, *self.inputs], preprocess=False, **event)
        self._number.input(self._on_number, [self._number, self.arrival, *self.inputs], preprocess=False, **event)

    def offer(self, other: "FacePicker", label: str) -> None:
        """Show a button, whenever another slot holds a photo that this one does not, which takes its chosen face."""

        def on_take(selection: Selection | None) -> str:
            with refusals_shown():
                if selection is None or (face := self._photo_cache.of(selection).face) is None:
                    raise FacecoreError("No face has been found in that photo.")
            picture = (
                download_file(face.photo, f"{selection.upload.stem[:50]}.png")
                if selection.is_video
                else selection.upload
            )
            return sent_arrival(str(picture), face.box_centre)

        self._offer.value = label
        arrivals = [other.arrival, self.arrival]
        gr.on([arrival.change for arrival in arrivals], None, arrivals, self._offer, js=SHOW_OFFER)
        self._offer.click(on_take, other.selection, self.arrival, **PAGE_EVENT, show_progress="hidden")

    def face(self, selection: Selection | None, age: Any, sex: str) -> Face | None:
        """Return the chosen face with the visitor's corrections, or None if there is none."""
        face = None if selection is None else self._photo_cache.of(selection).face
        return None if face is None else face.replace(age=slider_value(age, self._age), sex=sex)

    def faces(self, selection: Selection, age: Any, sex: str) -> list[Face]:
        """Return all the photo's faces, each with the visitor's corrections."""
        corrections = self._corrections(selection, age, sex)
        return [
            face.replace(age=corrections[index][0], sex=corrections[index][1])
            if index in corrections
            else face.replace(age=round(face.age))
            for index, face in enumerate(self._photo_cache.of(selection).faces)
        ]

    def _corrections(self, selection: Selection, age: Any, sex: str) -> dict[int, tuple[float, str]]:
        """The controls hold the chosen face's, and the selection the others'."""
        return dict(selection.corrections) | {selection.chosen: (slider_value(age, self._age), sex)}

    def _on_arrival(
        self, arrival: str, shown: dict | None, said: str | None, old: Selection | None, request: gr.Request
    ) -> Updates:
        if old and old.arrival == arrival:  # the page has been loaded again, and has put back its own controls
            updates = self._show(replace(old, showings=old.showings + 1))
            return {part: update for part, update in updates.items() if part not in (self._age, self.sex)}
        self._photo_cache.forget(old)
        if arrival:
            stamp, _, name = arrival.partition(" ")
            path, at = Path(name), re.fullmatch(r"(\d{1,6}),(\d{1,6}),\d+", stamp)
            if not is_offered(path):
                return self._empty("That file was not uploaded. Add the photo again.")
            seconds = int(moment[1]) / 1000 if (moment := re.fullmatch(r"(\d{1,9})@\d+", stamp)) else None
            selection = Selection(request.session_hash or "", path, arrival=arrival, at=seconds)
            return self._show(selection, near=at and (int(at[1]), int(at[2])))
        if old is None and is_problem(said):
            return gr.skip()  # a refused file empties the slot, and its message must stay
        updates = self._empty()
        if not (shown and SCREEN_FOLDER in shown["path"]):
            del updates[self._photo]  # the next photo may be on its way in
        return updates

    def _on_click(self, arrival: str, selection: Selection | None, age: Any, sex: str, click: gr.SelectData) -> Updates:
        if selection is None or selection.arrival != arrival:  # another photo is on its way in
            return gr.skip()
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
        return self._on_number(index, arrival, selection, age, sex) if decoded.faces else self._show(selection)

    def _on_number(self, index: int, arrival: str, selection: Selection | None, age: Any, sex: str) -> Updates:
        if selection is None or selection.arrival != arrival or index == selection.chosen:
            return gr.skip()
        corrections = tuple(self._corrections(selection, age, sex).items())
        return self._show(replace(selection, chosen=index, corrections=corrections))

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
            self._moment: gr.update(visible=False),
        }
        if decoded.moment and self._video:
            place: dict[str, Any] = {"value": round(decoded.moment[0], 1)} if selection.at is None else {}
            shown[self._moment] = gr.update(visible=True, maximum=max(round(decoded.moment[1], 1), 0.1), **place)
        if not boxes:
            return {
                **shown,
                self._note: problem(self._prefix + NO_FACE),
                self._details: gr.update(visible=False),
            }
        face = decoded.faces[selection.chosen]
        age, sex = dict(selection.corrections).get(selection.chosen, (round(face.age), face.sex))
        advice = f"{len(boxes)} faces found: click the one you want." if len(boxes) > 1 else "Face found."
        numbers = [(str(index + 1), index) for index in range(len(boxes))]
        return {
            **shown,
            self._note: note(advice + " Age and sex are estimates." * (self._estimates and not self._prefix)),
            self._details: gr.update(visible=self._estimates or len(boxes) > 1),
            self._number: gr.update(choices=numbers, value=selection.chosen, visible=len(boxes) > 1),
            self._age: age,
            self.sex: sex,
        }

    def _empty(self, message: str | None = None) -> Updates:
        return {
            self.selection: None,
            self._photo: None,
            self._moment: gr.update(visible=False),
            self._note: problem(self._prefix + message) if message else "",
            self._details: gr.update(visible=False),
        }
