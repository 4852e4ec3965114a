"""A visit that leaves a photo on the server, and ways to see what the server holds."""

import os
from contextlib import suppress
from pathlib import Path

from facecore.bundle import ASSETS
from tests.ui.wire import Wire

PATH = ASSETS / "examples" / "1-woman.jpg"
PHOTO = PATH.read_bytes()


def sizes_in(folder):
    """Return each file's size, while the server may be deleting some."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                sizes[Path(parent, name)] = Path(parent, name).stat().st_size
    return sizes


def files_in(folder):
    return {path for path, size in sizes_in(folder).items() if size}


def sessions_with_photos(server):
    with server.photo_cache._lock:
        return {key.session for key in server.photo_cache._cache}


def is_idle(server):
    return not len(server.app._queue) and not any(server.app._queue.active_jobs)


def with_photo(server, **kind):
    """Return a visitor, their upload and its preview."""
    visitor = Wire(server.url, **kind)
    upload = visitor.upload(PHOTO)
    assert "Face found" in visitor.add_photo("age", upload)
    return visitor, upload, visitor.values[visitor.part("age-photo")]
