"""Contact sheets: a figure can be met by an ugly picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facecore.aging.ager import age_study
from facecore.aging.outputs.framing import aligned, as_taken
from facecore.face.face import Face
from facecore.geometry.align import Window
from facecore.photo import save_photo

TILE = Window(1.6, 256, drop=-0.1)


def life_row(face: Face, ages: Sequence[float], window: Window = TILE) -> list[np.ndarray]:
    """Return the head as it is, then at each age, all framed alike."""
    return [as_taken(face, window), *(aligned(age_study(face, age), face, window) for age in ages)]


def save_sheet(tiles: list[np.ndarray], columns: int, path: Path) -> None:
    padded = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_photo(np.vstack([np.hstack(padded[i : i + columns]) for i in range(0, len(padded), columns)]), path)
