"""A slot for a further photo: a parent, the person at another age, or the real outcome."""

from facecore import Face
from facecore.errors import FacecoreError, naming
from facecore.server.photo_cache import EXPIRED, PhotoCache
from facecore.ui.age.panel import Values
from facecore.ui.widgets.markup import is_problem
from facecore.ui.widgets.picker import FacePicker


class Slot(FacePicker):
    def __init__(self, photo_cache: PhotoCache, name: str, title: str, *, has_age: bool = True) -> None:
        super().__init__(photo_cache, name, label=title, examples=False, estimates=has_age, slot=title)
        self.title = title
        self.read = [*self.inputs, self._note]
        self.triggers = [self.selection.change, *self.corrected]

    def chosen(self, values: Values) -> Face | None:
        with naming(self.title):
            said = values[self._note]
            if values[self.selection] is None and said and not is_problem(said):
                raise FacecoreError(EXPIRED)  # the page still shows a face, which must not be quietly left out
            return self.face(*(values[component] for component in self.inputs))
