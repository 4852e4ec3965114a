"""The Age tab's panel for more photos of the same person."""

from typing import Any

import gradio as gr

from facecore import Face
from facecore.aging.options import other_slot
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.ui.age.panel import Panel, SettingsReader
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.markup import note

ROWS, PER_ROW = 2, 2  # with the tab's other slots, as many phone photos as fit in the server's memory
ADVICE = "The same person at other ages. Each photo fills in a part of their aging pattern."


class OthersPanel(Panel):
    def __init__(self, photo_cache: PhotoCache) -> None:
        super().__init__()
        self._rows = []
        with gr.Accordion("More photos", open=False, elem_id="age-others", elem_classes=["options", "guide"]):
            gr.HTML(note(ADVICE), elem_classes="note-slot")
            for row in range(ROWS):
                with gr.Row(elem_classes="slots", visible=row == 0) as shown:
                    for index in range(row * PER_ROW, (row + 1) * PER_ROW):
                        with gr.Column(min_width=140):
                            self.slots.append(Slot(photo_cache, f"other{index + 1}", other_slot(index)))
                self._rows.append(shown)

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        return {"others": list(filter(None, (slot.chosen(values, selection) for slot in self.slots)))}

    def wire(self, reader: SettingsReader) -> None:
        for next_row, last in zip(self._rows[1:], self.slots[PER_ROW - 1 :: PER_ROW], strict=False):
            last.selection.change(lambda: gr.update(visible=True), None, next_row, **QUIET_EVENT)
