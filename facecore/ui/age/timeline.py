"""The Age tab's panel for a whole life: its decades, and an animation."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import gradio as gr

from facecore import timeline
from facecore.aging.options import SLIDER_AGE_RANGE
from facecore.server.result_files import download_file, download_path, file_url, screen_file
from facecore.ui.age.panel import AgeSettings, SlowPanel
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.figures import figures
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates, slider_value
from facecore.ui.widgets.stage import result_picture

ADVICE = "The face through the years, with the settings above."
PORTRAIT = "A life that goes back to under 18 is shown as a portrait throughout."
DOWNLOADS = {"decades.jpg": "↓ Strip", "life.webp": "↓ WebP", "life.gif": "↓ GIF", "life.mp4": "↓ MP4"}


class TimelinePanel(SlowPanel):
    def __init__(self) -> None:
        with gr.Accordion("Timeline", open=False, elem_classes="options") as fold, gr.Row():
            with gr.Column(scale=2, min_width=280):
                self._animation = gr.Image(**result_picture("The animation", "age-animation", buttons=[]))
            with gr.Column(scale=3, min_width=280):
                with gr.Row():
                    style: dict[str, Any] = {"step": 1, "buttons": [], "min_width": 200}
                    self._first = gr.Slider(*SLIDER_AGE_RANGE, SLIDER_AGE_RANGE[0], label="First age", **style)
                    self._last = gr.Slider(*SLIDER_AGE_RANGE, SLIDER_AGE_RANGE[1], label="Last age", **style)
                with gr.Row(elem_classes="actions"):
                    make = gr.Button(
                        "Make the timeline", variant="primary", interactive=False, size="md", scale=2, min_width=270
                    )
                    self._downloads = [
                        gr.DownloadButton(text, interactive=False, size="md", min_width=80)
                        for text in DOWNLOADS.values()
                    ]
                self._decades = gr.HTML(note(ADVICE), elem_id="age-decades", elem_classes="note-slot")
        super().__init__(fold, make, [self._first, self._last], self._animation)

    def unmade(self) -> Updates:
        return {
            self._animation: None,
            self._decades: note(ADVICE),
            **{button: gr.update(value=None, interactive=False) for button in self._downloads},
        }

    def request(self, values: Values, settings: AgeSettings) -> Hashable:
        return settings.key, values[self._first], values[self._last]

    def make(self, values: Values, settings: AgeSettings, progress: gr.Progress) -> Updates:
        first, last = (slider_value(values[slider], slider) for slider in (self._first, self._last))
        life = timeline(
            settings.face,
            first,
            last,
            progress=partial(progress.tqdm, desc="Aging", unit="ages"),
            **settings.at(last).options.keywords(),
        )
        progress(1, desc="Writing the animations")
        strip_name, *animation_names = map(settings.file_name, DOWNLOADS)
        paths = [download_file(life.strip(), strip_name), *(str(download_path(name)) for name in animation_names)]
        for path in paths[1:]:
            life.save_animation(path)
        decades = figures(
            ((f"{age:g}", picture) for age, picture in life.decades().items()),
            lambda picture: file_url(screen_file(picture)),  # the markup is kept, so it must be small
        )
        return {
            self._animation: paths[1],
            self._decades: decades + note(PORTRAIT) * life.is_portrait,
            **{b: gr.update(value=path, interactive=True) for b, path in zip(self._downloads, paths, strict=True)},
        }
