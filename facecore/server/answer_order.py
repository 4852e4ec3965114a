"""A late answer never replaces a newer one."""

import asyncio
from dataclasses import dataclass, field
from typing import Any


@dataclass
class AnswerOrder:
    """Which event last drew each component of one page. Events are numbered as they start."""

    drawn_by: dict[Any, int] = field(default_factory=dict)
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that answers leave in the order they were let in

    def let_in(self, event: int, updates: dict[Any, Any], *, is_final: bool) -> dict[Any, Any]:
        """Return an event's updates, less those to components that a later event has drawn.

        An answer that `is_final` tells how things stand as it ends, however early it began, so all of it counts.
        """
        fresh = {part: update for part, update in updates.items() if is_final or self.drawn_by.get(part, 0) <= event}
        self.drawn_by |= {part: max(event, self.drawn_by.get(part, 0)) for part in fresh}
        return fresh
