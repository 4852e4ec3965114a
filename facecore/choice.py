"""Choosing a face without a page to click on, as the API and the command line do."""

from facecore import Face
from facecore.errors import FacecoreError, naming
from facecore.face.finder import require_faces
from facecore.photo import PhotoSource


def check_face_number(number: int, faces: list[Face]) -> None:
    if number not in range(1, len(faces) + 1):
        raise FacecoreError(
            f"There is no face {number!r}: this photo has {len(faces)}, numbered from 1, largest first."
        )


def everyone(photo: PhotoSource, number: int, *, age: float | None = None, sex: str | None = None) -> list[Face]:
    """Return a photo's faces, largest first, with any corrections to the estimates for one of them."""
    faces = require_faces(photo)
    check_face_number(number, faces)
    faces[int(number) - 1] = faces[int(number) - 1].replace(age=age, sex=sex)
    return faces


def numbered_face(photo: PhotoSource, number: int, *, age: float | None = None, sex: str | None = None) -> Face:
    """Return a photo's face by its number, 1 being the largest, with any corrections to its estimates."""
    return everyone(photo, number, age=age, sex=sex)[int(number) - 1]


def slot_face(slot: str, photo: PhotoSource | None, number: int = 1, age: float | None = None) -> Face | None:
    """Return the face in an optional photo."""
    with naming(slot):
        return None if photo is None else numbered_face(photo, number, age=age)
