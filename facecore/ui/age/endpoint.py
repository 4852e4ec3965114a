"""The /age endpoint."""

from typing import Any

import gradio as gr

from facecore import reage
from facecore.age_arguments import ARGUMENTS, Argument, read_arguments
from facecore.aging.option_kinds import Choice, Colour, Number
from facecore.choice import numbered_face
from facecore.errors import FacecoreError
from facecore.face.face import SEXES
from facecore.server.limits import ENGINE_QUEUE
from facecore.server.result_files import download_file
from facecore.signatures import spelt_out
from facecore.ui.widgets.picker import refusals_shown


def add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that each file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="binary"),
            gr.Number(label="Target age"),
            gr.Number(label="Age in the photo, in place of the estimate"),
            gr.Radio(list(SEXES), label="Sex, in place of the estimate"),
            gr.Number(1, label="Which face; 1 is the largest"),
            *map(_component, ARGUMENTS),
        ]
        gr.Button().click(_age, inputs, gr.File(label="A full-resolution JPEG"), api_name="age", **ENGINE_QUEUE)


def _component(argument: Argument) -> Any:
    label = argument.help
    match kind := argument.kind:
        case Number():
            return gr.JSON(label=label) if argument.is_list else gr.Number(argument.default, label=label)
        case Choice():
            return gr.Radio(list(kind.labels), value=argument.default, label=label)
        case Colour():
            return gr.Textbox(argument.default, label=label)
    if argument.is_list:
        return gr.File(label=label, type="filepath", file_count="multiple")
    return gr.File(label=label, type="binary")


@spelt_out((argument.name, Any, argument.default) for argument in ARGUMENTS)
def _age(
    photo: bytes, age: float, from_age: float | None = None, sex: str | None = None, face: int = 1, *values: Any
) -> str:
    """Make the face in a photo older or younger."""
    with refusals_shown():
        given = list(zip(ARGUMENTS, values, strict=True))
        if None in (photo, age, face, *(value for argument, value in given if argument.default is not None)):
            raise FacecoreError("Give a photo and a target age. Only what is null by default may be null.")
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        options = read_arguments({argument.name: value for argument, value in given})(chosen.photo)
        return download_file(reage(chosen, age, **options.keywords()), f"age{age:g}.jpg")
