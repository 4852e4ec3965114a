"""The Age tab's panel for aging everyone in a photo."""

from functools import partial

import gradio as gr

from facecore.aging.options import GROUP_OPTIONS
from facecore.aging.outputs.group_photo import aged_group
from facecore.server.photo_cache import PhotoCache
from facecore.server.result_files import screen_file
from facecore.ui.age.panel import AgeSettings, SlowPanel, Values
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates, slider_value

SLIDER_YEARS, FIRST_YEARS = (-50, 70), 30
ADVICE = "Every face moves by the same number of years. Nobody is made younger than 18, or made to look it."


class GroupPanel(SlowPanel):
    def __init__(self, photo_cache: PhotoCache) -> None:
        self._photo_cache = photo_cache
        with gr.Accordion("Everyone in the photo", open=False, elem_classes="options"), gr.Row():
            with gr.Column(scale=2, min_width=280):
                self._years = gr.Slider(*SLIDER_YEARS, FIRST_YEARS, step=1, label="Years", buttons=[])
                with gr.Row(elem_classes="actions"):
                    make = gr.Button("Age everyone", variant="primary", interactive=False, size="md")
                    self._download = gr.DownloadButton("↓ Group photo", interactive=False, size="md")
                self._note = gr.HTML(note(ADVICE), elem_classes="note-slot")
            with gr.Column(scale=3, min_width=280):
                self._picture = gr.Image(
                    label="Everyone",
                    show_label=False,
                    interactive=False,
                    buttons=["fullscreen"],
                    elem_id="age-everyone",
                )
        super().__init__(make, {self._years}, self._picture)

    def unmade(self) -> Updates:
        return {
            self._picture: None,
            self._note: note(ADVICE),
            self._download: gr.update(value=None, interactive=False),
        }

    def make(self, values: Values, settings: AgeSettings, progress: gr.Progress) -> Updates:
        years, faces = (
            slider_value(values[self._years], self._years),
            list(self._photo_cache.of(settings.selection).faces),
        )
        faces[settings.selection.chosen] = settings.face
        by_face = partial(progress.tqdm, desc="Aging", unit="faces")
        options = settings.options.keywords(GROUP_OPTIONS)
        picture, alpha, targets = aged_group(faces, years, settings.selection.alpha(), by_face, options)
        ages = (f"{n}: {face.age:.0f} to {targets[n - 1]:.0f}" for n, face in enumerate(faces, 1))
        path = settings.download(picture, alpha, f"years{years:+g}")
        return {
            self._picture: screen_file(picture),
            self._note: note(f"Face {', face '.join(ages)}."),
            self._download: gr.update(value=path, interactive=True),
        }
