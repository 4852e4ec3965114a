"""The Age tab's panel for drawing wrinkles (Tsai et al., section 4.3). Its strokes lie over the face at its own age."""

from typing import Any

from facecore import AgeStudy, Face
from facecore.aging.drawing import BRUSH_PX, PAD, pad_landmarks, sketch_from_lines
from facecore.aging.outputs.framing import aligned
from facecore.aging.sketch import Sketch
from facecore.server.photo_cache import Selection
from facecore.server.result_files import data_url
from facecore.ui.age.pad import PadPanel
from facecore.ui.age.panel import AgeSettings
from facecore.ui.widgets.events import Values

ADVICE = "Draw on the face, and real creases grow along your lines."
NOT_FULL = "Only the full method follows a sketch."


class SketchPanel(PadPanel):
    def __init__(self) -> None:
        super().__init__("sketch", "Draw wrinkles", "sketch", BRUSH_PX)

    def owner(self, selection: Selection) -> str:
        return selection.person

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        return {"sketch": self.sketch(values, selection.person, face)}

    def sketch(self, values: Values, person: str, face: Face) -> Sketch | None:
        return sketch_from_lines(self.lines(values, person), face)

    def backdrop(self, settings: AgeSettings, study: AgeStudy) -> dict[str, Any]:
        return {
            "picture": data_url(aligned(study, settings.face, PAD)),
            "view": [0, 0, PAD.side_px, PAD.side_px],
            "widths": BRUSH_PX,
            "own": pad_landmarks(settings.face)[:, :2].round(1).tolist(),
            "aged": pad_landmarks(settings.face, study)[:, :2].round(1).tolist(),
        }

    def advice(self, settings: AgeSettings) -> str:
        return ADVICE if settings.options.method == "full" else NOT_FULL
