"""Turning on everyday photos: how far a head turns in place, and whether it stays the same person's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from facecore.bundle import default_bundle
from facecore.evaluation.everyday import everyday_faces, surroundings
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.evaluation.sheets import TILE, save_sheet
from facecore.face.angles import true_yaw
from facecore.face.finder import find_faces
from facecore.geometry.align import Placement
from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.geometry.mesh import Mesh
from facecore.photo import save_photo
from facecore.pose.cautions import MOST_INPUT_PITCH
from facecore.pose.options import ONE_SIDED_YAW
from facecore.pose.views import view
from facecore.training.labels import teacher_meshes

TURN, WIDE_TURN = 20, 35
MOST_ERROR, LEAST_SIMILARITY = 4, 0.87
PHOTO_STEP, JUDGED_PX, SHEET_FACES = 4, 400, 12


def everyday(lab: Lab) -> Iterator[Figure]:
    """Faces turn left and right by turns, and keep their pitch. Angles are read before and after by two meshes."""
    cases: list[tuple[str, str, float, float]] = []  # the trial, the file, the turn asked for, the similarity
    ours, tiles = {}, []
    with tempfile.TemporaryDirectory() as folder:
        for number, face in enumerate(f for f in everyday_faces(lab, PHOTO_STEP) if abs(f.pitch) <= MOST_INPUT_PITCH):
            way = (-1) ** number
            turns = {"own": 0.0, "turn": way * TURN} | ({"front": -face.yaw} if abs(face.yaw) > ONE_SIDED_YAW else {})
            for trial, turn in turns.items():
                picture = view(face, face.yaw + turn, face.pitch, frame="photo").picture[surroundings(face).slices]
                picture = resized(picture, Box.whole(picture.shape).zoomed_hw(JUDGED_PX / max(picture.shape)))
                save_photo(picture, Path(folder, file := f"{number}-{trial}.jpg"))
                identity, ours[file] = lab.judges.judge(picture).identity, [f.yaw for f in find_faces(picture)[:1]]
                if trial == "own":
                    own = identity
                cases.append((trial, file, turn, float(identity @ own)))
            if lab.sheets and number < SHEET_FACES:
                yaws = face.yaw, face.yaw + way * TURN, np.clip(face.yaw - way * WIDE_TURN, -67, 67), 0
                tiles += [TILE.crop(view(face, yaw, face.pitch, frame="photo").picture, face.frame) for yaw in yaws]
        meshes = teacher_meshes(Path(folder), [file for _, file, _, _ in cases], lab.judges.folder)
    mean_shape = default_bundle().model("mesh", Mesh).mean_shape
    teacher = {file: [true_yaw(Placement.of(mesh, mean_shape).yaw)] for file, mesh in meshes.items()}
    for trial, title in ("turn", f"Turned {TURN}°"), ("front", f"Brought to the front from over {ONE_SIDED_YAW:g}°"):
        chosen, has_goals = [case for case in cases if case[0] == trial], trial == "turn"
        for reader, read in ("the teacher", teacher), ("face.yaw", ours):
            errors = [
                abs(next(iter(read.get(file, [])), np.inf) - before - turn)  # a face that is lost is a miss
                for _, file, turn, _ in chosen
                for before in read.get(file.replace(trial, "own"), [])
            ]
            name = f"{title}: median error of the angle by {reader}, degrees"
            yield Figure(name, float(np.median(errors)), len(errors), most=MOST_ERROR if has_goals else None)
        similarity = float(np.median([case[3] for case in chosen]))
        yield Figure(
            f"{title}: median SFace similarity", similarity, len(chosen), LEAST_SIMILARITY if has_goals else None
        )
    if lab.sheets:
        save_sheet(tiles, 8, lab.sheets / "turning.jpg")
