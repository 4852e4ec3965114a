"""The Evaluation tab: the measured figures, and ways to judge the methods on one's own photos."""

import gradio as gr

from facecore.ui.evaluation.album import AlbumPanel
from facecore.ui.evaluation.results import ResultsPanel
from facecore.ui.evaluation.sheet import add_sheet
from facecore.ui.evaluation.user_studies import add_studies


def add_evaluation(tab: gr.Tab) -> None:
    """Build the contents of `tab`, which is the current layout."""
    with gr.Tabs(elem_id="evaluation"):
        with gr.Tab("Measured figures") as figures:
            ResultsPanel([tab.select, figures.select])
        with gr.Tab("Judge for yourself"):
            album = AlbumPanel()
            with gr.Tabs():
                with gr.Tab("Contact sheet"):
                    add_sheet(album)
                with gr.Tab("User studies"):
                    add_studies(album)
