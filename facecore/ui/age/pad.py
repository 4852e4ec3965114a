"""What the Age tab's drawing panels share. The browser keeps the strokes, and sends them all with each request."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy
from facecore.aging.drawing import Line
from facecore.errors import FacecoreError
from facecore.server.photo_cache import Selection
from facecore.ui.age.panel import AgeSettings, Panel
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates
from facecore.ui.widgets.scripted import script, script_input

MOST_POINTS = 20_000  # in all strokes together: some 100 lines across the whole pad
FARTHEST_PX = 2**17  # beyond any photo's edge
NO_PHOTO = "Add a photo to draw on."


def strokes_in(text: str, owner: str, brushes: Collection[str], name: str) -> list[Line]:
    """Read one owner's strokes from all that a pad sent."""
    unreadable = FacecoreError(f"The {name} could not be read. Clear it and draw again.")
    try:
        lines = [
            Line(stroke["brush"], float(stroke["width"]), np.array(stroke["points"], float).reshape(-1, 2))
            for stroke in json.loads(text or "{}").get(owner, [])
        ]
        for line in lines:
            if not (line.brush in brushes and 0 < line.width < FARTHEST_PX and abs(line.points_xy).max() < FARTHEST_PX):
                raise unreadable
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise unreadable from error
    if sum(len(line.points_xy) for line in lines) > MOST_POINTS:
        raise FacecoreError(f"The {name} has too many strokes. Undo some, or clear it.")
    return lines


class PadPanel(Panel, ABC):
    """A picture to draw on, with its brushes, Undo and Clear. `sizes` is the range of a slider for their width."""

    def __init__(
        self, key: str, title: str, name: str, brushes: Collection[str], sizes: tuple[int, int, int] | None = None
    ) -> None:
        super().__init__()
        self._name, self._brushes, pad = name, brushes, f'facecore.pads?.["{key}-pad"]'
        with gr.Accordion(title, open=False, elem_id=f"age-{key}", elem_classes=["options", "pad-panel"]) as fold:
            self._note = gr.HTML(note(NO_PHOTO), elem_classes="note-slot")
            self._pad = gr.HTML(
                "",
                html_template=f'<canvas aria-label="The picture on which to draw the {name}"></canvas>',
                js_on_load=script("pad.js"),
                elem_id=f"{key}-pad",
                elem_classes="pad",
            )
            plain: dict[str, Any] = {"container": False, "interactive": True}
            choices = [(brush.title(), brush) for brush in brushes]
            gr.Radio(choices, value=choices[0][1], label="Brush", elem_classes="pad-brush", **plain)
            if sizes:
                gr.Slider(*sizes, step=1, label="Brush size", buttons=[], interactive=True)
            with gr.Row(elem_classes="pad-actions"):
                for action in ("Undo", "Clear"):
                    button = gr.Button(action, size="md", min_width=70)
                    button.click(None, js=f"() => {pad}.{action.lower()}()")
                shown = gr.Checkbox(True, label="Show lines", min_width=125, elem_id=f"{key}-pad-lines", **plain)
                shown.change(None, shown, js=f"(shown) => {pad}?.showLines(shown)")
        self._strokes = script_input(self._pad, f"{key}-pad-strokes")
        self._is_open = self._watch(fold)
        self.inputs.append(self._strokes)
        self.triggers.append(self._strokes.change)

    @abstractmethod
    def owner(self, selection: Selection) -> str:
        """Name what the strokes belong to, starting with its photo's id. Each owner keeps its own."""

    @abstractmethod
    def backdrop(self, settings: AgeSettings, study: AgeStudy) -> dict[str, Any]:
        """Return what the pad shows, as pad.js describes it."""

    @abstractmethod
    def advice(self, settings: AgeSettings) -> str: ...

    def lines(self, values: Values, owner: str) -> list[Line]:
        return strokes_in(values[self._strokes], owner, self._brushes, self._name)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not values[self._is_open]:
            return {}
        backdrop = {"owner": self.owner(settings.selection), **self.backdrop(settings, study)}
        return {self._pad: json.dumps(backdrop), self._note: note(self.advice(settings))}

    def blank(self) -> Updates:
        return {self._pad: "", self._note: note(NO_PHOTO)}
