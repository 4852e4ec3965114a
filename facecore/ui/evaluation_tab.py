"""The Evaluation tab: the measured figures, and ways to judge the methods on one's own photos."""

from typing import cast

import gradio as gr
from gradio.context import Context

from facecore.ui.evaluation_album import AlbumPanel
from facecore.ui.evaluation_results import ResultsPanel
from facecore.ui.evaluation_sheet import add_sheet
from facecore.ui.evaluation_study import add_studies
from facecore.ui.scenes import Scenes


class EvaluationTab:
    """Builds itself in the current gr.Tab."""

    def __init__(self, _scenes: Scenes) -> None:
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
