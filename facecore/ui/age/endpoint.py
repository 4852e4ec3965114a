"""The /age endpoint."""

import gradio as gr

from facecore import reage
from facecore.aging.options import DEFAULT_INFLUENCE, FATHER, METHODS, MOTHER, PARENTS_MODES
from facecore.choice import drawing_of, numbered_face, other_faces, sketch_over, slot_face
from facecore.errors import FacecoreError
from facecore.server.limits import ENGINE_QUEUE
from facecore.server.result_files import download_file
from facecore.ui.widgets.picker import refusals_shown


def add_endpoint() -> None:
    """Hidden components give the endpoint its types, and Gradio's check that each file was really uploaded."""
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="The photo", type="binary"),
            gr.Number(label="Target age"),
            gr.Number(label="Age in the photo, in place of the estimate"),
            gr.Radio(["female", "male"], label="Sex, in place of the estimate"),
            gr.Number(1, label="Which face; 1 is the largest", precision=0),
            gr.Radio(list(METHODS), value="full", label="Method"),
            gr.Number(1.0, label="Grey hair"),
            gr.Number(1.0, label="Wrinkles"),
            gr.Number(0, label="Variation", precision=0),
        ]
        for slot in (FATHER, MOTHER):
            inputs += [
                gr.File(label=slot, type="binary"),
                gr.Number(label=f"{slot}: the age, in place of the estimate"),
                gr.Number(1, label=f"{slot}: which face", precision=0),
            ]
        inputs += [
            gr.Number(DEFAULT_INFLUENCE, label="The parents' influence"),
            gr.Radio(list(PARENTS_MODES), value="guide", label="How parents are used"),
            gr.File(label="The same person at other ages", type="filepath", file_count="multiple"),
            gr.JSON(label="A list of the ages in those photos, in place of the estimates"),
            gr.File(label="Strokes over the photo: blue smooths, other colours wrinkle", type="binary"),
        ]
        gr.Button().click(_age, inputs, gr.File(label="A full-resolution JPEG"), api_name="age", **ENGINE_QUEUE)


def _age(
    photo: bytes,
    age: float,
    from_age: float | None = None,
    sex: str | None = None,
    face: int = 1,
    method: str = "full",
    grey_hair: float = 1.0,
    wrinkles: float = 1.0,
    variation: int = 0,
    father: bytes | None = None,
    father_age: float | None = None,
    father_face: int = 1,
    mother: bytes | None = None,
    mother_age: float | None = None,
    mother_face: int = 1,
    influence: float = DEFAULT_INFLUENCE,
    parents_mode: str = "guide",
    others: list[str] | None = None,
    other_ages: list[float] | None = None,
    sketch: bytes | None = None,
) -> str:
    """Make the face in a photo older or younger."""
    with refusals_shown():
        if None in (photo, age, face, grey_hair, wrinkles, variation, father_face, mother_face):
            raise FacecoreError("Give a photo and a target age. Only what is null by default may be null.")
        if not isinstance(other_ages, list | None):
            raise FacecoreError("Give other_ages as a list of numbers.")
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        picture = reage(
            chosen,
            age,
            method=method,
            grey_hair=grey_hair,
            wrinkles=wrinkles,
            variation=variation,
            father=slot_face(FATHER, father, father_face, father_age),
            mother=slot_face(MOTHER, mother, mother_face, mother_age),
            influence=influence,
            parents_mode=parents_mode,
            others=other_faces(others, other_ages),
            sketch=sketch_over(drawing_of(sketch), chosen.photo),
        )
        return download_file(picture, f"age{age:g}.jpg")
