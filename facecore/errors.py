"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager

OUT_OF_MEMORY = "There is not enough memory for this. Close other programs, or use a smaller photo."


class FacecoreError(Exception):
    """Something a user can get wrong, with a message fit to show them."""


def reason_for(error: Exception) -> str:
    """Return a library's or the system's words, without an error number or a path."""
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def message_for(error: Exception) -> str:
    """Return what to tell the user of any failure, in place of a traceback."""
    if isinstance(error, FacecoreError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {reason_for(error)}."
    return f"{type(error).__name__}: {reason_for(error).strip()}."


@contextmanager
def naming(slot: str) -> Iterator[None]:
    """Say in any refusal which of several photos it is about."""
    try:
        yield
    except FacecoreError as error:
        raise FacecoreError(f"{slot}: {error}") from error
