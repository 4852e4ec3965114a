"""Small pictures that the browser blends while a tab's main slider is dragged. Its half is static/live.js."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import gradio as gr
from pydantic import BaseModel, FiniteFloat, ValidationError

from facecore.errors import FacecoreError
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.picker import Updates
from facecore.ui.widgets.scripted import script

PREVIEW_PX = 512  # the longer side


class Asked(BaseModel):
    stops: list[FiniteFloat]
    pitch: FiniteFloat


# Returns the key of the settings in force, and a preview for each stop.
Draw = Callable[[Values, Asked], tuple[Hashable, list[dict[str, Any]]]]


class Previews:
    """Lies over the tab's stage. `at_once` keeps a request so short that a true result never waits long behind it."""

    def __init__(self, tab: str, slider_id: str, at_once: int) -> None:
        self._tab, self._at_once = tab, at_once
        code = f"const [TAB, SLIDER_ID] = {json.dumps([tab, slider_id])};\n{script('live.js')}"
        self._stage = gr.HTML("", html_template="<canvas hidden></canvas>", js_on_load=code, elem_id=f"{tab}-live")
        on_answer = f'watch("value", () => facecore.live.{tab}.receive(props.value));'
        self._answer = gr.HTML("", html_template="<i></i>", js_on_load=on_answer, elem_classes="unseen")
        self._asked = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")

    def beside(self, key: Hashable, target: float, stops: Sequence[float], pitch: float = 0) -> Updates:
        """Return what goes with a true picture, which was made for the slider at `target`."""
        facts = {"key": str(key), "target": target, "stops": stops, "pitch": pitch, "atOnce": self._at_once}
        return {self._stage: json.dumps(facts)}

    def blank(self) -> Updates:
        return {self._stage: "", self._answer: ""}

    def wire(self, draw: Draw, inputs: Iterable[Any]) -> None:
        def on_previews(values: Values) -> str:
            with suppress(FacecoreError, ValidationError):  # the tab's caption says why
                if len((asked := Asked.model_validate_json(values[self._asked])).stops) <= self._at_once:
                    key, previews = draw(values, asked)
                    return json.dumps({"key": str(key), "pitch": asked.pitch, "previews": previews})
            return ""

        self._stage.input(None, None, self._asked, js=f"() => facecore.live.{self._tab}.asked")
        self._asked.change(on_previews, {*inputs, self._asked}, self._answer, **QUIET_EVENT)
