"""A batch of someone's own photos, each cut down to one head, so that later jobs on it are small."""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from facecore.aging.outputs.framing import TILE, as_taken
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.face.finder import require_faces
from facecore.geometry.align import Window
from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.photo import PhotoSource, Rgb, save_photo

Problems: TypeAlias = list[tuple[str, str]]  # a photo's name, and what went wrong with it

KEPT = 1.5 * np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])  # in face heights: the head with its hair and neck
MOST_FACE_PX = 360  # forehead to chin; a little more than the largest tile shows
THUMBNAIL = Window(TILE.side, 160, TILE.drop)
GONE = "This photo has been deleted from the server. Add it again."


class AlbumPhoto(NamedTuple):
    name: str
    file: str
    thumbnail: Path
    centre_xy: tuple[float, float]  # of its face, among any neighbours
    age: float | None  # None leaves the estimate
    sex: str
    later: str = ""  # the id of a real later photo of the same person

    @property
    def id(self) -> str:
        return Path(self.file).stem

    @property
    def exists(self) -> bool:
        return Path(self.file).exists()

    def face(self) -> Face:
        if not self.exists:
            raise FacecoreError(GONE)
        nearest = min(require_faces(self.file), key=lambda face: math.dist(face.box_centre, self.centre_xy))
        return nearest.replace(age=self.age, sex=self.sex)

    def delete(self) -> None:
        for path in (Path(self.file), self.thumbnail):
            path.unlink(missing_ok=True)


def take_in(name: str, source: PhotoSource, folder: Path) -> AlbumPhoto:
    """Keep the head of a photo's largest face, with its estimated age and sex."""
    face = require_faces(source)[0]
    box, zoom = Box.around(face.frame.outward(KEPT), 0, face.photo.shape), min(1, MOST_FACE_PX / face.frame.scale)
    head = face.photo[box.slices]
    file = stored(resized(head, tuple(math.ceil(side * zoom) for side in head.shape[:2])), folder)
    x, y = np.subtract(face.box_centre, (box.left, box.top)) * zoom
    return AlbumPhoto(name, str(file), stored(as_taken(face, THUMBNAIL), folder), (x, y), round(face.age), face.sex)


def stored(picture: Rgb, folder: Path) -> Path:
    """Write a picture under a name that says nothing about it."""
    save_photo(picture, path := folder / f"{secrets.token_hex(16)}.jpg")
    return path


@contextmanager
def carrying_on(name: str, problems: Problems) -> Iterator[None]:
    """Note a refusal, once, so that the rest of a batch can go on."""
    try:
        yield
    except FacecoreError as error:
        if (problem := (name, str(error))) not in problems:
            problems.append(problem)
