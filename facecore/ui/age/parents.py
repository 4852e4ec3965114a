"""The Age tab's panel for parents (Tsai et al., section 3.4)."""

from typing import Any

import gradio as gr

from facecore import AgeStudy, Face
from facecore.aging.options import FATHER, MOTHER, OPTIONS
from facecore.errors import FacecoreError
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.ui.age.controls import OptionControls
from facecore.ui.age.panel import QUIET_EVENT, AgeSettings, Panel, SettingsReader, Values
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates, refusals_shown, sent_arrival

PARENT_SEX = {"father": "male", "mother": "female"}
NO_FAMILY = "First add a photo with several faces, as your own or in either parent's slot."


class ParentsPanel(Panel):
    def __init__(self, photo_cache: PhotoCache, own: gr.State) -> None:
        super().__init__()
        self._photo_cache, self._own, self._slots = photo_cache, own, {}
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
        for slot in self._slots.values():
            self.inputs += slot.read
            self.triggers += slot.triggers

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        return {parent: slot.chosen(values) for parent, slot in self._slots.items()} | self._controls.read(values)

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
        slots = self._slots.values()
        selections: set[Any] = {self._own, *(slot.selection for slot in slots)}
        self._family.click(self._on_family, selections, [slot.arrival for slot in slots], **QUIET_EVENT)

    def _on_family(self, values: Values) -> Updates:
        """Put a group photo from either slot, or else the main one, in both, with the likeliest faces chosen."""
        own = values[self._own]
        with refusals_shown():
            for source in filter(None, [*(values[slot.selection] for slot in self._slots.values()), own]):
                faces = list(self._photo_cache.of(source).faces)
                if len(faces) > 1:
                    break
            else:
                raise FacecoreError(NO_FAMILY)
            if own is not None and own.upload == source.upload:
                child = self._photo_cache.of(own).face
                faces = [face for face in faces if child is None or face.box != child.box]
        return {
            self._slots[parent].arrival: sent_arrival(str(source.upload), face.landmarks[:, :2].mean(0))
            for parent, face in likely_parents(faces).items()
        }


def likely_parents(faces: list[Face]) -> dict[str, Face]:
    """Take the two oldest faces, and give each the part that its estimated sex suggests."""
    oldest = sorted(faces, key=lambda face: -face.age)[:2]
    parts = sorted(PARENT_SEX, key=lambda parent: PARENT_SEX[parent] != oldest[0].sex)
    return dict(zip(parts, oldest, strict=False))
