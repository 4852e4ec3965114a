"""The Pose tab."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr
import numpy as np

from facecore.errors import FacecoreError
from facecore.pose.cautions import caution
from facecore.pose.exports import SHEET_YAWS, TurnRequest
from facecore.pose.options import FITTERS, METHODS, PRODUCTS, YAW_RANGE, product_tag
from facecore.pose.refit import fitted
from facecore.server.photo_cache import EXPIRED, PhotoCache
from facecore.server.result_files import (
    SCREEN_PX,
    close_up,
    data_url,
    download_path,
    download_suffix,
    fit_screen,
    screen_file,
)
from facecore.ui.pose.angles import Angles, in_words
from facecore.ui.pose.endpoint import add_endpoint
from facecore.ui.widgets.events import QUIET_EVENT, Values, at_once
from facecore.ui.widgets.figures import figures
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import FacePicker, Updates, refusals_shown, slider_value
from facecore.ui.widgets.previews import PREVIEW_PX, Asked, Previews
from facecore.ui.widgets.stage import result_picture

PAGE_PX, TILE_PX = 640, 320
PREVIEW_YAWS = np.linspace(*YAW_RANGE, 55).tolist()  # 2.5° apart: any further, and a blend shows two noses
FRAME_LABELS = {"photo": "Whole photo", "portrait": "Portrait"}
METHOD_LABELS = {"head": "Whole head", "paper": "The paper's: face only"}
FITTER_LABELS = {"network": "Network", "aam": "The paper's: appearance model"}
WAITING = "The turned head appears here."
DOWNLOADS = {"picture": "Picture", "zip": "Zip of 7", "animation": "Animation", "mp4": "MP4", "glb": "3-D model"}


def caption_of(job: TurnRequest) -> str:
    own = in_words(round(job.face.yaw), round(job.face.pitch))
    shown = "As in the photo" if job.yaw == job.face.yaw else f"Facing {in_words(job.yaw, job.pitch)}"
    return f"{shown}. The photo faces {own}. Drag the head to turn it."


class PoseTab:
    def __init__(self, photo_cache: PhotoCache) -> None:
        self._photo_cache = photo_cache
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300, elem_classes="source"):
                self.picker = FacePicker(photo_cache, "pose", estimates=False)
                self._build_options()
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._build_result()
        self._sheet = gr.HTML(elem_id="pose-sheet")
        self._wire()
        add_endpoint()

    def _build_result(self) -> None:
        with gr.Group(elem_classes="pose-card"):
            self._picture = gr.Image(**result_picture("The turned head", "pose-result", elem_classes="stage"))
            self._previews = Previews("pose", "pose-yaw", at_once=8)
            self._caption = gr.HTML(note(WAITING), elem_id="pose-caption", elem_classes="caption")
            self._angles = Angles()
        self._caution = gr.HTML(elem_id="pose-caution", elem_classes="note-slot")  # below, so the sliders keep still
        button = partial(gr.Button, interactive=False, size="md", min_width=124)
        with gr.Row(elem_classes="pose-actions"):
            self._front = button("Face the front", variant="primary")
            self._play = button("Play a turn")
        with gr.Row(elem_classes="pose-actions"):
            self._downloads = [button(f"↓ {text}") for text in DOWNLOADS.values()]
        self._file = gr.File(visible="hidden", interactive=False)

    def _build_options(self) -> None:
        frames = [(label, frame) for frame, label in FRAME_LABELS.items()]
        with gr.Group(elem_classes="options"):
            self._frame = gr.Radio(frames, value="photo", label="Show", elem_classes="one-line")
        with gr.Accordion("Overlay and method", open=False, elem_classes="options"):
            self._mesh = gr.Checkbox(label="Show the landmarks and mesh")
            self._method = gr.Radio(
                [(METHOD_LABELS[method], method) for method in METHODS],
                value="head",
                label="Look",
                info="Asthana et al. turn the face alone, only sideways, and as a portrait.",
            )
            self._fitter = gr.Radio([(FITTER_LABELS[f], f) for f in FITTERS], value="network", label="Landmarks by")

    def _wire(self) -> None:
        angles = self._angles
        options: list[Any] = [self._method, self._fitter, self._mesh]
        settings: set[Any] = {self.picker.selection, angles.started, *angles.sliders, self._frame, *options}
        self.picker.leaving(**at_once(self._blank() | {self._sheet: ""}))
        event = QUIET_EVENT
        changes = [self.picker.selection.change, angles.pitch.change, *(option.input for option in options)]
        # One event draws every result, so that a slow answer can never land on top of a newer one.
        result = [*self._blank(), *angles.outputs]
        gr.on([*changes, angles.yaw.change, self._frame.input], self._on_settings, settings, result, **event)
        gr.on(changes, self._on_sheet, settings, self._sheet, **event)
        self._previews.wire(self._draw_previews, settings)
        head_only: list[Any] = [angles.pitch, self._frame]
        self._method.change(
            lambda method: [gr.update(interactive=method == "head") for _ in head_only],
            self._method,
            head_only,
            **event,
        )
        angles.face_the_front_on(self._front)
        working = {**event, "show_progress": "minimal", "show_progress_on": self._picture}
        self._play.click(self._on_play, settings, [self._picture, self._caption], **working)
        for button, product in zip(self._downloads, DOWNLOADS, strict=True):
            saved = button.click(partial(self._on_download, product), settings, self._file, **working)
            saved.success(None, self._file, js="(file) => facecore.download(file)")

    def _buttons(self, *, ready: bool) -> Updates:
        return {button: gr.update(interactive=ready) for button in (self._front, self._play, *self._downloads)}

    def _blank(self, caption: str = note(WAITING)) -> Updates:
        shown = {self._picture: None, self._caption: caption, self._caution: ""}
        return shown | self._buttons(ready=False) | self._previews.blank()

    def _on_settings(self, values: Values) -> Updates:
        try:
            if (job := self._job(values)) is None:
                return self._blank()
            picture = screen_file(job.pictures([job.yaw])[0])
        except FacecoreError as error:
            return self._blank(problem(str(error)))
        doubt = job.caution("picture")
        shown = {self._picture: picture, self._caption: note(caption_of(job)), self._caution: doubt and note(doubt)}
        yaw = slider_value(values[self._angles.yaw] or 0, self._angles.yaw)
        shown |= self._previews.beside(self._key(values), yaw, PREVIEW_YAWS, job.pitch)
        return shown | self._buttons(ready=True) | self._angles.updates(job.face, values)

    def _key(self, values: Values) -> Hashable:
        """Return all but the angles that a picture depends on."""
        options = self._frame, self._method, self._fitter, self._mesh
        return values[self.picker.selection].person, *(values[option] for option in options)

    def _draw_previews(self, values: Values, asked: Asked) -> tuple[Hashable, list[dict[str, Any]]]:
        """They are drawn at the stage's size and then reduced, since a face keeps its head for one size only."""
        if (job := self._job(values)) is None:
            raise FacecoreError(EXPIRED)
        pictures = replace(job, pitch=asked.pitch).pictures(asked.stops)
        urls = (data_url(fit_screen(picture, PREVIEW_PX)) for picture in pictures)
        return self._key(values), [{"stop": yaw, "sides": [url]} for yaw, url in zip(asked.stops, urls, strict=True)]

    def _on_sheet(self, values: Values) -> str:
        try:
            if (job := self._job(values)) is None:
                return ""
            seven = replace(job, frame="portrait", size=TILE_PX).pictures(SHEET_YAWS)
        except FacecoreError:
            return ""  # the caption says why
        rough = (bool(caution(job.face, yaw, job.pitch, job.method)) for yaw in SHEET_YAWS)
        titles = (in_words(yaw, 0).capitalize() + " (rough)" * r for yaw, r in zip(SHEET_YAWS, rough, strict=True))
        return figures(zip(titles, seven, strict=True))

    def _on_play(self, values: Values) -> tuple[str, str]:
        return self._on_download("animation", values), note("Turning. Move a slider to stop.")

    def _on_download(self, product: str, values: Values) -> str:
        with refusals_shown():
            if (job := self._job(values)) is None:
                raise FacecoreError(EXPIRED)
            selection = values[self.picker.selection]
            if product == "picture":
                job = replace(job, alpha=selection.alpha())
            if product in ("zip", "glb"):
                job = replace(job, frame="portrait", size=PAGE_PX)
            elif job.frame == "photo":
                job = replace(job, size=None, part=None if product == "picture" else job.part)
            name = f"{selection.upload.stem[:50]}-{product_tag(product, round(job.yaw, 1), round(job.pitch, 1))}"
            job.save(path := download_path(name + (PRODUCTS[product] or download_suffix(job.alpha))), product)
            return str(path)

    def _job(self, values: Values) -> TurnRequest | None:
        """Return what the stage shows."""
        selection, method = values[self.picker.selection], values[self._method]
        if selection is None or (face := self._photo_cache.of(selection).face) is None:
            return None
        yaw, pitch = self._angles.of(face, values)
        job = TurnRequest(fitted(face, values[self._fitter]), yaw, pitch, method, values[self._mesh], PAGE_PX)
        if method != "head":
            return replace(job, pitch=0)
        if values[self._frame] == "photo":
            return replace(job, frame="photo", size=SCREEN_PX, part=close_up(face.photo.shape, face.box))
        return job
