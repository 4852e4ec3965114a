"""The Age tab's panel for parents (Tsai et al., section 3.4)."""

from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy, Face
from facecore.aging.minors import ADULT_AGE
from facecore.aging.options import FATHER, MOTHER, OPTIONS
from facecore.errors import FacecoreError
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.ui.age.controls import OptionControls
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import FacePicker, Updates, refusals_shown, sent_arrival

PARENT_SEX = {"father": "male", "mother": "female"}
NO_FAMILY = "First add a photo with several faces, as your own or in either parent's slot."
NO_PARENT = "Nobody else in that photo looks old enough to be a parent. Correct an age, or add the parents one by one."
LEAST_GAP_YEARS = 12  # between parent and child, allowing for errors in the two estimates


class ParentsPanel(Panel):
    def __init__(self, photo_cache: PhotoCache, own: FacePicker) -> None:
        super().__init__()
        self._own, self._slots = own, {}
        with gr.Accordion("Parents", open=False, elem_classes=["options", "guide"]):
            gr.HTML(note("Add a father, a mother or both, and the face ages towards them."), elem_classes="note-slot")
            with gr.Row(elem_classes="slots"):
                for parent, title in (("father", FATHER), ("mother", MOTHER)):
                    with gr.Column(min_width=140):
                        self._slots[parent] = Slot(photo_cache, parent, title)
            self._family = gr.Button("Pick them from one family photo", size="md")
            self._ratios = gr.HTML(elem_id="age-ratios", elem_classes="note-slot")
            self._controls = OptionControls(name for name, option in OPTIONS.items() if option.kind.family)
        self.inputs += self._controls.inputs
        self.triggers += self._controls.triggers
        self.slots = list(self._slots.values())

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        parents = {parent: slot.chosen(values, selection) for parent, slot in self._slots.items()}
        return parents | self._controls.read(values)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not study.parent_ratios:
            return self.blank()
        bars = "".join(
            f'<span>{parent.title()}</span><progress value="{ratio:.3f}" aria-label="{parent}"></progress>'
            f"<b>{ratio:.2f}</b>"
            for parent, ratio in study.parent_ratios.items()
        )
        words = note("Impact ratios: how much of this face each parent's explains. They are no test of kinship.")
        return {self._ratios: f'<div class="ratios">{bars}</div>{words}'}

    def blank(self) -> Updates:
        return {self._ratios: ""}

    def wire(self, reader: SettingsReader) -> None:
        self._family.click(self._on_family, reader.inputs, [slot.arrival for slot in self.slots], **QUIET_EVENT)

    def _on_family(self, values: Values) -> Updates:
        """Take a group photo from this person's slots, or else the main one, and choose the likeliest faces."""
        own = values[self._own.selection]
        sources = [*(slot for slot in self.slots if not (own and slot.is_anothers(values, own))), self._own]
        with refusals_shown():
            for picker in sources:
                source = values[picker.selection]
                if source and len(faces := picker.faces(*(values[part] for part in picker.inputs))) > 1:
                    break
            else:
                raise FacecoreError(NO_FAMILY)
            parents = likely_parents(faces, self._own.face(*(values[part] for part in self._own.inputs)))
        holding_it = (slot for slot in self.slots if (held := values[slot.selection]) and held.upload == source.upload)
        return {slot.arrival: "" for slot in holding_it} | {
            self._slots[parent].arrival: sent_arrival(str(source.upload), face.box_centre)
            for parent, face in parents.items()
        }


def likely_parents(faces: list[Face], child: Face | None) -> dict[str, Face]:
    """Take the two oldest faces that could be parents, and give each the part that its sex suggests."""
    if child is not None and np.array_equal(child.photo, faces[0].photo):
        faces = [face for face in faces if face.box != child.box and face.age >= child.age + LEAST_GAP_YEARS]
    if not (oldest := sorted((face for face in faces if face.age >= ADULT_AGE), key=lambda face: -face.age)[:2]):
        raise FacecoreError(NO_PARENT)
    parts = sorted(PARENT_SEX, key=lambda parent: PARENT_SEX[parent] != oldest[0].sex)
    return dict(zip(parts, oldest, strict=False))
