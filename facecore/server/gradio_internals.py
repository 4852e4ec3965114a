"""Every use of a Gradio name that is private or undocumented. Check each before allowing a new minor version."""

import itertools
import json
import math
import os
import sys
from collections.abc import Set
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import ContextVar
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

import gradio as gr
from gradio.blocks import Block
from gradio.components.plot import PlotData
from gradio.context import LocalContext
from gradio_client.utils import is_file_obj, traverse
from starlette.requests import Request

from facecore.server.answer_order import AnswerOrder

_EVENT_NUMBER: ContextVar[int] = ContextVar("event number")


class HookedBlocks(gr.Blocks):
    """Blocks that keep answers in order, and let a subclass wrap each event and manage each session's state."""

    def __init__(self, **settings: Any) -> None:
        # Even with monitoring off, Gradio would keep its last 10,000 events, and tabulate them after every one.
        os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        super().__init__(**settings)
        self._event_numbers = itertools.count(1)
        self._answer_orders: WeakKeyDictionary[Any, AnswerOrder] = WeakKeyDictionary()  # by a session's state

    def around_event(self, session: str, inputs: list[Any], event_data: Any) -> AbstractAsyncContextManager[None]:
        """Return the context for a queued event. `inputs` are as the client sent them, then each State's value."""
        return nullcontext()

    async def process_api(self, *args: Any, **event: Any) -> dict[str, Any]:
        _EVENT_NUMBER.set(next(self._event_numbers))
        state, block_fn = event["state"], event["block_fn"]
        state.STATE_TTL_WHEN_CLOSED = math.inf  # a page that once lost its connection counts as closed for good
        inputs = [*event["inputs"], *(state[part._id] for part in block_fn.inputs if part.stateful)]
        session, event_data = event["session_hash"] or "", event["event_data"]._data
        try:
            async with self.around_event(session, inputs, event_data) if block_fn.queue else nullcontext():
                return await super().process_api(*args, **event)
        finally:
            # For its deep links, Gradio would keep a copy of the whole page for each session, pictures included.
            state.config_values.clear()

    async def postprocess_data(self, block_fn: Any, predictions: Any, state: Any) -> list[Any]:
        """Put the answers to the page's events in order. Events that are never dropped each build on the last."""
        if block_fn.api_visibility != "private" or not (block_fn.queue and block_fn.outputs):
            return await super().postprocess_data(block_fn, predictions, state)
        order, updates = self._answer_orders.setdefault(state, AnswerOrder()), _updates(block_fn.outputs, predictions)
        files = {part: file for part, file in updates.items() if isinstance(part, gr.File)}  # saved, not shown
        async with order.sending:
            fresh = order.let_in(_EVENT_NUMBER.get(), updates, is_final=block_fn.trigger_mode == "multiple")
            return await super().postprocess_data(block_fn, fresh | files or gr.skip(), state)

    def page_parts(self) -> list[Any]:
        """Return the components and layouts built so far, but for those that only describe an endpoint."""
        of_endpoints = {part for fn in self.fns.values() if fn.api_visibility == "public" for part in fn.inputs}
        return [part for part in self.blocks.values() if part not in of_endpoints]

    def move_state(self, old: str, new: str) -> None:
        """Give a session another's States. Jobs that the old one is still running write to them too."""
        source, target = self.state_holder[old], self.state_holder[new]
        target.state_data = source.state_data
        self._answer_orders[target] = self._answer_orders.setdefault(source, AnswerOrder())
        self.forget_state(old)

    def sessions_last_used(self) -> dict[str, datetime]:
        return dict(self.state_holder.time_last_used)

    def forget_state(self, session: str) -> None:
        """Gradio keeps a session's State until it runs out of room."""
        self.state_holder.session_data.pop(session, None)
        self.state_holder.time_last_used.pop(session, None)

    def prune_records(self, held: Set[str]) -> None:
        """Shorten Gradio's lists of every session and file that it has seen, which only grow."""
        queue = self._queue
        events = [
            *(event for waiting in queue.event_queue_per_concurrency_id.values() for event in waiting.queue),
            *(event for running in queue.active_jobs for event in running or ()),
        ]
        for records in queue.pending_messages_per_session, queue.pending_event_ids_session:
            for session in records.keys() - held - {event.session_hash for event in events}:
                del records[session]
        for names in self.temp_file_sets:
            names.clear()

    def serve_own_scripts(self) -> None:
        """Call after `launch`. A share link stays open, but Gradio's page for one would get its scripts from Amazon."""
        self.share = False


def _updates(outputs: list[Any], returned: Any) -> dict[Any, Any]:
    """Return what an event's function changes, by component, from any of the forms that Gradio takes."""

    def is_skip(value: Any) -> bool:
        return isinstance(value, dict) and value == gr.skip()

    if is_skip(returned):
        return {}
    if not (isinstance(returned, dict) and returned and all(isinstance(part, Block) for part in returned)):
        returned = dict(zip(outputs, returned if len(outputs) > 1 else [returned], strict=True))
    return {part: value for part, value in returned.items() if not is_skip(value)}


def running_session() -> str | None:
    """Return the session of the event that is running, if it named one."""
    request = LocalContext.request.get(None)
    return request.session_hash if request else None


async def logged_in_user(request: Request) -> str | None:
    """For middleware, which sees a request before Gradio checks its login."""
    return await request.app.get_current_user(request)


def files_in_event(event: Any) -> list[str]:
    """Return each path or URL in an event's JSON that Gradio would take for a file."""
    files: list[dict[str, Any]] = []
    traverse(event, files.append, is_file_obj)
    return [file["path"] for file in files]


def vega_plot(spec: dict[str, Any]) -> PlotData:
    """Return a value for gr.Plot, which otherwise takes Vega-Lite only through Altair."""
    return PlotData(type="altair", plot=json.dumps(spec))
