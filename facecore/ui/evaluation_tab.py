"""The Evaluation tab: the measured figures, and ways to judge the methods on one's own photos."""

from typing import cast

import gradio as gr
from gradio.context import Context

from facecore.ui.evaluation_results import ResultsPanel
from facecore.ui.scenes import Scenes


class EvaluationTab:
    """Builds itself in the current gr.Tab."""

    def __init__(self, _scenes: Scenes) -> None:
        tab = cast(gr.Tab, Context.block)
        with gr.Column(elem_id="evaluation"):
            ResultsPanel(tab)
