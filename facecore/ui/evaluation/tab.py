"""The Evaluation tab: the measured figures, and ways to judge the methods on one's own photos."""

from typing import cast

import gradio as gr
from gradio.context import Context

from facecore.server.photo_cache import PhotoCache
from facecore.ui.evaluation.album import AlbumPanel
from facecore.ui.evaluation.results import ResultsPanel
from facecore.ui.evaluation.sheet import add_sheet
from facecore.ui.evaluation.user_studies import add_studies


class EvaluationTab:
    """Builds itself in the current gr.Tab."""

    def __init__(self, _photo_cache: PhotoCache) -> None:
        tab = cast(gr.Tab, Context.block)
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
