"""Work that only a download keeps. The page asks before it is deleted or closed."""

from typing import Any

import gradio as gr


class UnsavedWork:
    """Both parts hold a version: any text that changes with the work, and is empty when there is none.

    Events that change the work set `current`, and the one that writes its file sets `written`.
    """

    def __init__(self, name: str) -> None:
        hidden: dict[str, Any] = {"visible": "hidden", "container": False, "elem_classes": "unseen"}
        self._name = name
        self.current, self.written = gr.Textbox(elem_id=f"unsaved-{name}", **hidden), gr.Textbox(**hidden)

    def download(self, written: Any, file: gr.File) -> None:
        """Download the file of the event `written`. The work counts as saved only once all of it has arrived."""
        saving = f'file && (await facecore.download(file)) && facecore.keep("saved-{self._name}", version)'
        written.success(None, [file, self.written], js=f"async (file, version) => void ({saving})")
