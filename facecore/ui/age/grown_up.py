"""What stands under the Age tab's result: its frame, and the sex in which a child has grown up."""

import gradio as gr

from facecore import AgeStudy
from facecore.aging.minors import ADULT_AGE
from facecore.aging.options import FRAMES
from facecore.server.photo_cache import Selection
from facecore.ui.age.panel import AgeSettings, Panel
from facecore.ui.widgets.events import Values, set_by_script
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import FacePicker, Updates

ADULTS = {"female": "a woman", "male": "a man"}
GUESS = "Grown up as {}. The app can only guess a child's sex."


class FramePanel(Panel):
    """The buttons show the frame in force, which follows the ages until the visitor presses one."""

    def __init__(self) -> None:
        super().__init__()
        choices = [(label, frame) for frame, label in FRAMES.items()]
        self._shown = gr.Radio(
            choices, value="photo", label="Frame", container=False, interactive=False, elem_id="age-frame"
        )
        self._chosen = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")
        self._shown.input(None, self._shown, self._chosen, js="(frame) => frame")
        self.inputs, self.triggers = [self._chosen], [self._chosen.change]

    def chosen(self, values: Values, selection: Selection) -> str | None:
        return "photo" if selection.is_video else values[self._chosen] or None

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        has_choice = not (settings.selection.is_video or study.is_portrait)
        return {self._shown: gr.update(value=settings.options.frame, interactive=has_choice)}

    def blank(self) -> Updates:
        return {self._shown: gr.update(interactive=False)}


class SexPanel(Panel):
    def __init__(self, picker: FacePicker) -> None:
        super().__init__()
        with gr.Column(elem_id="age-sex-guess", elem_classes="remark"):
            self._words = gr.HTML(elem_classes="note-slot")
            self._buttons = {
                sex: gr.Button(f"Grow up as {adult}", size="sm", visible=False) for sex, adult in ADULTS.items()
            }
        self.triggers = [set_by_script(button.click, picker.sex, f'"{sex}"') for sex, button in self._buttons.items()]

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        face = settings.face
        if not face.age < ADULT_AGE <= settings.target:
            return self.blank()
        offers = {button: gr.update(visible=sex != face.sex) for sex, button in self._buttons.items()}
        return {self._words: note(GUESS.format(ADULTS[face.sex])), **offers}

    def blank(self) -> Updates:
        return {self._words: "", **{button: gr.update(visible=False) for button in self._buttons.values()}}
