"""The page that holds the tabs."""

from pathlib import Path
from typing import Any

import gradio as gr

from facecore.bundle import default_bundle
from facecore.recognition.download import fetch_in_background
from facecore.server.hosted_app import HostedApp
from facecore.ui.age.tab import AgeTab
from facecore.ui.evaluation.tab import add_evaluation
from facecore.ui.gallery.tab import GalleryTab
from facecore.ui.pose.tab import PoseTab
from facecore.ui.warm_up import warm_in_background

STATIC = Path(__file__).parent / "static"

HEADER = "<h1>facecore</h1><p>See a face at any age from 2 to 90, and from the side.</p>"
FOOTER = (
    "<p>A result is a plausible guess, not a prediction. Use photos of people who would not mind.<br>"
    "Photos stay on the computer that runs this app, and are deleted within 30 minutes.</p>"
)


def build_app() -> HostedApp:
    default_bundle().checked_files()  # a bad bundle stops the start, not the first visitor
    with HostedApp(title="facecore") as app:
        gr.HTML(HEADER, elem_id="masthead")
        with gr.Tabs() as tabs:
            with gr.Tab("Age", id="Age"):
                age = AgeTab(app.photo_cache)
            with gr.Tab("Pose", id="Pose"):
                pose = PoseTab(app.photo_cache)
            with gr.Tab("Gallery", id="Gallery"):
                GalleryTab(app.photo_cache, app.galleries)
            with gr.Tab("Evaluation", id="Evaluation") as evaluation:
                add_evaluation(evaluation)
        age.send_to(pose.picker, tabs, "Pose")
        with gr.Row(elem_id="delete-photos"):
            delete = gr.Button("Delete my photos", size="sm", scale=0, min_width=160)
        # Past the queue, which may be full. Reloading is the one way to empty every part of every tab.
        deleted = delete.click(app.retention.on_delete, queue=False, api_visibility="private")
        deleted.success(None, js="() => facecore.startAfresh()")
        app.unload(app.retention.on_leave)
        gr.HTML(FOOTER, elem_id="small-print")
    return app


def launch_app(
    app: HostedApp,
    *,
    host: str | None = None,
    port: int | None = None,
    share: bool | None = None,
    auth: list[tuple[str, str]] | None = None,
) -> None:
    """Serve the app until it is stopped: on loopback, unless `host` or GRADIO_SERVER_NAME says otherwise."""
    fetch_in_background()
    app.serve_until_stopped(
        warm_in_background, server_name=host, server_port=port, share=share, auth=auth, **page_settings()
    )


def page_settings() -> dict[str, Any]:
    """Return the page's looks and scripts, which Gradio takes at launch."""
    scripts = ((STATIC / name).read_text(encoding="utf-8") for name in ("page.js", "download.js", "delete.js"))
    return {
        "theme": _theme(),
        "css_paths": sorted(STATIC.glob("*.css"), reverse=True),
        "head": "".join(f"<script>{script}</script>" for script in scripts),
        "favicon_path": STATIC / "icon.svg",
        "footer_links": ["api"],
    }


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
