"""The page that holds the tabs, and the settings it is served with."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool

from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.photo import MAX_BYTES
from facecore.recognition.download import fetch_in_background
from facecore.server.folders import use_private_root
from facecore.server.heap import share_one_pool
from facecore.server.limits import MOST_SESSIONS, QUEUE_LENGTH
from facecore.server.memory_budget import MemoryBudget, MemoryNeed
from facecore.server.photo_cache import PhotoCache
from facecore.server.retention import Retention
from facecore.ui.age.tab import AgeTab
from facecore.ui.evaluation.tab import EvaluationTab
from facecore.ui.gallery.tab import GalleryTab
from facecore.ui.pose.tab import PoseTab
from facecore.ui.warm_up import warm_in_background

STATIC = Path(__file__).parent / "static"
TABS: dict[str, Any] = {"Age": AgeTab, "Pose": PoseTab, "Gallery": GalleryTab, "Evaluation": EvaluationTab}

HEADER = "<h1>facecore</h1><p>See a face at any age from 2 to 90, and from the side.</p>"
FOOTER = (
    "<p>A result is a plausible guess, not a prediction. Use photos of people who would not mind.<br>"
    "Photos stay on the computer that runs this app, and are deleted within 30 minutes.</p>"
)


class App(gr.Blocks):
    retention: Retention
    memory_budget: MemoryBudget

    async def process_api(self, *args: Any, **event: Any) -> dict[str, Any]:
        """Run an event once there is memory for it."""
        state, sent = event["state"], event["event_data"]
        held = [state[part._id] for part in event["block_fn"].inputs if part.stateful]
        try:
            async with self.memory_budget.reserved(
                await run_in_threadpool(MemoryNeed.of, [event["inputs"], held], sent._data)
            ):
                return await super().process_api(*args, **event)
        finally:
            # For its deep links, Gradio would keep a copy of the whole page for each session, pictures included.
            state.config_values.clear()


def build_app(photo_cache: PhotoCache | None = None) -> App:
    default_bundle().checked_files()  # a bad bundle stops the start, not the first visitor
    use_private_root()
    share_one_pool()
    photo_cache = PhotoCache() if photo_cache is None else photo_cache

    # Even with monitoring off, Gradio would keep its last 10,000 events, and tabulate them after every one.
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))

    with App(title="facecore", analytics_enabled=False) as app:
        gr.HTML(HEADER, elem_id="masthead")
        built = {}
        with gr.Tabs() as tabs:
            for title, tab in TABS.items():
                with gr.Tab(title, id=title):
                    built[title] = tab(photo_cache)
        built["Age"].send_to(built["Pose"].picker, tabs, "Pose")
        app.retention = Retention(app, photo_cache, built["Gallery"].galleries)
        app.memory_budget = MemoryBudget(photo_cache)
        gr.HTML(FOOTER, elem_id="small-print")
    app.queue(max_size=QUEUE_LENGTH, api_open=False)  # an open API is a way round the queue's limits
    return app


def launch_app(
    app: App,
    *,
    host: str | None = None,
    port: int | None = None,
    share: bool | None = None,
    auth: list[tuple[str, str]] | None = None,
    block: bool = True,
) -> str:
    """Serve the app and return its URL: on loopback, unless `host` or GRADIO_SERVER_NAME says otherwise."""
    fetch_in_background()
    if block:  # Gradio returns, so that the files can be deleted, only on Ctrl+C
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    scripts = ((STATIC / name).read_text(encoding="utf-8") for name in ("page.js", "download.js", "delete.js"))
    try:
        _, url, _ = app.launch(
            server_name=host,
            server_port=port,
            share=share,
            auth=auth,
            app_kwargs=app.retention.server_settings,
            state_session_capacity=MOST_SESSIONS,
            prevent_thread_lock=True,
            theme=_theme(),
            css_paths=sorted(STATIC.glob("*.css"), reverse=True),
            head="".join(f"<script>{script}</script>" for script in scripts),
            favicon_path=STATIC / "icon.svg",
            footer_links=["api"],
            max_file_size=MAX_BYTES,
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
        )
        app.share = False  # the link stays open; but the page that Gradio serves for one gets its scripts from Amazon
        if block:
            warm_in_background()
            app.block_thread()
    except OSError as error:
        raise FacecoreError(f"Cannot start the app; try another --port or --host. {error}") from error
    finally:
        if block and app.has_launched:
            app.retention.delete_all()
    return url


def _theme() -> gr.themes.Base:
    """System fonts only: a web font would be a request to someone else's server."""
    return gr.themes.Base(
        primary_hue="teal",
        secondary_hue="teal",
        neutral_hue="stone",
        radius_size="lg",
        font=["system-ui", "-apple-system", "Segoe UI", "Roboto", "sans-serif"],
        font_mono=["ui-monospace", "Consolas", "monospace"],
    ).set(
        body_background_fill="*neutral_50",
        body_text_color_subdued="*neutral_500",
        block_title_text_color="*body_text_color",
        block_title_text_color_dark="*body_text_color",
        block_title_text_weight="600",
        block_background_fill_dark="*neutral_900",
        border_color_primary_dark="*neutral_800",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover_dark="*primary_600",
        color_accent="*primary_600",
        checkbox_label_background_fill="*neutral_100",
        checkbox_label_background_fill_dark="*neutral_800",
        checkbox_border_color_dark="*neutral_500",
        input_background_fill_dark="*neutral_800",
        slider_color="*primary_600",
        slider_color_dark="*primary_500",
    )
