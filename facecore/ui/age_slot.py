"""A slot for a further photo: a parent, the person at another age, or the real outcome."""

from facecore import Face
from facecore.ui.age_panel import Values
from facecore.ui.choice import naming
from facecore.ui.picker import FacePicker
from facecore.ui.scenes import Scenes


class Slot(FacePicker):
    def __init__(self, scenes: Scenes, name: str, title: str, *, has_age: bool = True) -> None:
        super().__init__(scenes, name, label=title, examples=False, estimates=has_age, slot=title)
        self.title = title
        self.triggers = [self.selection.change, *self.corrected]

    def chosen(self, values: Values) -> Face | None:
        with naming(self.title):
            return self.face(*(values[component] for component in self.inputs))
