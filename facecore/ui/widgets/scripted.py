"""Parts of the page that run a script of their own, and hold what the visitor does in them."""

from pathlib import Path
from typing import Any

import gradio as gr

from facecore.ui.widgets.markup import ON_CARD_CLICK

STATIC = Path(__file__).parents[1] / "static"


def script(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def script_input(source: gr.HTML, name: str) -> gr.Textbox:
    """Return an input for the text that a script gives to `facecore.keep` under a name, before it triggers "input"."""
    text = gr.Textbox(visible="hidden", container=False, elem_id=name, elem_classes="unseen")
    source.input(None, None, text, js=f'() => facecore.kept["{name}"]')
    return text


class Cards:
    """A <form> of fieldsets, each named by `data-card`. `edits` is JSON of the fields changed, by card and name."""

    def __init__(self, elem_id: str, **style: Any) -> None:
        self.form = gr.HTML(js_on_load=script("cards.js") + ON_CARD_CLICK, elem_id=elem_id, **style)
        self.edits = script_input(self.form, f"{elem_id}-edits")
