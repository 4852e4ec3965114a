"""The Age tab's panels that explain a result: the methods side by side, and the stages of the one chosen."""

import gradio as gr

from facecore import AgeStudy, compare
from facecore.aging.options import COMPARISON_OPTIONS, REAL
from facecore.errors import FacecoreError
from facecore.server.photo_cache import PhotoCache
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.figures import figures
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import Updates

NO_PHOTO = note("Add a photo first.")
NO_REAL = "To measure each method, add a real photo of the person at the target age."
ERRORS = "Point error against the real photo, in percent of the distance between the eyes. Lower is nearer."
STAGES = "Each stage is drawn in the average face's shape, as in Figure 9 of Tsai et al."
NO_STAGES = "The target is the face's own age, so nothing was done."


class ComparePanel(Panel):
    def __init__(self, photo_cache: PhotoCache) -> None:
        super().__init__()
        fold = gr.Accordion("Compare the methods", open=False, elem_classes="options")
        with fold, gr.Row():
            with gr.Column(scale=5, min_width=280):
                self._figures = gr.HTML(NO_PHOTO, elem_id="age-methods", elem_classes="note-slot")
            with gr.Column(scale=1, min_width=190, elem_classes="slots"):
                self._real = Slot(photo_cache, "real", REAL, has_age=False)
        self.slots = [self._real]
        self._is_open = self._watch(fold)
        self._wanted = gr.Textbox(visible="hidden")  # changes when the figures are due, so the result need not wait

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        real = values[self._real.selection], self._real.is_anothers(values, settings.selection)
        return {self._wanted: str(hash((settings.key, settings.target, real)))} if values[self._is_open] else {}

    def blank(self) -> Updates:
        return {self._figures: NO_PHOTO, self._wanted: ""}

    def wire(self, reader: SettingsReader) -> None:
        def on_wanted(values: Values) -> str:
            try:
                if not values[self._is_open] or (settings := reader.read(values)) is None:
                    return NO_PHOTO
                options = settings.options.keywords(COMPARISON_OPTIONS)
                real = self._real.chosen(values, settings.selection)
                made = compare(settings.face, settings.target, real=real, **options)
            except FacecoreError as error:
                return problem(str(error))
            pictures = figures(zip(made.captions(), made.pictures.values(), strict=True))
            return pictures + note(f"At age {settings.target:g}. {ERRORS if made.errors else NO_REAL}")

        self._wanted.change(on_wanted, reader.inputs, self._figures, **{**QUIET_EVENT, "show_progress": "minimal"})


class StagesPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        with gr.Accordion("How it was made", open=False, elem_classes="options") as fold:
            self._figures = gr.HTML(NO_PHOTO, elem_id="age-stages", elem_classes="note-slot")
        self._is_open = self._watch(fold)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not values[self._is_open]:
            return {}
        return {self._figures: figures(study.stages.items()) + note(STAGES) if study.stages else note(NO_STAGES)}

    def blank(self) -> Updates:
        return {self._figures: NO_PHOTO}
