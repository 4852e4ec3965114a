"""Who is still here. All that a visitor has ends at one time, which any of their windows can put off."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS
from facecore.server.owners import Owner


@dataclass(eq=False)
class Window:
    """A page through all its reloads, or an API client."""

    owner: Owner
    sessions: list[str]  # Gradio starts one with each load; the last is in use
    acted: float = field(default_factory=time.time)
    heard: float = math.inf  # when it was last known to be open; always, for as long as its connection holds
    is_closed: bool = False
    kept: dict[str, str] | None = None  # a page's controls as JSON, by name
    unsaved: list[str] = field(default_factory=list)  # what it holds that was never downloaded
    jobs: dict[asyncio.Event, str] = field(default_factory=dict)  # each is set when it ends; with its session

    @contextmanager
    def acting(self) -> Iterator[None]:
        self.acted = time.time()
        self.jobs[ended := asyncio.Event()] = self.sessions[-1]
        try:
            yield
        finally:
            del self.jobs[ended]
            ended.set()

    def lose_connection(self) -> None:
        self.is_closed, self.heard = True, time.time()

    def check_in(self, has_acted: bool, state: str) -> None:
        """Gradio never restores a lost connection, so from then on these calls are what shows a page to be open.

        `state` is "visible", "hidden" or "closing". A page is hidden just before it closes, so that reopens nothing.
        """
        self.heard = max(self.heard, time.time())
        if has_acted:
            self.acted = time.time()
        if state == "visible":
            self.is_closed = False
        elif state == "closing":
            self.lose_connection()


class Visits:
    """For use on the server's event loop only."""

    def __init__(self) -> None:
        self.windows: dict[str, Window] = {}  # by the session in use

    def window(self, session: str, owner: Owner) -> Window:
        return self.windows.setdefault(session, Window(owner, [session]))

    def of(self, owner: Owner) -> list[Window]:
        return [window for window in self.windows.values() if window.owner == owner]

    def left_behind(self, asker: Owner, previous: str, was_reloaded: bool) -> Window | None:
        """Return the page whose work a new one takes up: itself before it loaded, or else the visitor's last to close.

        A reload may come before the server has noticed the old page go. A copy of an open page takes nothing from it.
        """
        own = self.windows.get(previous)
        if own and own.kept is not None and own.owner == asker.in_session(previous):
            return own if was_reloaded or own.is_closed else None
        closed = (window for window in self.of(asker) if window.is_closed and window.kept is not None)
        return None if previous else max(closed, key=lambda window: window.heard, default=None)

    def reopen(self, window: Window, session: str, owner: Owner) -> None:
        del self.windows[window.sessions[-1]]
        window.sessions.append(session)
        window.owner, window.is_closed, window.heard, window.acted = owner, False, math.inf, time.time()
        self.windows[session] = window

    def end(self, owner: Owner) -> None:
        self.windows = {session: window for session, window in self.windows.items() if window.owner != owner}

    def deadlines(self) -> dict[Owner, float]:
        """Return when each visitor's things are to be deleted."""
        by_owner = defaultdict(list)
        for window in self.windows.values():
            by_owner[window.owner].append(window)
        return {owner: _deadline(windows) for owner, windows in by_owner.items()}


def _deadline(windows: list[Window]) -> float:
    if any(window.jobs for window in windows):
        return math.inf
    acted, heard = max(window.acted for window in windows), max(window.heard for window in windows)
    return min(acted + KEEP_SECONDS, heard + GRACE_SECONDS)
