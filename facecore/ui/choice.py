"""Choosing a face without a page to click on, as the API and the command line do."""

from facecore import Face
from facecore.errors import FacecoreError
from facecore.face.finder import require_faces
from facecore.photo import PhotoSource


def numbered_face(photo: PhotoSource, number: int, *, age: float | None = None, sex: str | None = None) -> Face:
    """Return a photo's face by its number, 1 being the largest, with any corrections to its estimates."""
    faces = require_faces(photo)
    if not 1 <= number <= len(faces):
        raise FacecoreError(f"There is no face {number}: this photo has {len(faces)}, numbered from 1, largest first.")
    return faces[number - 1].replace(age=age, sex=sex)
