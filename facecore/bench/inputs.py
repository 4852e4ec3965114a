"""The photos that are timed: a few portraits, reframed at every size and tiled into groups."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facecore.bundle import ASSETS
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry.align import Frame, resample
from facecore.photo import Rgb
from facecore.pose.cautions import MOST_INPUT_YAW
from facecore.recognition.entry import enrolment_problem

LARGE_FACE, SMALL_FACE = 0.5, 0.1  # forehead to chin, as a share of the shorter side; with hair, the first fills it
MOST_YAW = MOST_INPUT_YAW["paper"] - 5  # degrees; the estimate moves a little when the photo is resized
GRAIN_LEVELS, GRAIN_TILE_PX, JPEG_QUALITY = 3.0, 256, 92  # 12 megapixels then weigh what a phone's do


@dataclass(frozen=True)
class Shot:
    """A kind of photo. A group is a grid of tiles, each of this width and height."""

    name: str
    width: int
    height: int
    face_share: float = LARGE_FACE
    faces: int = 1

    @classmethod
    def square(cls, side_px: int) -> "Shot":
        return cls(f"{side_px} px", side_px, side_px)

    @classmethod
    def camera(cls, megapixels: float, face_share: float = LARGE_FACE) -> "Shot":
        height = round(math.sqrt(megapixels * 1e6 * 3 / 4))
        name = f"{megapixels:g} MP{', small face' if face_share == SMALL_FACE else ''}"
        return cls(name, round(height * 4 / 3), height, face_share)

    @classmethod
    def group(cls, faces: int) -> "Shot":
        return cls(f"{faces} face{'s' * (faces > 1)}", 400, 400, faces=faces)

    @property
    def megapixels(self) -> float:
        return round(self.width * self.height / 1e6, 2)


USUAL, PHONE, LARGEST = Shot.square(1024), Shot.camera(12), Shot.camera(48)


class Inputs:
    """Writes photos into a folder. Each has grain of its own, so no cache has ever seen it."""

    def __init__(self, photos: list[Path], folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        self.few = math.ceil(repeats / 4)  # for work that takes seconds
        self.faces = _portraits(photos or sorted((ASSETS / "examples").glob("*.jpg")), repeats + 1)
        self._serials = itertools.count()

    def photos(self, shot: Shot, count: int) -> list[Path]:
        """Return a photo to warm up on and `count` to time, alone in a folder. The people always come in one order."""
        folder = self.new_folder()
        paths = [folder / f"{index}.jpg" for index in range(count + 1)]
        for index, path in enumerate(paths):
            tiles = [_reframed(self.faces[(index + tile) % len(self.faces)], shot) for tile in range(shot.faces)]
            Image.fromarray(_grainy(_grid(tiles), next(self._serials))).save(path, quality=JPEG_QUALITY)
        return paths

    def new_folder(self) -> Path:
        (folder := self.folder / str(next(self._serials))).mkdir()
        return folder


def _portraits(photos: list[Path], most: int) -> list[Face]:
    """Return the first faces that every feature accepts, and that are alone in their photos."""
    faces = filter(None, map(_portrait, photos))
    if chosen := list(itertools.islice(faces, most)):
        return chosen
    raise FacecoreError("None of these is a readable photo of one person, seen from the front. Give at least one.")


def _portrait(path: Path) -> Face | None:
    try:
        faces = find_faces(path)
    except FacecoreError:
        return None
    return faces[0] if len(faces) == 1 and abs(faces[0].yaw) < MOST_YAW and not enrolment_problem(faces[0]) else None


def _reframed(face: Face, shot: Shot) -> Rgb:
    step = face.frame.scale / (shot.face_share * min(shot.width, shot.height))
    corner = face.frame.origin - step * complex(0.5 * shot.width, 0.55 * shot.height)
    return resample(face.photo, Frame(corner, step), (shot.width, shot.height))


def _grid(tiles: list[Rgb]) -> Rgb:
    columns = math.ceil(math.sqrt(len(tiles)))
    tiles = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])


def _grainy(rgb: Rgb, seed: int) -> Rgb:
    tile = np.random.default_rng(seed).normal(0, GRAIN_LEVELS, (GRAIN_TILE_PX, GRAIN_TILE_PX, 1)).round()
    height, width = rgb.shape[:2]
    grain = np.tile(tile.astype(np.int8), (height // GRAIN_TILE_PX + 1, width // GRAIN_TILE_PX + 1, 3))
    return np.asarray(cv2.add(rgb, grain[:height, :width], dtype=cv2.CV_8U))
