"""What the tabs' events share."""

import json
from typing import Any, TypeAlias

import gradio as gr

from facecore.server.limits import PAGE_EVENT

Values: TypeAlias = dict[Any, Any]  # by component, as the browser sent them
QUIET_EVENT: dict[str, Any] = {**PAGE_EVENT, "preprocess": False, "show_progress": "hidden"}


def at_once(updates: dict[Any, Any]) -> dict[str, Any]:
    """Return the settings of an event in which the browser makes these updates, without waiting for the server."""
    return {"fn": None, "outputs": list(updates), "js": f"() => {json.dumps(list(updates.values()))}"}


def set_by_script(event: Any, control: Any, value_js: str) -> Any:
    """Have the browser set a control on an event. That is no input event, so return one that fires once it is set."""
    stamp = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")
    event(None, None, [control, stamp], js=f"() => [{value_js}, `${{Math.random()}}`]")
    return stamp.change
