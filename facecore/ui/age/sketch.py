"""The Age tab's panel for drawing wrinkles (Tsai et al., section 4.3).

The browser keeps the strokes, as lines over the face at its own age, and sends them all with each request.
"""

import json
from importlib.resources import files
from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy, Face
from facecore.aging.drawing import BRUSH_PX, PAD, Line, pad_landmarks, sketch_from_lines
from facecore.aging.outputs.framing import aligned
from facecore.errors import FacecoreError
from facecore.server.photo_cache import Selection
from facecore.server.result_files import data_url
from facecore.ui.age.panel import AgeSettings, Panel, Values
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates

MOST_POINTS = 20_000  # in all strokes together: some 100 lines across the whole pad
CANVAS = (
    f'<canvas width="{2 * PAD.side_px}" height="{2 * PAD.side_px}" aria-label="The aged face, to draw on"></canvas>'
)
ADVICE = "Draw on the face, and real creases grow along your lines."
NO_FACE, NOT_FULL = "Add a photo to draw on.", "Only the full method follows a sketch."
UNREADABLE = "The sketch could not be read. Clear it and draw again."


def face_key(selection: Selection) -> str:
    return f"{selection.id}/{selection.chosen}"


def strokes_in(text: str, selection: Selection) -> list[Line]:
    """Read what the pad sent. Strokes that were drawn on another face are dropped."""
    try:
        sent = json.loads(text or "{}")
        if sent.get("face") != face_key(selection):
            return []
        strokes = [Line(s["brush"], np.array(s["points"], float).reshape(-1, 2)) for s in sent["strokes"]]
        if not all(s.brush in BRUSH_PX and s.points_xy.size and abs(s.points_xy).max() < 2**15 for s in strokes):
            raise FacecoreError(UNREADABLE)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FacecoreError(UNREADABLE) from error
    if sum(len(stroke.points_xy) for stroke in strokes) > MOST_POINTS:
        raise FacecoreError("The sketch has too many strokes. Undo some, or clear it.")
    return strokes


class SketchPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        with gr.Accordion("Draw wrinkles", open=False, elem_id="age-sketch", elem_classes=["options", "guide"]) as fold:
            self._note = gr.HTML(note(NO_FACE), elem_classes="note-slot")
            self._pad = gr.HTML(
                "",
                html_template=CANVAS,
                js_on_load=files("facecore.ui").joinpath("static/sketch-pad.js").read_text(encoding="utf-8"),
                elem_id="sketch-pad",
            )
            brushes = [(brush.title(), brush) for brush in BRUSH_PX]
            gr.Radio(brushes, value="wrinkle", label="Brush", container=False, interactive=True, elem_id="sketch-brush")
            with gr.Row(elem_id="sketch-actions"):
                for action in ("Undo", "Clear"):
                    button = gr.Button(action, size="md", min_width=70)
                    button.click(None, js=f"() => facecore.pad.{action.lower()}()")
                lines = gr.Checkbox(True, label="Show lines", container=False, interactive=True, min_width=125)
                lines.change(None, lines, js="(shown) => facecore.pad.showLines(shown)")
        self._strokes = gr.Textbox(visible="hidden")
        self._pad.input(None, None, self._strokes, js="() => facecore.pad.sent()")
        self._is_open = self._watch(fold)
        self.inputs.append(self._strokes)
        self.triggers.append(self._strokes.change)

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        return {"sketch": sketch_from_lines(strokes_in(values[self._strokes], selection), face)}

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not values[self._is_open]:
            return {}
        backdrop = {
            "face": face_key(settings.selection),
            "side": PAD.side_px,
            "widths": BRUSH_PX,
            "picture": data_url(aligned(study, settings.face, PAD)),
            "own": pad_landmarks(settings.face)[:, :2].round(1).tolist(),
            "aged": pad_landmarks(settings.face, study)[:, :2].round(1).tolist(),
        }
        advice = NOT_FULL if settings.options.method != "full" else ADVICE
        return {self._pad: json.dumps(backdrop), self._note: note(advice)}

    def blank(self) -> Updates:
        return {self._pad: "", self._note: note(NO_FACE)}
