"""The Pose tab, and the /turn endpoint that does the same work."""

from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from facecore.choice import numbered_face
from facecore.errors import FacecoreError
from facecore.pose.exports import TurnRequest
from facecore.pose.options import (
    FITTERS,
    METHODS,
    PITCH_RANGE,
    PRODUCTS,
    SATURATED_YAW,
    SIZE_PX,
    YAW_RANGE,
    product_tag,
)
from facecore.pose.refit import fitted
from facecore.pose.views import turn
from facecore.server.limits import ENGINE_QUEUE
from facecore.server.photo_cache import EXPIRED, PhotoCache, Selection
from facecore.server.result_files import download_file, download_path, download_suffix, screen_file
from facecore.ui.widgets.events import QUIET_EVENT, at_once
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import FacePicker, Updates, refusals_shown, slider_value
from facecore.ui.widgets.stage import result_picture

FIRST_YAW = 30.0
PAGE_PX = 640
METHOD_LABELS = {"head": "Whole head", "paper": "The paper's: face only"}
FITTER_LABELS = {"network": "Network", "aam": "The paper's: appearance model"}
WAITING = "The turned head appears here."
DOWNLOADS = {"picture": "Picture", "zip": "Zip of 7", "animation": "Animation", "glb": "3-D model"}


def caption_of(job: TurnRequest) -> str:
    caption = f"Yaw {job.yaw:g}°, pitch {job.pitch:g}°. The photo has yaw {round(job.face.yaw)}°."
    return caption + (f" Views past {SATURATED_YAW:g}° are unverified." if abs(job.yaw) > SATURATED_YAW else "")


class PoseTab:
    def __init__(self, photo_cache: PhotoCache) -> None:
        self._photo_cache = photo_cache
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300, elem_classes="source"):
                self.picker = FacePicker(photo_cache, "pose", estimates=False)
                self._build_options()
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._build_result()
        self._sheet = gr.Image(**result_picture("Seven views", "pose-sheet"))
        self._wire()
        _add_endpoint()

    def _build_result(self) -> None:
        with gr.Group():
            self._picture = gr.Image(**result_picture("The turned head", "pose-result", elem_classes="stage"))
            self._caption = gr.HTML(note(WAITING), elem_id="pose-caption", elem_classes="caption")
            with gr.Row():
                style: dict[str, Any] = {"step": 0.5, "buttons": [], "elem_classes": "main-slider", "min_width": 240}
                self._yaw = gr.Slider(*YAW_RANGE, FIRST_YAW, label="Yaw", **style)
                self._pitch = gr.Slider(*PITCH_RANGE, 0, label="Pitch", **style)
        with gr.Row(elem_id="pose-actions"):
            self._play = gr.Button("Play a turn", variant="primary", interactive=False, size="md", min_width=110)
            self._downloads = [
                gr.Button(f"↓ {text}", interactive=False, size="md", min_width=110) for text in DOWNLOADS.values()
            ]
        self._file = gr.File(visible="hidden", interactive=False)

    def _build_options(self) -> None:
        with gr.Accordion("Overlay and method", open=False, elem_classes="options"):
            self._mesh = gr.Checkbox(label="Show the landmarks and mesh")
            self._method = gr.Radio(
                [(METHOD_LABELS[method], method) for method in METHODS],
                value="head",
                label="Look",
                info="Asthana et al. turn the face alone, and only sideways.",
            )
            self._fitter = gr.Radio([(FITTER_LABELS[f], f) for f in FITTERS], value="network", label="Landmarks by")

    def _wire(self) -> None:
        options: list[Any] = [self._pitch, self._method, self._fitter, self._mesh]
        settings = [self.picker.selection, self._yaw, *options]
        result = list(self._blank())
        self.picker.leaving(**at_once(self._blank() | {self._sheet: None}))
        event = QUIET_EVENT
        changes = [self.picker.selection.change, *(option.input for option in options[1:])]
        # One event draws every result, so that a slow answer can never land on top of a newer one.
        gr.on([*changes, self._yaw.input, self._pitch.input], self._on_settings, settings, result, **event)
        gr.on([*changes, self._pitch.change], self._on_sheet, settings, self._sheet, **event)
        self._method.change(lambda method: gr.update(interactive=method == "head"), self._method, self._pitch, **event)
        working = {**event, "show_progress": "minimal", "show_progress_on": self._picture}
        self._play.click(self._on_play, settings, [self._picture, self._caption], **working)
        for button, product in zip(self._downloads, DOWNLOADS, strict=True):
            saved = button.click(partial(self._on_download, product), settings, self._file, **working)
            saved.success(None, self._file, js="(file) => facecore.download(file)")

    def _buttons(self, *, ready: bool) -> Updates:
        return {button: gr.update(interactive=ready) for button in (self._play, *self._downloads)}

    def _blank(self, caption: str = note(WAITING)) -> Updates:
        return {self._picture: None, self._caption: caption, **self._buttons(ready=False)}

    def _on_settings(self, *settings: Any) -> Updates:
        try:
            if (job := self._job(*settings)) is None:
                return self._blank()
            picture = screen_file(job.pictures([job.yaw])[0])
        except FacecoreError as error:
            return self._blank(problem(str(error)))
        return {self._picture: picture, self._caption: note(caption_of(job)), **self._buttons(ready=True)}

    def _on_sheet(self, *settings: Any) -> str | None:
        try:
            return self._saved("sheet", *settings)
        except FacecoreError:
            return None  # the caption says why

    def _on_play(self, *settings: Any) -> tuple[str, str]:
        return self._on_download("animation", *settings), note("Turning. Move a slider to stop.")

    def _on_download(self, product: str, *settings: Any) -> str:
        with refusals_shown():
            return self._saved(product, *settings)

    def _saved(self, product: str, selection: Selection | None, *settings: Any) -> str:
        if selection is None or (job := self._job(selection, *settings)) is None:
            raise FacecoreError(EXPIRED)
        alpha = selection.alpha() if product == "picture" else None
        suffix = PRODUCTS[product] or download_suffix(alpha)
        path = download_path(f"{selection.upload.stem[:50]}-{product_tag(product, job.yaw)}{suffix}")
        replace(job, alpha=alpha).save(path, product)
        return str(path)

    def _job(
        self, selection: Selection | None, yaw: Any, pitch: Any, method: str, fitter: str, mesh: bool
    ) -> TurnRequest | None:
        if selection is None or (face := self._photo_cache.of(selection).face) is None:
            return None
        # A lone minus sign, on the way to a number, arrives as None.
        angles = slider_value(yaw or 0, self._yaw), slider_value(pitch or 0, self._pitch) if method == "head" else 0
        return TurnRequest(fitted(face, fitter), *angles, method, mesh, PAGE_PX)


def _add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that the file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="binary"),
            gr.Number(label="Yaw in degrees; positive is the nose to the picture's right"),
            gr.Number(0, label="Pitch in degrees; positive is the nose up"),
            gr.Number(1, label="Which face; 1 is the largest"),
            gr.Radio(list(METHODS), value="head", label="Method"),
            gr.Radio(list(FITTERS), value="network", label="Fitter"),
        ]
        output = gr.File(label=f"A JPEG portrait, {SIZE_PX} px square")
        gr.Button().click(_turn, inputs, output, api_name="turn", **ENGINE_QUEUE)


def _turn(
    photo: bytes, yaw: float, pitch: float = 0, face: int = 1, method: str = "head", fitter: str = "network"
) -> str:
    """Turn the head in a photo."""
    with refusals_shown():
        if None in (photo, yaw, pitch, face):
            raise FacecoreError("Give a photo and a yaw. Nothing may be null.")
        return download_file(
            turn(fitted(numbered_face(photo, face), fitter), yaw, pitch, method=method), f"yaw{yaw:g}.jpg"
        )
