"""Write a file whole or not at all."""

import contextlib
import hashlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from facecore.errors import FacecoreError, reason_for

_THIS_PROCESS = secrets.token_hex(4)  # not its id, which is the same at every start of a container


@contextlib.contextmanager
def written_whole(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a hidden file, which takes the given name only if the writing succeeds.

    Do not hand it to Pillow, whose encoders write to the descriptor and miss a short last write.
    """
    prefix = f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}"
    partial = path.parent / f"{prefix}.{_THIS_PROCESS}.{secrets.token_hex(4)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_leftovers(path.parent, prefix)
        try:
            partial.touch(0o600 if private else 0o666)
            with partial.open("wb") as file:
                yield file
                if path.exists():  # or a power cut could leave neither the old content nor the new
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise FacecoreError(f"Cannot write {path}: {reason_for(error)}.") from error


def write_whole(path: Path, content: bytes) -> None:
    with written_whole(path) as file:
        file.write(content)


def _remove_leftovers(folder: Path, prefix: str) -> None:
    """Delete what a killed process left of the same file. One that is still writing it fails, and says so."""
    for leftover in folder.glob(f"{prefix}.*.part"):
        if _THIS_PROCESS not in leftover.name:
            with contextlib.suppress(OSError):
                leftover.unlink()
