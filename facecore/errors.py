"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


class FacecoreError(Exception):
    """Something a user can get wrong, with a message fit to show them."""


@contextmanager
def naming(slot: str) -> Iterator[None]:
    """Say in any refusal which of several photos it is about."""
    try:
        yield
    except FacecoreError as error:
        raise FacecoreError(f"{slot}: {error}") from error
