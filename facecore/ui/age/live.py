"""Small pictures at a few ages, which the browser blends while the age is dragged. Its half is static/live.js."""

import json
from contextlib import suppress
from dataclasses import astuple

import gradio as gr
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from facecore import AgeStudy
from facecore.aging.options import SLIDER_AGE_RANGE
from facecore.aging.outputs.timeline import RENDERED_AGES
from facecore.errors import FacecoreError
from facecore.server.result_files import file_url, screen_file
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.picker import Updates
from facecore.ui.widgets.scripted import script

PREVIEW_PX = 512  # the longer side
AT_ONCE = 3  # ages in one request, so that a true result never waits long behind them
ON_ANSWER = 'watch("value", () => facecore.live.receive(props.value));'


class Asked(BaseModel):
    ages: list[FiniteFloat] = Field(max_length=AT_ONCE)


class LivePanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._stage = gr.HTML(
            "", html_template="<canvas hidden></canvas>", js_on_load=script("live.js"), elem_id="age-live"
        )
        self._answer = gr.HTML("", html_template="<i></i>", js_on_load=ON_ANSWER, elem_classes="unseen")
        self._asked = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        first, last = SLIDER_AGE_RANGE
        ages = sorted(age for age in {first, last, settings.face.age, *RENDERED_AGES} if first <= age <= last)
        return {
            self._stage: json.dumps(
                {"key": str(settings.key), "target": settings.target, "ages": ages, "atOnce": AT_ONCE}
            )
        }

    def blank(self) -> Updates:
        return {self._stage: "", self._answer: ""}

    def wire(self, reader: SettingsReader) -> None:
        def on_previews(values: Values) -> str:
            with suppress(FacecoreError, ValidationError):  # the tab's caption says why
                settings, ages = reader.required(values), Asked.model_validate_json(values[self._asked]).ages
                return json.dumps({"key": str(settings.key), "previews": [_preview(settings.at(age)) for age in ages]})
            return ""

        self._stage.input(None, None, self._asked, js="() => facecore.live.asked")
        self._asked.change(on_previews, {*reader.inputs, self._asked}, self._answer, **QUIET_EVENT)


def _preview(settings: AgeSettings) -> dict[str, object]:
    study = settings.study()
    box = settings.view(study)
    shown = study.excerpt(box, min(box.longer_side, PREVIEW_PX))
    return {
        "age": settings.target,
        "sides": [file_url(screen_file(picture)) for picture in (shown.pixels, study.aged(shown))],
        "isPortrait": study.is_portrait,
        "framing": str((astuple(box), study.is_portrait, study.has_new_body)),
    }
