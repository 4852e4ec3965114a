"""Contact sheets: a figure can be met by an ugly picture."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facecore.aging.study import PORTRAIT, reage
from facecore.face.face import Face
from facecore.geometry.align import Frame, Window
from facecore.geometry.box import Box
from facecore.photo import save_photo

TILE = Window(1.6, 256, drop=-0.1)


def life_row(face: Face, ages: Sequence[float], window: Window = TILE) -> list[np.ndarray]:
    """Return the head as it is, then at each age, all framed alike."""
    portrait = Frame(-Box.around(face.frame.outward(PORTRAIT), 0, face.photo.shape).corner, 1) @ face.frame
    pictures = [face.photo, *(reage(face, age) for age in ages)]
    frames = [face.frame if picture.shape == face.photo.shape else portrait for picture in pictures]
    return [window.crop(picture, frame, cv2.BORDER_REPLICATE) for picture, frame in zip(pictures, frames, strict=True)]


def save_sheet(tiles: list[np.ndarray], columns: int, path: Path) -> None:
    padded = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_photo(np.vstack([np.hstack(padded[i : i + columns]) for i in range(0, len(padded), columns)]), path)
