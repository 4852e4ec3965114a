"""The page that holds the tabs, and the settings it is served with."""

import os
import sys
from pathlib import Path
from typing import Any

import gradio as gr

from facecore.errors import FacecoreError
from facecore.photo import MAX_BYTES
from facecore.ui.age_tab import AgeTab
from facecore.ui.limits import KEEP_SECONDS, QUEUE_LENGTH, SWEEP_SECONDS
from facecore.ui.pose_tab import PoseTab
from facecore.ui.scenes import Scenes

STATIC = Path(__file__).parent / "static"
TABS: dict[str, Any] = {"Age": AgeTab, "Pose": PoseTab}

HEADER = "<h1>facecore</h1><p>See a face at any age from 2 to 90, and from the side.</p>"
FOOTER = (
    "<p>A result is a plausible guess, not a prediction. Use photos of people who would not mind.<br>"
    "Photos stay on the computer that runs this app, and are deleted within 30 minutes.</p>"
)


def build_app(scenes: Scenes | None = None) -> gr.Blocks:
    scenes = Scenes() if scenes is None else scenes

    # Even with monitoring off, Gradio would tabulate its last 10,000 events with pandas after every one.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))

    def on_tab_closed(request: gr.Request) -> None:
        scenes.forget_session(request.session_hash or "")

    with gr.Blocks(title="facecore", analytics_enabled=False, delete_cache=(SWEEP_SECONDS, KEEP_SECONDS)) as app:
        gr.HTML(HEADER, elem_id="masthead")
        built = {}
        with gr.Tabs() as tabs:
            for title, tab in TABS.items():
                with gr.Tab(title, id=title):
                    built[title] = tab(scenes)
        built["Age"].send_to(built["Pose"].picker, tabs, "Pose")
        gr.HTML(FOOTER, elem_id="small-print")
        app.unload(on_tab_closed)
    return app.queue(max_size=QUEUE_LENGTH)


def launch_app(app: gr.Blocks, *, host: str | None = None, port: int | None = None, block: bool = True) -> str:
    """Serve the app and return its URL: on loopback, unless `host` or GRADIO_SERVER_NAME says otherwise."""
    try:
        _, url, _ = app.launch(
            server_name=host,
            server_port=port,
            prevent_thread_lock=not block,
            theme=_theme(),
            css_paths=sorted(STATIC.glob("*.css"), reverse=True),
            head=f"<script>{(STATIC / 'page.js').read_text(encoding='utf-8')}</script>",
            favicon_path=STATIC / "icon.svg",
            footer_links=["api"],
            max_file_size=MAX_BYTES,
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise FacecoreError(f"Cannot start the app; try another --port or --host. {error}") from error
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
