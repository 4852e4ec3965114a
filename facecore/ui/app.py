"""The page that holds the tabs."""

from typing import Any

import gradio as gr

from facecore.bundle import default_bundle
from facecore.recognition.download import fetch_in_background
from facecore.server.hosted_app import HostedApp
from facecore.server.limits import EXPIRY
from facecore.ui.age.tab import AgeTab
from facecore.ui.evaluation.tab import add_evaluation
from facecore.ui.gallery.tab import GalleryTab
from facecore.ui.memory import PageMemory
from facecore.ui.pose.tab import PoseTab
from facecore.ui.warm_up import warm_in_background
from facecore.ui.widgets.scripted import STATIC, script

SCRIPTS = ("page.js", "visit.js", "download.js", "divider.js", "drag-head.js")
HEADER = "<h1>facecore</h1><p>See a face at any age from 2 to 90, and from the side.</p>"
FOOTER = (
    "<p>A result is a plausible guess, not a prediction. Use photos of people who would not mind.<br>"
    f"Photos stay on the computer that runs this app. {EXPIRY}</p>"
)


def build_app() -> HostedApp:
    default_bundle().checked_files()  # a bad bundle stops the start, not the first visitor
    with HostedApp(title="facecore") as app:
        memory = PageMemory(app)
        gr.HTML(HEADER, elem_id="masthead")
        with gr.Tabs() as tabs:
            with gr.Tab("Age", id="Age"):
                age = AgeTab(app.photo_cache)
            with gr.Tab("Pose", id="Pose"):
                pose = PoseTab(app.photo_cache)
            with gr.Tab("Gallery", id="Gallery"):
                GalleryTab(app.photo_cache, app.galleries).redraw_on(memory.restored)
            with gr.Tab("Evaluation", id="Evaluation") as evaluation:
                add_evaluation(evaluation, memory.restored)
        age.send_to(pose.picker, tabs, "Pose")
        pose.picker.offer(age.picker, "Use the photo from the Age tab")
        with gr.Row(elem_id="delete-photos"):
            delete = gr.Button("Delete my photos", size="sm", scale=0, min_width=160)
        delete.click(None, js="() => facecore.deleteAll()")
        gr.HTML(FOOTER, elem_id="small-print")
        memory.wire()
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
    return {
        "theme": _theme(),
        "css_paths": sorted(STATIC.glob("*.css"), reverse=True),
        "head": "".join(f"<script>{script(name)}</script>" for name in SCRIPTS),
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
