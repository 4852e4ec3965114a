"""Every use of a Gradio name that is private or undocumented. Check each before allowing a new minor version."""

import json
import os
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime
from typing import Any

import gradio as gr
from gradio.components.plot import PlotData
from gradio.context import LocalContext
from gradio_client.utils import is_file_obj, traverse
from starlette.requests import Request


class HookedBlocks(gr.Blocks):
    """Blocks that let a subclass wrap each event, and let go of what Gradio keeps for each session."""

    def __init__(self, **settings: Any) -> None:
        # Even with monitoring off, Gradio would keep its last 10,000 events, and tabulate them after every one.
        os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        super().__init__(**settings)

    def around_event(self, inputs: list[Any], event_data: Any) -> AbstractAsyncContextManager[None]:
        """Return the context to run an event in. `inputs` are as the client sent them, then each State's value."""
        return nullcontext()

    async def process_api(self, *args: Any, **event: Any) -> dict[str, Any]:
        state = event["state"]
        held = [state[part._id] for part in event["block_fn"].inputs if part.stateful]
        try:
            async with self.around_event([*event["inputs"], *held], event["event_data"]._data):
                return await super().process_api(*args, **event)
        finally:
            # For its deep links, Gradio would keep a copy of the whole page for each session, pictures included.
            state.config_values.clear()

    def sessions_last_used(self) -> dict[str, datetime]:
        return dict(self.state_holder.time_last_used)

    def forget_state(self, session: str) -> None:
        """Gradio keeps a session's State until it runs out of room."""
        self.state_holder.session_data.pop(session, None)
        self.state_holder.time_last_used.pop(session, None)

    def forget_uncollected_results(self, session: str) -> None:
        self._queue.pending_messages_per_session.pop(session, None)

    def prune_records(self) -> None:
        """Shorten Gradio's lists of every session and file that it has seen, which only grow."""
        for session, pending in list(self._queue.pending_event_ids_session.items()):
            if not pending and session not in self.state_holder:
                del self._queue.pending_event_ids_session[session]
        for names in self.temp_file_sets:
            names.clear()

    def serve_own_scripts(self) -> None:
        """Call after `launch`. A share link stays open, but Gradio's page for one would get its scripts from Amazon."""
        self.share = False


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
