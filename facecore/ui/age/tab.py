"""The Age tab: its first screen, and the one event that redraws it and every panel."""

from dataclasses import dataclass, replace
from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy
from facecore.aging.options import GROUP_OPTIONS, SLIDER_AGE_RANGE, Options
from facecore.errors import FacecoreError
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.server.result_files import SCREEN_PX, screen_file
from facecore.ui.age.compare import ComparePanel, StagesPanel
from facecore.ui.age.controls import OptionControls
from facecore.ui.age.endpoint import add_endpoint
from facecore.ui.age.group_photo import GroupPanel
from facecore.ui.age.grown_up import FramePanel, SexPanel
from facecore.ui.age.guidance import GuidancePanel
from facecore.ui.age.live import LivePanel
from facecore.ui.age.others import OthersPanel
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.age.parents import ParentsPanel
from facecore.ui.age.protect import ProtectPanel
from facecore.ui.age.sketch import SketchPanel
from facecore.ui.age.timeline import TimelinePanel
from facecore.ui.age.variations import VariationsPanel
from facecore.ui.age.video import VideoPanel
from facecore.ui.widgets.events import QUIET_EVENT, Values, at_once
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import FacePicker, Updates, refusals_shown, sent_arrival, slider_value
from facecore.ui.widgets.samples import sample_result
from facecore.ui.widgets.stage import result_picture

OLD_TARGET, YOUNG_TARGET = 70, 30
VISIBLE_YEARS = 20  # a first result any nearer to the face's own age can look as if nothing happened
WAITING = "Add a photo, and its result appears here."


def first_target(face_age: float, current: float) -> float:
    """Return the target for a new face: the current one, unless it would change too little to see."""
    if abs(current - face_age) >= VISIBLE_YEARS:
        return current
    return OLD_TARGET if face_age <= OLD_TARGET - VISIBLE_YEARS else YOUNG_TARGET


@dataclass(frozen=True, eq=False)
class Readied:
    """A face for which the target has been set, with what to say for as long as the target stays there."""

    person: str = ""
    target: float = 0
    words: str = ""


class AgeTab:
    def __init__(self, photo_cache: PhotoCache) -> None:
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300, elem_classes="source"):
                self.picker = FacePicker(photo_cache, "age", video=True)
                with gr.Column(elem_id="age-guides"):
                    self._panels: list[Panel] = [
                        variations := VariationsPanel(),
                        ParentsPanel(photo_cache, self.picker),
                        OthersPanel(photo_cache),
                        sketches := SketchPanel(),
                        ProtectPanel(),
                    ]
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._build_result()
                self._build_options()
        with gr.Column(elem_id="age-views", elem_classes="workspace"):
            self._panels += [TimelinePanel(), GroupPanel(sketches), ComparePanel(photo_cache), StagesPanel()]
        self._guidance.follow([slot for panel in self._panels for slot in panel.slots])
        self._panels.append(self._guidance)
        variations.steer(self._controls.by_name["variation"])
        self._wire()
        add_endpoint()

    def _build_result(self) -> None:
        with gr.Group(elem_classes="result-card"):
            self._compare = gr.ImageSlider(**result_picture("Before and after", "age-result", elem_classes="stage"))
            self._sample = gr.HTML(elem_id="age-sample")
            self._panels.append(LivePanel())
            self._caption = gr.HTML(note(WAITING), elem_id="age-caption", elem_classes="caption")
            self._target = gr.Slider(
                *SLIDER_AGE_RANGE,
                OLD_TARGET,
                step=1,
                label="Target age",
                buttons=[],
                elem_id="age-target",
                elem_classes="main-slider",
            )
        self._frame = FramePanel()
        self._panels += [self._frame, SexPanel(self.picker)]
        self._guidance = GuidancePanel()
        self._panels.append(VideoPanel(self.picker))
        with gr.Row(elem_id="age-photo-actions"):
            self._download = gr.Button("Download at full resolution", variant="primary", interactive=False, scale=2)
            self._send = gr.Button("Send to Pose", interactive=False, min_width=120)
        self._file = gr.File(visible="hidden", interactive=False)

    def _build_options(self) -> None:
        with gr.Accordion("Hair, wrinkles and method", open=False, elem_classes="options"):
            self._controls = OptionControls(GROUP_OPTIONS)

    def _wire(self) -> None:
        picker, panels = self.picker, self._panels
        controls: list[Any] = [self._target, *self._controls.inputs]
        self._ready = gr.State(Readied())  # changes once the target suits a new face
        self._divider = gr.State()  # where the divider was last put, so that a visitor's own drag is kept
        inputs = {
            self._ready,
            self._divider,
            *picker.inputs,
            *controls,
            *(part for panel in panels for part in panel.inputs),
        }
        result = list(self._blank())
        blank_at_once = at_once(self._blank())
        gr.on(None, sample_result, [], self._sample, **QUIET_EVENT)  # with no triggers, on page load
        picker.leaving(**blank_at_once)
        readying = [self._target, self._ready]
        picker.selection.change(
            self._on_face, [*picker.inputs, *readying], [*readying, self._divider, *result], **QUIET_EVENT
        )
        triggers = [self._ready.change, *picker.corrected, self._target.input, *self._controls.triggers]
        triggers += [trigger for panel in panels for trigger in panel.triggers]
        working = {**QUIET_EVENT, "show_progress": "minimal", "show_progress_on": self._compare}
        gr.on(triggers, self._on_settings, inputs, [self._divider, *result], **working).failure(**blank_at_once)
        saved = self._download.click(self._on_download, inputs, self._file, **working)
        saved.success(None, self._file, js="(file) => facecore.download(file)")
        self._reader = SettingsReader(inputs, self._settings)
        for panel in panels:
            panel.wire(self._reader)

    def send_to(self, picker: FacePicker, tabs: gr.Tabs, title: str) -> None:
        """Make the send button open another tab, with the aged picture in that tab's slot."""

        def on_send(values: Values) -> str:
            study, path = self._saved(values)
            return sent_arrival(path, study.landmarks[:, :2].mean(0))

        # A tab's components exist only once it has been opened.
        opened = self._send.click(lambda: gr.Tabs(selected=title), None, tabs, **QUIET_EVENT)
        opened.then(on_send, self._reader.inputs, picker.arrival, **QUIET_EVENT)

    def _blank(self, caption: str = note(WAITING)) -> Updates:
        off = {button: gr.update(interactive=False) for button in (self._download, self._send)}
        panels = {part: update for panel in self._panels for part, update in panel.blank().items()}
        return {self._compare: None, self._caption: caption, **off, **panels}

    def _on_face(self, selection: Selection | None, age: Any, sex: str, target: Any, last: Readied) -> Updates:
        updates = {**self._blank(), self._divider: None}
        if selection is None or selection.person == last.person:
            return updates | {self._ready: replace(last)}
        suited = first_target(age or 0, asked := slider_value(target, self._target))
        words = f" The target was moved from {asked:g}, too near this face's age to show much." * (suited != asked)
        if suited != target:  # sending the same back would undo what was typed meanwhile
            updates[self._target] = suited
        return updates | {self._ready: Readied(selection.person, suited, words)}

    def _on_settings(self, values: Values) -> Updates:
        try:
            if (settings := self._settings(values)) is None:
                return self._blank()
            study = settings.study()
            updates = self._result(settings, study, values[self._ready], values[self._divider])
            for panel in self._panels:
                updates |= panel.show(values, settings, study)
        except FacecoreError as error:
            return self._blank(problem(str(error)))
        return updates

    def _result(self, settings: AgeSettings, study: AgeStudy, ready: Readied, last_divider: Any) -> Updates:
        face, target = settings.face, settings.target
        caption = f"Age {face.age:.0f} on the left, {target:.0f} on the right."
        box = settings.view(study)
        if study.is_portrait:
            caption += " A face that is made to look under 18 is shown as a portrait."
        elif study.has_new_body:
            caption += " The neck and shoulders are drawn anew."
        elif box != study.box and not settings.selection.is_video:
            caption += " The download is the whole photo."
        if target == ready.target:
            caption += ready.words
        # Half the face stays under "before", unless something has been drawn on it.
        edge_x = face.box_centre[0] if settings.options.sketch is None else face.box[0]
        divider = float(np.clip(100 * (edge_x - box.left) / (box.right - box.left), 0, 100))
        shown = study.screen_excerpt(box, min(box.longer_side, SCREEN_PX))
        moved: dict[str, Any] = {} if divider == last_divider else {"slider_position": divider}
        return {
            self._divider: divider,
            self._compare: gr.update(value=(screen_file(shown.pixels), screen_file(study.aged(shown))), **moved),
            self._caption: note(caption),
            self._download: gr.update(interactive=True),
            self._send: gr.update(interactive=True),
        }

    def _on_download(self, values: Values) -> str:
        return self._saved(values)[1]

    def _saved(self, values: Values) -> tuple[AgeStudy, str]:
        with refusals_shown():
            settings = self._reader.required(values)
            study = settings.study()
            path = settings.download(study.picture, study.moved(settings.selection.alpha()), f"age{settings.target:g}")
            return study, path

    def _settings(self, values: Values) -> AgeSettings | None:
        selection, age, sex = (values[part] for part in self.picker.inputs)
        if (face := self.picker.face(selection, age, sex)) is None:
            return None
        options = self._controls.read(values)
        for panel in self._panels:
            options |= panel.guides(values, selection, face)
        faces, target = self.picker.faces(selection, age, sex), slider_value(values[self._target], self._target)
        chosen = self._frame.chosen(values, selection)
        return AgeSettings(selection, face, faces, target, Options(**options), chosen).at(target)
