"""A result that waits for its button."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any

import gradio as gr

from facecore.ui.widgets.events import QUIET_EVENT, Values, at_once
from facecore.ui.widgets.picker import PROGRESS, Updates, refusals_shown


@dataclass(frozen=True, eq=False)
class Made:
    request: object
    updates: Updates


def make_on_request(
    button: gr.Button,
    make: Callable[[Values, gr.Progress], Updates],
    request: Callable[[Values], object],
    *,
    unmade: Updates,
    controls: list[Any],
    inputs: Iterable[Any],
    changes: Iterable[Any] = (),
    progress_on: Any,
) -> None:
    """Wire a slow job, whose result and downloads are up only while the page asks for just what they were made for.

    `request` sums that up, or is None. It is read again when a control changes, and on the further `changes`.
    """
    made = gr.State()

    def on_make(values: Values, progress: gr.Progress = PROGRESS) -> Made:
        with refusals_shown():
            return Made(request(values), make(values, progress))

    def on_change(values: Values) -> Updates:
        is_wanted = values[made] and (asked := request(values)) is not None and asked == values[made].request
        updates = values[made].updates if is_wanted else unmade
        return {part: copy(update) for part, update in updates.items()}  # Gradio takes an update apart

    read, edits = {made, *controls, *inputs}, [control.change for control in controls]
    working = {**QUIET_EVENT, "trigger_mode": "once", "show_progress": "full", "show_progress_on": progress_on}
    button.click(on_make, read, made, **working)
    gr.on(edits, **at_once(unmade))
    gr.on([made.change, *edits, *changes], on_change, read, list(unmade), **QUIET_EVENT)
