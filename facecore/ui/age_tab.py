"""The Age tab, and the /age endpoint that does the same work."""

import json
import uuid
from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy, Face, age_study, reage
from facecore.aging.options import GREY_HAIR_RANGE, METHODS, SLIDER_AGE_RANGE, VARIATION_RANGE, WRINKLE_RANGE
from facecore.errors import FacecoreError
from facecore.ui.choice import numbered_face
from facecore.ui.limits import ENGINE_QUEUE, KEEP_SECONDS, PAGE_EVENT
from facecore.ui.picker import FacePicker, Updates, note, sent_arrival, slider_value
from facecore.ui.scenes import EXPIRED, Scenes, Selection
from facecore.ui.screen import close_up, download_file, screen_file

OLD_TARGET, YOUNG_TARGET = 70, 30
VISIBLE_YEARS = 20  # a first result any nearer to the face's own age can look as if nothing happened
METHOD_LABELS = {"full": "Full", "guided": "Guided prediction only", "ages": "AGES baseline"}
WAITING = f"The result appears here. Photos are kept for {KEEP_SECONDS // 60} minutes."


def first_target(face_age: float, current: float) -> float:
    """Return the target for a new face: the current one, unless it would change too little to see."""
    if abs(current - face_age) >= VISIBLE_YEARS:
        return current
    return OLD_TARGET if face_age <= OLD_TARGET - VISIBLE_YEARS else YOUNG_TARGET


class AgeTab:
    def __init__(self, scenes: Scenes) -> None:
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300, elem_classes="source"):
                self._picker = FacePicker(scenes, "age")
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._build_result()
                self._build_options()
        self._wire()
        _add_endpoint()

    def _build_result(self) -> None:
        with gr.Group():
            self._compare = gr.ImageSlider(
                label="Before and after",
                show_label=False,
                interactive=False,
                buttons=["fullscreen"],
                elem_id="age-result",
                elem_classes="stage",
            )
            self._caption = gr.HTML(note(WAITING), elem_id="age-caption", elem_classes="caption")
            self._target = gr.Slider(
                *SLIDER_AGE_RANGE, OLD_TARGET, step=1, label="Target age", buttons=[], elem_classes="main-slider"
            )
        with gr.Row():
            self._download = gr.Button("Download at full resolution", variant="primary", interactive=False, scale=2)
            self._send = gr.Button("Send to Pose", interactive=False, min_width=120)
        self._file = gr.File(visible="hidden", interactive=False)

    def _build_options(self) -> None:
        with gr.Accordion("Hair, wrinkles and method", open=False, elem_classes="options"):
            self._grey_hair = gr.Slider(
                *GREY_HAIR_RANGE, 1, step=0.1, label="Grey hair", info="0 leaves the hair alone.", buttons=[]
            )
            self._wrinkles = gr.Slider(
                *WRINKLE_RANGE, 1, step=0.1, label="Wrinkles", info="1 is typical for the age.", buttons=[]
            )
            self._variation = gr.Slider(
                *VARIATION_RANGE, 0, step=1, label="Variation", info="Each is another plausible future.", buttons=[]
            )
            self._method = gr.Radio(
                [(METHOD_LABELS[method], method) for method in METHODS],
                value="full",
                label="Method",
                info="The three that Tsai et al. compare. Only the full method adds fine detail.",
            )

    def _wire(self) -> None:
        picker = self._picker
        controls: list[gr.Slider | gr.Radio] = [
            self._target,
            self._method,
            self._grey_hair,
            self._wrinkles,
            self._variation,
        ]
        settings = self._settings = [*picker.inputs, *controls]
        result = [self._compare, self._caption, self._download, self._send]
        self._ready = gr.State()  # changes once the target suits a new face
        self._divider = gr.State()  # where the divider was last put, so that a visitor's own drag is kept
        blank_at_once: dict[str, Any] = {
            "fn": None,
            "outputs": result,
            "js": f"() => {json.dumps(list(self._blank().values()))}",
        }

        picker.leaving(**blank_at_once)
        event = {**PAGE_EVENT, "preprocess": False, "show_progress": "hidden"}
        picker.selection.change(
            self._on_face, [*picker.inputs, self._target], [self._ready, self._target, *result], **event
        )
        # One event draws every result, so that a slow answer can never land on top of a newer one.
        triggers = [self._ready.change, *picker.corrected, *(control.input for control in controls)]
        working = {**event, "show_progress": "minimal", "show_progress_on": self._compare}
        drawn = gr.on(triggers, self._on_settings, [self._divider, *settings], [self._divider, *result], **working)
        drawn.failure(**blank_at_once)
        saved = self._download.click(self._on_download, settings, self._file, **working)
        saved.success(None, self._file, js="(file) => facecore.download(file)")

    def send_to(self, picker: FacePicker, tabs: gr.Tabs, title: str) -> None:
        """Make the send button open another tab, with the aged picture in that tab's slot."""

        def on_send(selection: Selection | None, *settings: Any) -> str:
            try:
                if selection is None or (aged := self._study(selection, *settings)) is None:
                    raise FacecoreError(EXPIRED)
                face, target, study = aged
                path = download_file(study.picture, f"{selection.upload.stem[:50]}-age{target:g}.jpg")
                x, y = np.array(study.picture.shape[1::-1]) / 2 if study.is_portrait else face.landmarks[:, :2].mean(0)
                return sent_arrival(path, (x, y))
            except FacecoreError as error:
                raise gr.Error(str(error), print_exception=False) from error

        # A tab's components exist only once it has been opened.
        event = {**PAGE_EVENT, "preprocess": False, "show_progress": "hidden"}
        opened = self._send.click(lambda: gr.Tabs(selected=title), None, tabs, **event)
        opened.then(on_send, self._settings, picker.arrival, **event)

    def _blank(self, caption: str = note(WAITING)) -> Updates:
        off = {button: gr.update(interactive=False) for button in (self._download, self._send)}
        return {self._compare: None, self._caption: caption, **off}

    def _on_face(self, selection: Selection | None, age: Any, sex: str, target: Any) -> Updates:
        updates = {**self._blank(), self._ready: uuid.uuid4()}
        if selection is not None:
            updates[self._target] = first_target(age or 0, slider_value(target, self._target))
        return updates

    def _on_settings(self, last_divider: float | None, *settings: Any) -> Updates:
        try:
            aged = self._study(*settings)
        except FacecoreError as error:
            return self._blank(note(str(error), problem=True))
        if aged is None:
            return self._blank()
        face, target, study = aged
        before, after = study.before, study.picture
        caption = f"Age {face.age:.0f} on the left, {target:.0f} on the right."
        divider = 50.0
        if study.is_portrait:
            caption += " Ages under 18 are shown as a portrait."
        else:
            rows, columns = close_up(after.shape, face.box)
            before, after = before[rows, columns], after[rows, columns]
            divider = 100 * float((face.box[0] + face.box[2]) / 2 - columns.start) / after.shape[1]
            if after.shape != study.picture.shape:
                caption += " The download is the whole photo."
        moved: dict[str, Any] = {} if divider == last_divider else {"slider_position": divider}
        return {
            self._divider: divider,
            self._compare: gr.update(value=(screen_file(before), screen_file(after)), **moved),
            self._caption: note(caption),
            self._download: gr.update(interactive=True),
            self._send: gr.update(interactive=True),
        }

    def _on_download(self, selection: Selection | None, *settings: Any) -> str:
        try:
            aged = self._study(selection, *settings)
            if selection is None or aged is None:
                raise FacecoreError(EXPIRED)
            _, target, study = aged
            return download_file(study.picture, f"{selection.upload.stem[:50]}-age{target:g}.jpg")
        except FacecoreError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def _study(
        self,
        selection: Selection | None,
        age: Any,
        sex: str,
        target: Any,
        method: str,
        grey_hair: Any,
        wrinkles: Any,
        variation: Any,
    ) -> tuple[Face, float, AgeStudy] | None:
        face = self._picker.face(selection, age, sex)
        if face is None:
            return None
        years = slider_value(target, self._target)
        study = age_study(
            face,
            years,
            method=method,
            grey_hair=slider_value(grey_hair, self._grey_hair),
            wrinkles=slider_value(wrinkles, self._wrinkles),
            variation=round(slider_value(variation, self._variation)),
        )
        return face, years, study


def _add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that the file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="binary"),
            gr.Number(label="Target age"),
            gr.Number(label="Age in the photo, in place of the estimate"),
            gr.Radio(["female", "male"], label="Sex, in place of the estimate"),
            gr.Number(1, label="Which face; 1 is the largest", precision=0),
            gr.Radio(list(METHODS), value="full", label="Method"),
            gr.Number(1.0, label="Grey hair"),
            gr.Number(1.0, label="Wrinkles"),
            gr.Number(0, label="Variation", precision=0),
        ]
        gr.Button().click(_age, inputs, gr.File(label="A full-resolution JPEG"), api_name="age", **ENGINE_QUEUE)


def _age(
    photo: bytes,
    age: float,
    from_age: float | None = None,
    sex: str | None = None,
    face: int = 1,
    method: str = "full",
    grey_hair: float = 1.0,
    wrinkles: float = 1.0,
    variation: int = 0,
) -> str:
    """Make the face in a photo older or younger."""
    try:
        if None in (photo, age, face, grey_hair, wrinkles, variation):
            raise FacecoreError("Give a photo and a target age. Only from_age and sex may be null.")
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        picture = reage(chosen, age, method=method, grey_hair=grey_hair, wrinkles=wrinkles, variation=variation)
        return download_file(picture, f"age{age:g}.jpg")
    except FacecoreError as error:
        raise gr.Error(str(error), print_exception=False) from error
