"""Brings a page's work back after a reload or a dropped connection. The browser's half is static/visit.js.

Every gr.State, control, fold and choice of tab comes back by itself, and a photo slot then fires as for a new face.
Whatever else a tab draws, it draws again on `PageMemory.restored`.
"""

import json
import uuid
from collections.abc import AsyncIterator
from typing import Any

import gradio as gr

from facecore.server.hosted_app import HostedApp
from facecore.server.limits import EXPIRY
from facecore.server.visits import Window

CONTROLS = (gr.Slider, gr.Number, gr.Radio, gr.Checkbox, gr.CheckboxGroup, gr.Dropdown, gr.ColorPicker, gr.Textbox)
MOST_KEPT_CHARACTERS = 2**20  # of one page: both pads at their fullest, twice over
MOST_KEPT_NAMES = 1000
UNQUEUED: dict[str, Any] = {"queue": False, "api_visibility": "private"}  # the queue may be full
OPEN = """async () => {
  const kept = await facecore.open(%s);
  return %s.map(([name, prop]) => (name in kept ? { __type__: "update", [prop]: kept[name] } : undefined));
}"""


class PageMemory:
    def __init__(self, app: HostedApp) -> None:
        self._app, self._visits = app, app.retention.visits
        self._returns = gr.State()
        self.restored = self._returns.change

    def wire(self) -> None:
        """Call once every tab is built."""
        kept = {}
        for number, part in enumerate(self._app.page_parts()):
            if prop := _keeping(part, name := part.elem_id or str(number)):
                kept[part] = name, prop
        opened = self._app.load(None, None, list(kept), js=OPEN % (json.dumps(EXPIRY), json.dumps([*kept.values()])))
        opened.success(
            self._on_opened,
            None,
            self._returns,
            api_visibility="private",
            concurrency_limit=None,
            show_progress="hidden",
        )
        gr.api(self._open_page, api_name="open_page", **UNQUEUED)
        gr.api(self._check_in, api_name="check_in", **UNQUEUED)
        gr.api(self._app.retention.on_delete, api_name="delete", **UNQUEUED)
        self._app.unload(self._app.retention.on_leave)

    async def _open_page(self, previous: str, was_reloaded: bool, request: gr.Request) -> dict | None:
        window = self._app.retention.open_page(request, str(previous), was_reloaded)
        return window.kept if window else None

    async def _on_opened(self, request: gr.Request) -> AsyncIterator[Any]:
        """Fire `restored`, and again when a job ends that the last page left running, such as an enrolment."""
        window, session = self._window(request), request.session_hash
        if window is None or len(window.sessions) == 1:
            yield gr.skip()
            return
        left_running = [ended for ended, started_by in window.jobs.items() if started_by != session]
        yield uuid.uuid4()
        for ended in left_running:
            await ended.wait()
            yield uuid.uuid4()

    async def _check_in(
        self, changes: dict, has_acted: bool, state: str, unsaved: list, request: gr.Request
    ) -> dict | None:
        """Return what the visitor has not downloaded, in any window; or None if the page must start afresh."""
        if (window := self._window(request)) is None or window.kept is None:
            return None
        window.check_in(has_acted, state)
        kept = window.kept | {name: str(value) for name, value in changes.items()}
        if len(kept) <= MOST_KEPT_NAMES and len(repr([kept, unsaved])) <= MOST_KEPT_CHARACTERS:
            window.kept, window.unsaved = kept, list(map(str, unsaved))
        return {"unsaved": sorted({work for each in self._visits.of(window.owner) for work in each.unsaved})}

    def _window(self, request: gr.Request) -> Window | None:
        return self._visits.windows.get(request.session_hash or "")


def _keeping(part: Any, name: str) -> str | None:
    """Have the browser note each change to a part of the page. Return the property that changes, if one does."""

    def keep(value: str) -> str:
        return f"(value) => facecore.keep({json.dumps(name)}, {value})"

    if isinstance(part, CONTROLS):
        part.change(None, part, js=keep("value"))
        return "value"
    if isinstance(part, gr.Accordion):
        part.expand(None, js=keep("true"))
        part.collapse(None, js=keep("false"))
        return "open"
    if isinstance(part, gr.Tabs):
        for tab in part.children:
            if isinstance(tab, gr.Tab) and tab.id is not None:
                tab.select(None, js=keep(json.dumps(tab.id)))
        return "selected"
    return None
