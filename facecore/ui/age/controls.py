"""The page's controls for the options that are numbers, choices or colours."""

from collections.abc import Iterable
from typing import Any

import gradio as gr

from facecore.aging.option_kinds import Choice, Colour, Number
from facecore.aging.options import HAIR_COLOURS, OPTIONS, Option
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.picker import slider_value

FIRST_COLOUR = HAIR_COLOURS["dark brown"]


class OptionControls:
    """Builds them in the current layout. An option whose default is None counts only once its box is ticked."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_name: dict[str, Any] = {}
        self._switches: dict[str, gr.Checkbox] = {}
        # Choices come after the rest, as they are changed least.
        for name in sorted(names, key=lambda name: isinstance(OPTIONS[name].kind, Choice)):
            option = OPTIONS[name]
            if not isinstance(option.kind, Number | Choice | Colour):
                continue
            if option.default is None:
                self._switches[name] = gr.Checkbox(label=f"Set the {option.kind.label.lower()} myself")
            self.by_name[name] = _control(option, option.kind)
        for name, switch in self._switches.items():
            switch.change(None, switch, self.by_name[name], js='(on) => ({__type__: "update", visible: on})')
        self.inputs = [*self.by_name.values(), *self._switches.values()]
        # A colour that is typed into the picker is no input event.
        self.triggers = [part.change if isinstance(part, gr.ColorPicker) else part.input for part in self.inputs]

    def read(self, values: Values) -> dict[str, Any]:
        """Return the options that are set, by name."""
        in_use = (name for name in self.by_name if name not in self._switches or values[self._switches[name]])
        return {name: self._value(name, values[self.by_name[name]]) for name in in_use}

    def _value(self, name: str, sent: Any) -> Any:
        if isinstance(kind := OPTIONS[name].kind, Number):
            number = slider_value(sent, self.by_name[name])
            return round(number) if kind.whole else number
        return sent


def _control(option: Option, kind: Number | Choice | Colour) -> Any:
    default = option.default
    style: dict[str, Any] = {"label": kind.label, "info": kind.help, "visible": default is not None or "hidden"}
    match kind:
        case Number():
            first = sum(kind.limits) / 2 if default is None else default
            return gr.Slider(*kind.limits, first, step=kind.step, buttons=[], **style)
        case Choice():
            return gr.Radio([(label, value) for value, label in kind.labels.items()], value=default, **style)
        case Colour():
            return gr.ColorPicker(default or FIRST_COLOUR, elem_classes="colour", **style)
