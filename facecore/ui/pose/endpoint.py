"""The /turn endpoint."""

import gradio as gr

from facecore.choice import numbered_face
from facecore.errors import FacecoreError
from facecore.pose.options import FITTERS, FRAMES, METHODS, SIZE_PX, product_tag
from facecore.pose.refit import fitted
from facecore.pose.views import view
from facecore.server.limits import ENGINE_QUEUE
from facecore.server.result_files import download_file
from facecore.ui.widgets.picker import refusals_shown


def add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that the file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="binary"),
            gr.Number(label="Yaw in degrees; positive is the nose to the picture's right"),
            gr.Number(0, label="Pitch in degrees; positive is the nose up"),
            gr.Number(1, label="Which face; 1 is the largest"),
            gr.Radio(list(METHODS), value="head", label="Method"),
            gr.Radio(list(FITTERS), value="network", label="Fitter"),
            gr.Radio(list(FRAMES), value="portrait", label=f"A {SIZE_PX} px square, or the whole photo"),
        ]
        gr.Button().click(_turn, inputs, gr.File(label="A JPEG"), api_name="turn", **ENGINE_QUEUE)


def _turn(
    photo: bytes,
    yaw: float,
    pitch: float = 0,
    face: int = 1,
    method: str = "head",
    fitter: str = "network",
    frame: str = "portrait",
) -> str:
    """Turn the head in a photo."""
    with refusals_shown():
        if None in (photo, yaw, pitch, face):
            raise FacecoreError("Give a photo and a yaw. Nothing may be null.")
        turned = view(fitted(numbered_face(photo, face), fitter), yaw, pitch, method=method, frame=frame)
        if turned.caution:
            gr.Warning(turned.caution)
        return download_file(turned.picture, f"{product_tag('picture', yaw, pitch)}.jpg")
