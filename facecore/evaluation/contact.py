"""A contact sheet of an album: a row for each photo, at chosen ages, by chosen methods, and turned."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from facecore.aging.ager import age_study
from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.aging.outputs.framing import TILE, aligned, as_taken
from facecore.aging.outputs.timeline import Progress
from facecore.captions import strip
from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto, Problems, carrying_on
from facecore.geometry.align import Window
from facecore.photo import Rgb
from facecore.pose.views import view

CELL = Window(TILE.side, 288, TILE.drop)  # head and neck alone, so no child's face is seen on an adult's body
BLANK = np.full((CELL.side_px, CELL.side_px, 3), 128, np.uint8)
BAND = np.full((42, CELL.side_px, 3), 32, np.uint8)  # under each cell, so that its caption hides no chin


def contact_rows(
    photos: Sequence[AlbumPhoto],
    ages: Sequence[float],
    methods: Sequence[str],
    yaws: Sequence[float],
    progress: Progress = iter,
) -> tuple[list[tuple[AlbumPhoto, Rgb]], Problems, Problems]:
    """Return a captioned row for each photo, the photos that got none, and those with a cell left blank."""
    if not (yaws or (ages and methods)):
        raise FacecoreError("Choose an age and a method, or a turn.")
    rows: list[tuple[AlbumPhoto, Rgb]] = []
    problems: Problems = []
    blanks: Problems = []
    for number, photo in enumerate(progress(photos), 1):
        with carrying_on(photo.name, problems):
            face = photo.face()
            cells = {f"Photo {number}, age {face.age:.0f}": as_taken(face, CELL)}
            for age, method in product(ages, methods):
                cells[f"{age:g}, {METHOD_TITLES[method]}"] = aligned(age_study(face, age, method=method), face, CELL)
            for yaw in yaws:
                cells[title := f"{yaw:+g}°"] = BLANK
                with carrying_on(photo.name, blanks):
                    cells[title] = view(face, yaw, size=CELL.side_px).picture
            rows.append((photo, strip((title, np.vstack([cell, BAND])) for title, cell in cells.items())))
    return rows, problems, blanks


def joined(rows: Sequence[tuple[AlbumPhoto, Rgb]]) -> Rgb:
    return np.vstack([row for _, row in rows])
