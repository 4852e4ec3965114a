"""Where visitors' files lie: in folders whose names cannot be guessed, under one that only this account can read."""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
from pathlib import Path

import gradio as gr

from facecore.bundle import ASSETS
from facecore.errors import FacecoreError
from facecore.server.gradio_internals import running_session

EXAMPLES = (ASSETS / "examples").resolve()
FOLDER_NAME = re.compile(r"visit-[0-9a-f]{32}")
ROOT_NAME = f"facecore-{os.getuid()}" if hasattr(os, "getuid") else "facecore"
DELETE_TRIES = 10  # Windows cannot delete a file that is open, which is then left to the sweep

_KEY = secrets.token_bytes(16)


def use_private_root() -> None:
    """Point Gradio at a folder of our own, so that all that is in it may be swept. Call before making components."""
    base = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir()).resolve()
    root = base if base.name == ROOT_NAME else base / ROOT_NAME
    advice = f"Cannot keep uploads in {root}: set GRADIO_TEMP_DIR to a folder of your own."
    if root.is_symlink():
        raise FacecoreError(advice)
    try:
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)
    except OSError as error:
        raise FacecoreError(advice) from error
    os.environ["GRADIO_TEMP_DIR"] = str(root)


def private_root() -> Path:
    return Path(os.environ["GRADIO_TEMP_DIR"])


def is_offered(path: str | Path) -> bool:
    """Say whether a request may name this file: an upload, a result or an example."""
    return is_visitors_file(path) or bool(_names_below(EXAMPLES, path))


def is_visitors_file(path: str | Path) -> bool:
    names = _names_below(private_root(), path)
    return bool(names and FOLDER_NAME.fullmatch(names[0]))


def _names_below(folder: Path, path: str | Path) -> tuple[str, ...]:
    """Go by the text alone: on Windows, even to resolve //host/share is to contact that host."""
    names = Path(path).relative_to(folder).parts if Path(path).is_relative_to(folder) else ()
    return names if all(name.strip(". ") for name in names) else ()  # ".." leads out, and Windows drops end spaces


def new_folder() -> Path:
    return private_root() / f"visit-{secrets.token_hex(16)}"


def session_folder(session: str) -> Path:
    name = hashlib.blake2b(ascii(session).encode(), key=_KEY, digest_size=16).hexdigest()
    return private_root() / f"visit-{name}"


def results_folder() -> Path:
    """Return the folder for what the running event makes."""
    folder = session_folder(session) if (session := running_session()) else new_folder()
    if folder.is_file():
        raise gr.Error("Your photos have been deleted. Reload the page to start again.", print_exception=False)
    return folder


def delete_folder(folder: Path) -> None:
    """Leave an empty file in the folder's place, so that a job that is still running cannot fill it again."""
    for _ in range(DELETE_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        folder.touch()
        if folder.is_file():  # or else a job wrote to it between those two steps
            return
