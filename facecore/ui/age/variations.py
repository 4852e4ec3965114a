"""The Age tab's panel of six futures to pick from."""

import uuid
from collections.abc import Callable
from dataclasses import replace

import gradio as gr

from facecore import AgeStudy
from facecore.aging.outputs.framing import TILE, aligned
from facecore.errors import FacecoreError
from facecore.server.result_files import data_url
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.widgets.events import QUIET_EVENT, Values, set_by_script
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import Updates, slider_value

AT_ONCE = 6
THUMBNAIL = replace(TILE, side_px=256)
NO_PHOTO = note("Add a photo first.")
NOT_FULL = note("Only the full method has variations.")
ADVICE = note("Each is another plausible future. Pick one.")
ON_PICK = 'element.addEventListener("change", () => trigger("input"));'
PICKED = 'Number(document.querySelector("#age-variations :checked").value)'
MARK = """(picked) => void requestAnimationFrame(() =>
  document.querySelectorAll("#age-variations input").forEach((input) => (input.checked = input.value == picked)))"""


class VariationsPanel(Panel):
    """The pictures come in an event of their own, so that the result need not wait. Till then their places are bare."""

    def __init__(self) -> None:
        super().__init__()
        with gr.Accordion("Six variations", open=False, elem_classes="options") as fold:
            self._tiles = gr.HTML(NO_PHOTO, js_on_load=ON_PICK, elem_id="age-variations", elem_classes="note-slot")
            with gr.Row(elem_classes="actions"):
                self._back, self._more = (
                    gr.Button(label, size="sm", interactive=False, min_width=100) for label in ("Back", "Six more")
                )
        self._is_open = self._watch(fold)
        self._first = gr.Number(0, visible="hidden")
        self._wanted = gr.Textbox(visible="hidden")  # changes when the pictures are due
        self._drawn_for = gr.Textbox(visible="hidden")  # empty while there are none
        self.inputs += [self._first, self._drawn_for]
        self.triggers.append(self._first.change)

    def steer(self, slider: gr.Slider) -> None:
        """Make a pick move the slider, and the slider move the pick."""
        self._slider = slider
        self.triggers.append(set_by_script(self._tiles.input, slider, PICKED))
        gr.on([slider.change, self._tiles.change], None, slider, js=MARK)
        for button, step in (self._back, -AT_ONCE), (self._more, AT_ONCE):
            moved = f"(first) => Math.min(Math.max(first + {step}, 0), {slider.maximum + 1 - AT_ONCE})"
            button.click(None, self._first, self._first, js=moved)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not values[self._is_open]:
            return self.blank() | {self._tiles: ""}
        if settings.options.method != "full":
            return self.blank() | {self._tiles: NOT_FULL}
        if values[self._drawn_for] == self._request(values, settings):
            return {}
        numbers = self._numbers(values)
        return {
            self._tiles: _tiles(numbers, settings.options.variation, lambda number: ""),
            self._drawn_for: "",
            self._wanted: str(uuid.uuid4()),
            self._back: gr.update(interactive=self._slider.minimum not in numbers),
            self._more: gr.update(interactive=self._slider.maximum not in numbers),
        }

    def blank(self) -> Updates:
        off = {button: gr.update(interactive=False) for button in (self._back, self._more)}
        return {self._tiles: NO_PHOTO, self._drawn_for: "", self._wanted: "", **off}

    def wire(self, reader: SettingsReader) -> None:
        def on_variations(values: Values) -> Updates:
            def picture(number: int) -> str:
                shown = aligned(_varied(settings, number).study(), settings.face, THUMBNAIL)
                return f'<img src="{data_url(shown)}" alt="">'

            try:
                if not values[self._wanted]:
                    return gr.skip()
                settings = reader.required(values)
                tiles = _tiles(self._numbers(values), settings.options.variation, picture)
            except FacecoreError as error:
                return {self._tiles: problem(str(error))}
            return {self._tiles: tiles, self._drawn_for: self._request(values, settings)}

        self._wanted.change(
            on_variations, {*reader.inputs, self._wanted}, [self._tiles, self._drawn_for], **QUIET_EVENT
        )

    def _numbers(self, values: Values) -> range:
        first = int(min(slider_value(values[self._first], self._slider), self._slider.maximum + 1 - AT_ONCE))
        return range(first, first + AT_ONCE)

    def _request(self, values: Values, settings: AgeSettings) -> str:
        """Sum up all that the pictures depend on."""
        return str(hash((_varied(settings, self._numbers(values).start).key, settings.target)))


def _varied(settings: AgeSettings, number: int) -> AgeSettings:
    return replace(settings, options=replace(settings.options, variation=number))


def _tiles(numbers: range, picked: int, picture: Callable[[int], str]) -> str:
    tiles = "".join(
        f'<label><span class="tile">{picture(number)}</span><input type="radio" name="variation" value="{number}" '
        f'aria-label="Future {number}"{" checked" * (number == picked)}>{number}</label>'
        for number in numbers
    )
    return f'<div class="variations" role="radiogroup" aria-label="Futures">{tiles}</div>{ADVICE}'
