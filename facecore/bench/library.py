"""Every feature through the library, on photos of an everyday size."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import facecore
from facecore.bench import bounds
from facecore.bench.inputs import USUAL, Inputs, Shot
from facecore.bench.measure import Stopwatch, in_fresh_process
from facecore.evaluation.album import take_in
from facecore.evaluation.contact import contact_rows, joined
from facecore.evaluation.results import Figure
from facecore.evaluation.user_studies import BEST, new_study
from facecore.face.finder import require_faces
from facecore.photo import load_photo
from facecore.pose.exports import TurnRequest
from facecore.pose.options import PRODUCTS
from facecore.pose.refit import fitted

FIRST_AGE, OTHER_AGES = 70.5, (60.5, 80.5, 50.5)  # estimates are whole years, and a face's own age would take no work
FIRST_YAW, OTHER_YAWS = 30, (-20, 25, 10)
CHILD_AGE, PARENT_AGE, GROUP_YEARS = 10, 50, 30
GROUP_SIZES = (1, 5, 20)
FIND, NEW_PHOTO, ANOTHER_AGE = "Find one face, 640 px", "Find and age a new photo, 1024 px", "Another age, 1024 px"
FIRST_TURN, ANOTHER_TURN = "Turn a new face in its photo, 1024 px", "Another turn in the photo, 1024 px"
CHART = "Beside the peers"


def library(inputs: Inputs) -> Iterator[Figure]:
    yield from headline(*headline_photos(inputs))
    for case, work in {"aging's options": _options, "turning's options": _exports, "judging": _judging}.items():
        yield from in_fresh_process(case, work, inputs.photos(USUAL, inputs.few), inputs.new_folder())
    for shot in map(Shot.group, GROUP_SIZES):
        yield from in_fresh_process(shot.name, _group, inputs.photos(shot, inputs.few), shot)


def headline_photos(inputs: Inputs) -> tuple[list[Path], list[Path]]:
    """Return the small photos in which a face is found, and the usual ones that are aged and turned."""
    return inputs.photos(Shot.square(640), inputs.repeats), inputs.photos(USUAL, inputs.repeats)


def headline(small: list[Path], usual: list[Path]) -> list[Figure]:
    return in_fresh_process(USUAL.name, _headline, small, usual)


def _headline(small: list[Path], usual: list[Path]) -> list[Figure]:
    watch = Stopwatch(chart=CHART)
    for photo in watch.rounds(map(load_photo, small)):
        with watch(FIND, most=bounds.FIND):
            require_faces(photo)
    for photo in watch.rounds(map(load_photo, usual)):
        with watch(NEW_PHOTO, most=bounds.NEW_PHOTO):
            facecore.reage(face := require_faces(photo)[0], FIRST_AGE)
        for age in OTHER_AGES:
            with watch(ANOTHER_AGE, most=bounds.ANOTHER_AGE):
                facecore.reage(face, age)
    for face in watch.rounds(require_faces(path)[0] for path in usual):
        with watch("Turn a new face, 512 px"):
            facecore.turn(face, FIRST_YAW)
        for yaw in OTHER_YAWS:
            with watch("Turn to another view, 512 px", most=bounds.TURN):
                facecore.turn(face, yaw)
    for face in watch.rounds(require_faces(path)[0] for path in usual):
        with watch(FIRST_TURN):
            facecore.turn(face, FIRST_YAW, frame="photo")
        for yaw in OTHER_YAWS:
            with watch(ANOTHER_TURN):
                facecore.turn(face, yaw, frame="photo")
    return watch.figures()


def _options(paths: list[Path], out: Path) -> list[Figure]:
    """Each option is timed as it is met in use: on a face that has been aged once."""
    watch = Stopwatch(USUAL.name)
    for index, path in watch.rounds(enumerate(paths)):
        face, father, mother = (require_faces(paths[index - back % len(paths)])[0] for back in range(3))
        with watch("Find the face at a point"):
            facecore.find_face_at(face.photo, (face.frame.origin.real, face.frame.origin.imag))
        with watch("Age a found face"):
            facecore.reage(face, FIRST_AGE)
        with watch("Younger, from 40 to 10"):
            facecore.reage(face.replace(age=40), CHILD_AGE)
        guides: dict[str, dict[str, Any]] = {
            "two parents": {"father": father.replace(age=PARENT_AGE), "mother": mother.replace(age=PARENT_AGE)},
            "another photo of the person": {"others": [require_faces(path)[0].replace(age=PARENT_AGE)]},
            "a sketch": {"sketch": _forehead_line(face)},
        }
        for name, options in guides.items():
            with watch(f"Age with {name}"):
                facecore.reage(face, FIRST_AGE, **options)
        with watch("Compare the three methods"):
            facecore.compare(face, FIRST_AGE).strip()
        with watch("Age, and draw the stages"):
            dict(facecore.age_study(face, FIRST_AGE).stages)
        with watch("Timeline from 2 to 90"):
            life = facecore.timeline(face)
        for suffix in ("webp", "gif", "mp4"):
            with watch(f"Save the timeline as .{suffix}"):
                life.save_animation(out / f"life.{suffix}")
    return watch.figures()


def _forehead_line(face: facecore.Face) -> np.ndarray:
    ends = face.frame.outward(np.array([[-0.2, -0.35], [0.2, -0.35]])).astype(np.int32)
    return cv2.polylines(np.zeros(face.photo.shape[:2], np.float32), [ends], False, (1.0,), 3)


def _exports(paths: list[Path], out: Path) -> list[Figure]:
    watch = Stopwatch("512 px")
    for face in watch.rounds(require_faces(path)[0] for path in paths):
        with watch("Fit the paper's appearance model"):
            fitted(face, "aam")
        with watch("Turn a new face by the paper's method"):
            facecore.turn(face, FIRST_YAW, method="paper")
        facecore.turn(face, FIRST_YAW)
        for product, suffix in PRODUCTS.items():
            with watch(f"Export a turned head: {product}"):
                TurnRequest(face, FIRST_YAW).save(out / f"{product}{suffix or '.jpg'}", product)
    return watch.figures()


def _judging(paths: list[Path], out: Path) -> list[Figure]:
    """The Evaluation tab's work, for each photo of a batch."""
    watch = Stopwatch(USUAL.name)
    for path in watch.rounds(paths):
        with watch("Add a photo to an evaluation batch"):
            photo = take_in(path.name, path, out)
        with watch("Contact sheet, a row of three ages and two turns"):
            joined(contact_rows([photo], OTHER_AGES, ["full"], (-FIRST_YAW, FIRST_YAW))[0])
        with watch("User study, a trial of three methods"):
            new_study(BEST, [photo], [FIRST_AGE], False, out)
    return watch.figures()


def _group(paths: list[Path], shot: Shot) -> list[Figure]:
    watch = Stopwatch(shot.name, chart="Time against faces", x=shot.faces, x_unit="Faces")
    found = []
    for photo in watch.rounds(map(load_photo, paths)):
        with watch("Find everyone"):
            faces = require_faces(photo)
        with watch("Age everyone"):
            facecore.reage_group(faces, GROUP_YEARS)
        found.append(len(faces))
    return [*watch.figures(), Figure(f"Fewest found of {shot.name}", min(found), len(found))]
