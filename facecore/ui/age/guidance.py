"""What the Age tab says beside its result: all that guides it, and which photos are left out of it."""

import uuid
from collections.abc import Sequence

import gradio as gr

from facecore import AgeStudy
from facecore.aging.option_kinds import Choice, Colour, Number, Relatives
from facecore.aging.options import OPTIONS, Options
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.events import QUIET_EVENT, Values
from facecore.ui.widgets.markup import counted, note
from facecore.ui.widgets.picker import Updates, refusals_shown


def guides_in_force(options: Options, is_portrait: bool) -> list[str]:
    """Name each option that is not at its default, unless the others make it idle."""
    idle = set() if options.method == "full" else {"sketch", "variation"}
    if is_portrait:
        idle.add("frame")
    if not options.parents or options.method == "ages" or not options.influence:
        idle |= {"father", "mother", "influence", "parents_mode"}
    named = []
    for name, value in options.keywords().items():
        kind, default = OPTIONS[name].kind, OPTIONS[name].default
        if name in idle or value is None or (default is not None and value == default):
            continue
        match kind:
            case Number():
                named.append(f"{kind.label} {value:g}")
            case Choice():
                named.append(kind.labels[value])
            case Colour():
                named.append(f"{kind.label} {value}")
            case Relatives():
                named.append(counted(len(value), "more photo", "more photos"))
            case _:
                named.append(kind.label)
    return named


class GuidancePanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        with gr.Column(elem_id="age-guidance", elem_classes="remark"):
            self._words = gr.HTML(elem_classes="note-slot")
            self._use = gr.Button("Use for this face too", size="sm", visible=False)
        self._given = gr.State()
        self._followed: Sequence[Slot] = ()

    def follow(self, slots: Sequence[Slot]) -> None:
        self._followed = slots
        self.inputs = [part for slot in slots for part in slot.read]
        self.triggers = [self._given.change, *(trigger for slot in slots for trigger in slot.triggers)]

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        guides = guides_in_force(settings.options, study.is_portrait)
        left_out = [slot.title for slot in self._followed if slot.is_anothers(values, settings.selection)]
        words = note(f"Guided by: {', '.join(guides)}.") * bool(guides)
        words += note(f"Added for another face, so not used: {', '.join(left_out)}.") * bool(left_out)
        return {self._words: words, self._use: gr.update(visible=bool(left_out))}

    def blank(self) -> Updates:
        return {self._words: "", self._use: gr.update(visible=False)}

    def wire(self, reader: SettingsReader) -> None:
        def on_use(values: Values) -> uuid.UUID:
            with refusals_shown():
                own = reader.required(values).selection
            for slot in self._followed:
                slot.give_to(values, own)
            return uuid.uuid4()

        self._use.click(on_use, reader.inputs, self._given, **QUIET_EVENT)
