"""What the server assumes of Gradio's private names, on a tiny app.

If this fails after a change of Gradio's version, mend facecore/server/gradio_internals.py before any other failure.
"""

import json
import re
from contextlib import asynccontextmanager
from datetime import datetime

import gradio as gr
import httpx
import pytest
from starlette.middleware import Middleware
from starlette.requests import Request

from facecore.server.gradio_internals import HookedBlocks, files_in_event, logged_in_user, running_session, vega_plot
from tests.ui.wire import Wire


class Tiny(HookedBlocks):
    @asynccontextmanager
    async def around_event(self, session, inputs, event_data):
        self.seen.append((inputs, event_data))
        yield
        self.seen.append("done")


@pytest.fixture(scope="module")
def tiny(server_environment):
    def noting_users(inner):
        async def middleware(scope, receive, send):
            if scope["type"] == "http":
                app.user = await logged_in_user(Request(scope))
            await inner(scope, receive, send)

        return middleware

    with Tiny(analytics_enabled=False) as app:
        text = gr.Textbox()
        text.submit(lambda *_: running_session(), [text, gr.State("held")], text, api_name="session")
    app.seen = []
    settings = {"middleware": [Middleware(noting_users)]}
    app.launch(auth=("ada", "pw"), app_kwargs=settings, share=False, ssr_mode=False, prevent_thread_lock=True)
    yield app
    app.close()


@pytest.fixture
def visitor(tiny):
    """Someone who has logged in, and run the one event."""
    visitor = Wire(tiny.local_url, login=("ada", "pw"))
    visitor.fire(visitor.event("session"), "typed", clicked=3)
    return visitor


def test_an_event_is_wrapped_and_knows_its_session(tiny, visitor):
    assert tiny.seen[-2:] == [(["typed", None, "held"], {"clicked": 3}), "done"]
    assert visitor.call("session", "") == visitor.session
    assert running_session() is None


def test_middleware_knows_who_has_logged_in(tiny, visitor):
    assert tiny.user == "ada"
    httpx.get(tiny.local_url, timeout=60)
    assert tiny.user is None


def test_a_forgotten_session_is_left_in_none_of_gradios_records(tiny, visitor):
    def records():
        return repr([vars(tiny.state_holder), vars(tiny._queue), tiny.temp_file_sets])

    assert tiny.sessions_last_used()[visitor.session] <= datetime.now()
    assert tiny.state_holder.session_data[visitor.session].config_values == {}
    visitor.call("session", "")
    assert len(tiny._queue.event_analytics) <= 1
    Wire(tiny.local_url, login=("ada", "pw")).call("session", "")  # Gradio's one remembered event is now another's
    tiny.temp_file_sets[0].add(f"{visitor.session}.jpg")
    tiny.forget_state(visitor.session)
    tiny.prune_records(held=set())
    assert visitor.session not in records()


def test_a_shared_page_gets_its_scripts_from_us(tiny, visitor):
    def outside_scripts():
        return re.findall(r'<script[^>]* src="(http[^"]*)', visitor.http.get("").text)

    tiny.share = True  # as `launch` leaves it; there is no tunnel
    assert outside_scripts()
    tiny.serve_own_scripts()
    assert outside_scripts() == []


def test_every_file_in_an_event_is_found():
    sent = {"data": ["a.jpg", {"path": "b.jpg"}, [{"in": gr.FileData(path="c.jpg").model_dump()}]]}
    assert files_in_event(sent) == ["b.jpg", "c.jpg"]


def test_a_plot_passes_a_chart_on_unchanged():
    shown = gr.Plot().postprocess(vega_plot({"mark": "bar"}))
    assert (shown.type, json.loads(shown.plot)) == ("altair", {"mark": "bar"})
