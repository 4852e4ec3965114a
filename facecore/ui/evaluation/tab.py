"""The Evaluation tab: the measured figures, and ways to judge the methods on one's own photos."""

from typing import Any

import gradio as gr

from facecore.ui.evaluation.album import AlbumPanel
from facecore.ui.evaluation.results import ResultsPanel
from facecore.ui.evaluation.sheet import add_sheet
from facecore.ui.evaluation.user_studies import add_studies


def add_evaluation(tab: gr.Tab, restored: Any) -> None:
    """Build the contents of `tab`, which is the current layout. `restored` fires when a page takes up earlier work."""
    with gr.Tabs(elem_id="evaluation"):
        with gr.Tab("Measured figures", id="figures") as figures:
            ResultsPanel([tab.select, figures.select])
        with gr.Tab("Judge for yourself", id="judge"):
            album = AlbumPanel(restored)
            with gr.Tabs():
                with gr.Tab("Contact sheet", id="sheet"):
                    add_sheet(album, restored)
                with gr.Tab("User studies", id="studies"):
                    add_studies(album, restored)
