"""Many files at once, as the Gallery and Evaluation tabs take them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gradio as gr

from facecore.errors import FacecoreError
from facecore.photo import MAX_BYTES, MAX_MEGABYTES
from facecore.server.folders import is_visitors_file
from facecore.ui.widgets.scripted import script

UPLOAD_PREFIX = "batch-"


def file_choosers(markup: str, elem_id: str, most_files: int) -> gr.HTML:
    """Build buttons whose files arrive in one `upload` event."""
    limits: dict[str, Any] = {"prefix": UPLOAD_PREFIX, "most_bytes": MAX_BYTES, "most_files": most_files}
    return gr.HTML(markup, js_on_load=script("batch-upload.js"), elem_id=elem_id, **limits)


def uploaded_path(file: dict[str, Any], most_files: int) -> Path:
    """Return where a file that `file_choosers` reported lies, or say why it was not sent."""
    if file["size"] > MAX_BYTES:
        raise FacecoreError(f"This file is larger than {MAX_MEGABYTES} MB.")
    if not _is_upload(file):
        raise FacecoreError(f"This file was not uploaded. Add it again, at most {most_files} at a time.")
    return Path(file["upload"])


def _is_upload(file: dict[str, Any]) -> bool:
    """The path comes from the browser."""
    path = Path(file["upload"])
    return path.name.startswith(UPLOAD_PREFIX) and is_visitors_file(path) and path.is_file()


@contextmanager
def deleting(files: list[dict[str, Any]]) -> Iterator[None]:
    try:
        yield
    finally:
        for file in filter(_is_upload, files):
            Path(file["upload"]).unlink(missing_ok=True)
