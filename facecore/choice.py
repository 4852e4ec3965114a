"""Choosing a face without a page to click on, as the API and the command line do."""

from collections.abc import Sequence

import numpy as np

from facecore import Face
from facecore.aging.drawing import sketch_from_picture
from facecore.aging.options import MOST_OTHERS, other_slot
from facecore.errors import FacecoreError, naming
from facecore.face.finder import require_faces
from facecore.photo import PhotoSource, Rgb, load_photo


def everyone(photo: PhotoSource, number: int, *, age: float | None = None, sex: str | None = None) -> list[Face]:
    """Return a photo's faces, largest first, with any corrections to the estimates for one of them."""
    faces = require_faces(photo)
    if not 1 <= number <= len(faces):
        raise FacecoreError(f"There is no face {number}: this photo has {len(faces)}, numbered from 1, largest first.")
    faces[number - 1] = faces[number - 1].replace(age=age, sex=sex)
    return faces


def numbered_face(photo: PhotoSource, number: int, *, age: float | None = None, sex: str | None = None) -> Face:
    """Return a photo's face by its number, 1 being the largest, with any corrections to its estimates."""
    return everyone(photo, number, age=age, sex=sex)[number - 1]


def slot_face(slot: str, photo: PhotoSource | None, number: int = 1, age: float | None = None) -> Face | None:
    """Return the face in an optional photo."""
    with naming(slot):
        return None if photo is None else numbered_face(photo, number, age=age)


def other_faces(photos: Sequence[PhotoSource] | None, ages: Sequence[float] | None) -> list[Face]:
    """Return the largest face in each extra photo of a person. Without ages, the estimates stand."""
    photos = photos or []
    if len(photos) > MOST_OTHERS:
        raise FacecoreError(f"Give at most {MOST_OTHERS} extra photos, not {len(photos)}.")
    if ages and len(ages) != len(photos):
        raise FacecoreError(f"Give an age for each of the {len(photos)} extra photos, in order, or for none.")
    faces = (slot_face(other_slot(i), photo, age=ages[i] if ages else None) for i, photo in enumerate(photos))
    return list(filter(None, faces))


def drawing_of(picture: PhotoSource | None) -> Rgb | None:
    with naming("Sketch"):
        return None if picture is None else load_photo(picture)


def sketch_over(drawing: Rgb | None, photo: Rgb) -> np.ndarray | None:
    with naming("Sketch"):
        return None if drawing is None else sketch_from_picture(drawing, photo)
