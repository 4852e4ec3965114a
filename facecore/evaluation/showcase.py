"""The pictures in the README and the docs, made from the examples, which show nobody."""

from collections.abc import Iterator

import cv2
import numpy as np

from facecore.bundle import ASSETS
from facecore.captions import captioned
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.evaluation.sheets import life_row, save_sheet
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry.align import Window
from facecore.pose.views import view

TYPICAL = {
    "woman": [8, 45, 65, 85],
    "man": [8, 45, 65, 85],
    "smiling-woman": [8, 45, 65, 85],
    "older-woman": [15, 30, 45, 60],
}
TILE = Window(1.65, 280, drop=-0.12)
DIMMED = 0.2


def _example(name: str) -> Face:
    return find_faces(next((ASSETS / "examples").glob(f"?-{name}.jpg")))[0]


def _row(face: Face, ages: list[int], title: str = "Input") -> list[np.ndarray]:
    return [
        captioned(tile, text) for tile, text in zip(life_row(face, ages, TILE), [title, *map(str, ages)], strict=True)
    ]


def showcase(lab: Lab) -> Iterator[Figure]:
    if lab.sheets:
        save_sheet(
            [tile for name, ages in TYPICAL.items() for tile in _row(_example(name), ages)],
            5,
            lab.sheets / "sheet.jpg",
        )
        woman = _example("smiling-woman")
        shadow = np.interp(np.arange(woman.photo.shape[1]), woman.box[::2], (1, DIMMED))[:, None]
        hard = [
            (_example("older-woman"), 4, "Very old to very young"),
            (_example("child"), 35, "A child's build"),
            (find_faces(view(_example("man"), 67.5).picture)[0], 80, "Near profile"),
            (find_faces(cv2.convertScaleAbs(woman.photo * shadow**2))[0], 80, "Hair lost in shadow"),
        ]
        save_sheet(
            [tile for face, age, title in hard for tile in _row(face, [age], title)], 4, lab.sheets / "failures.jpg"
        )
    return iter(())
