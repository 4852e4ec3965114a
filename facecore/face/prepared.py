"""Work that is done once for a face, and kept for the next age or angle."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Latest(Generic[Result]):
    """The last result of one step, kept until the step's inputs change. Threads may share it."""

    def __init__(self) -> None:
        self._kept: tuple[Hashable, Result] | None = None

    def get(self, inputs: Hashable, make: Callable[[], Result]) -> Result:
        kept = self._kept
        if kept is None or kept[0] != inputs:
            kept = self._kept = inputs, make()
        return kept[1]
