"""Contact sheets: a figure can be met by an ugly picture."""

from pathlib import Path

import cv2
import numpy as np

from facecore.face.face import Face
from facecore.geometry.align import Window
from facecore.photo import save_photo

TILE = Window(1.8, 256, drop=-0.05)


def tile(picture: np.ndarray, face: Face, corner: complex = 0, window: Window = TILE) -> np.ndarray:
    """Return the head in a picture whose top left lies at `corner` of the face's photo."""
    return window.crop(picture, type(face.frame)(face.frame.origin - corner, face.frame.axis), cv2.BORDER_CONSTANT)


def save_sheet(tiles: list[np.ndarray], columns: int, path: Path) -> None:
    padded = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_photo(np.vstack([np.hstack(padded[i : i + columns]) for i in range(0, len(padded), columns)]), path)
