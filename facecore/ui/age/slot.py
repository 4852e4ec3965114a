"""A slot for a further photo: a parent, the person at another age, or the real outcome."""

import gradio as gr

from facecore import Face
from facecore.errors import naming
from facecore.server.photo_cache import PhotoCache, Selection
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.picker import FacePicker


class Slot(FacePicker):
    """Its face counts only for the person with whom it is first used, until the visitor gives it to another."""

    def __init__(self, photo_cache: PhotoCache, name: str, title: str, *, has_age: bool = True) -> None:
        super().__init__(photo_cache, name, label=title, examples=False, estimates=has_age, slot=title)
        self.title = title
        self._given_to = gr.State({})  # the person whom each of this slot's faces guides
        self.read = [*self.inputs, self._given_to]
        self.triggers = [self.selection.change, *self.corrected]

    def is_anothers(self, values: Values, own: Selection) -> bool:
        held = values[self.selection]
        return held is not None and values[self._given_to].setdefault(held.person, own.person) != own.person

    def give_to(self, values: Values, own: Selection) -> None:
        if held := values[self.selection]:
            values[self._given_to][held.person] = own.person

    def chosen(self, values: Values, own: Selection) -> Face | None:
        with naming(self.title):
            return None if self.is_anothers(values, own) else self.face(*(values[part] for part in self.inputs))
