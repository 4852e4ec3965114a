"""The /age and /age_video endpoints."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import gradio as gr

from facecore import reage
from facecore.age_arguments import ARGUMENTS, Argument, read_arguments
from facecore.aging.option_kinds import Choice, Colour, Number
from facecore.aging.options import Options
from facecore.bundle import default_bundle
from facecore.choice import numbered_face
from facecore.errors import FacecoreError
from facecore.face.face import SEXES
from facecore.photo import Rgb
from facecore.server.clips import aging_steps, visitors_clip
from facecore.server.limits import ENGINE_QUEUE, VIDEO_QUEUE
from facecore.server.result_files import download_file, download_path
from facecore.signatures import spelt_out
from facecore.ui.widgets.picker import refusals_shown
from facecore.video.aging import Subject, VideoAger


def add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that each file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="filepath"),
            gr.Number(label="Target age"),
            gr.Number(label="Age in the photo, in place of the estimate"),
            gr.Radio(list(SEXES), label="Sex, in place of the estimate"),
            gr.Number(1, label="Which face; 1 is the largest"),
            *map(_component, ARGUMENTS),
        ]
        gr.Button().click(_age, inputs, gr.File(label="A full-resolution JPEG"), api_name="age", **ENGINE_QUEUE)
        at = gr.Number(label="The second at which the face is counted")
        inputs = [gr.File(label="The video", type="filepath"), *inputs[1:5], at, *inputs[5:]]
        gr.Button().click(_age_video, inputs, gr.File(label="An MP4"), api_name="age_video", **VIDEO_QUEUE)


def _component(argument: Argument) -> Any:
    label = argument.help
    match kind := argument.kind:
        case Number():
            return gr.JSON(label=label) if argument.is_list else gr.Number(argument.default, label=label)
        case Choice():
            return gr.Radio(list(kind.labels), value=argument.default, label=label)
        case Colour():
            return gr.Textbox(argument.default, label=label)
    return gr.File(label=label, type="filepath", file_count="multiple" if argument.is_list else "single")


@spelt_out((argument.name, Any, argument.default) for argument in ARGUMENTS)
def _age(
    photo: str, age: float, from_age: float | None = None, sex: str | None = None, face: int = 1, *values: Any
) -> str:
    """Make the face in a photo older or younger."""
    with refusals_shown():
        options_over = _read("photo", (photo, age, face), values)
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        return download_file(reage(chosen, age, **options_over(chosen.photo).keywords()), f"age{age:g}.jpg")


@spelt_out((argument.name, Any, argument.default) for argument in ARGUMENTS)
def _age_video(
    video: str,
    age: float,
    from_age: float | None = None,
    sex: str | None = None,
    face: int = 1,
    at: float | None = None,
    *values: Any,
) -> Iterator[str | None]:
    """Make one person in a short video older or younger."""
    with refusals_shown():
        options_over, clip = _read("video", (video, age, face), values), visitors_clip(Path(video))
        chosen = Subject(face, at, from_age, sex).face_in(clip, bundle := default_bundle())
        ager = VideoAger.of(chosen, age, options_over(chosen.photo), bundle)
        with closing(aging_steps(clip, path := download_path(f"age{age:g}.mp4"), ager)) as steps:
            yield from (None for _ in steps)
    yield str(path)


def _read(medium: str, needed: Sequence[Any], values: Sequence[Any]) -> Callable[[Rgb], Options]:
    given = list(zip(ARGUMENTS, values, strict=True))
    if None in (*needed, *(value for argument, value in given if argument.default is not None)):
        raise FacecoreError(f"Give a {medium} and a target age. Only what is null by default may be null.")
    return read_arguments({argument.name: value for argument, value in given})
