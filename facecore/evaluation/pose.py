"""How true a turned head's points, angle and identity are, on people that nothing trained on."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from facecore.bundle import default_bundle
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import IDEAL, Figure
from facecore.evaluation.sheets import save_sheet
from facecore.face.angles import mesh_yaw
from facecore.face.face import Face
from facecore.face.finder import find_faces, require_faces
from facecore.geometry import regions
from facecore.geometry.align import Placement, rotation_matrix
from facecore.geometry.filters import resized
from facecore.geometry.mesh import Mesh
from facecore.photo import save_photo
from facecore.pose.cautions import MOST_INPUT_YAW
from facecore.pose.head import face_triangles, normals
from facecore.pose.refit import fitted
from facecore.pose.regression.learner import predicted_shape
from facecore.pose.views import view
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.labels import read_labels, teacher_meshes
from facecore.training.pose import POSE_SETS, level, level_shapes, read_pairs

TESTED_YAWS = (15, 30, 45)
# Eye corners and lids, brow peaks, nose wings and base, mouth corners, lip top and bottom, and chin:
# among London's 189 manual points, and in the mesh.
MANUAL_POINTS = [18, 22, 23, 27, 20, 29, 25, 32, 73, 80, 62, 67, 55, 87, 93, 90, 106, 129]
MESH_POINTS = [33, 133, 362, 263, 159, 145, 386, 374, 105, 334, 129, 358, 2, 61, 291, 0, 17, 152]
FITTED_WITHIN = 5.0  # % of the eye span
LEAST_SIMILARITY = {22.5: 0.80, 45.0: 0.65, 67.5: None}
SHEET_PEOPLE, SHEET_PX = 12, 320
ANGLE_CHART, LIKENESS_CHART, POINTS_CHART = "Angle reached", "Likeness when turned", "Point error when turned"


def _faces(lab: Lab, records: list[Record]) -> Iterator[tuple[Record, Face]]:
    return ((record, require_faces(lab.data / record.file)[0]) for record in records)


def _eye_span(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.subtract(*points[regions.OUTER_EYE_CORNERS, :2])))


def landmarks(lab: Lab) -> Iterator[Figure]:
    """Predict the teacher's turned points from its frontal ones. Only a shift is taken out before comparing."""
    bundle = default_bundle()
    mesh = bundle.model("mesh", Mesh)
    trained, unseen = (read_pairs(lab.data, lab.work, sets, mesh) for sets in (POSE_SETS, ["pointing04_test"]))
    for yaw in TESTED_YAWS:
        before, after = level_shapes(trained[yaw], mesh)
        errors = []
        for pair, frontal, turned in zip(unseen[yaw], *level_shapes(unseen[yaw], mesh), strict=True):
            visible = normals(pair.turned, face_triangles(mesh))[:, 2] > 0
            rigid = level(pair.frontal @ rotation_matrix(mesh_yaw(yaw), 0).T, mesh)
            guesses = np.array([frontal + (after - before).mean(0), rigid, predicted_shape(frontal, yaw, bundle)])
            apart = (guesses - turned)[:, visible]
            errors.append(np.linalg.norm(apart - apart.mean(1, keepdims=True), axis=2).mean(1) / _eye_span(frontal))
        mean, rotated, ours = 100 * np.mean(errors, axis=0)
        yield Figure(
            f"Regression at {yaw}°: visible points' error, % of eye span", ours, len(errors), most=min(mean, rotated)
        )
        yield Figure("  mean displacement", mean, len(errors))
        yield Figure("  rigid rotation", rotated, len(errors))
        bar = partial(Figure, "", count=len(errors), unit="% of the eyes' span", chart=POINTS_CHART, x=f"Turned {yaw}°")
        yield bar(ours, series="Regression")
        yield bar(rotated, series="Rigid rotation", baseline=True)
        yield bar(mean, series="Mean displacement", baseline=True)


def fitter(lab: Lab) -> Iterator[Figure]:
    errors: dict[str, list[float]] = {"aam": [], "network": []}
    for record, face in _faces(lab, datasets.london(lab.data, "test", "neutral_front")):
        marked = np.loadtxt((lab.data / record.file).with_suffix(".tem"), skiprows=1, max_rows=189)[MANUAL_POINTS]
        for name, found in errors.items():
            apart = np.linalg.norm(fitted(face, name).landmarks[MESH_POINTS, :2] - marked, axis=1)
            found.append(100 * apart.mean() / np.linalg.norm(marked[0] - marked[3]))
    for name, found in errors.items():
        share, least = 100 * np.mean(np.array(found) < FITTED_WITHIN), 90 if name == "aam" else None
        yield Figure(f"London fronts within 5% of 18 manual points, {name}, %", share, len(found), least)
        yield Figure("  mean error, % of eye span", float(np.mean(found)), len(found))


def angles(lab: Lab) -> Iterator[Figure]:
    """Compare the teacher's reading of our views with its reading of the same people's real photos."""
    mean_shape = default_bundle().model("mesh", Mesh).mean_shape
    labels = read_labels(lab.data, lab.work, "pointing04_test")
    real = [
        (x.record.yaw, Placement.of(x.mesh, mean_shape).yaw)
        for x in labels
        if x.mesh is not None and not x.record.pitch
    ]
    level_photos = [record for record in datasets.pointing04(lab.data, "test") if not record.pitch]
    asked = []
    with tempfile.TemporaryDirectory() as folder:
        files: list[str] = []
        for _, face in _faces(lab, [record for record in level_photos if not record.yaw]):
            for yaw in (*TESTED_YAWS, *np.negative(TESTED_YAWS)):
                files.append(f"{len(files)}.png")
                asked.append(yaw)
                save_photo(view(face, yaw).picture, Path(folder, files[-1]))
        meshes = teacher_meshes(Path(folder), files, lab.judges.folder)
    ours = [(yaw, Placement.of(meshes[f], mean_shape).yaw) for yaw, f in zip(asked, files, strict=True) if f in meshes]
    for yaw in TESTED_YAWS:
        wanted, read = ([np.sign(true) * seen for true, seen in rows if true in (yaw, -yaw)] for rows in (real, ours))
        goal = float(np.median(wanted))
        yield Figure(f"Teacher's median yaw of our {yaw}° views", float(np.median(read)), len(read), goal - 5, goal + 5)
        yield Figure("  of the real photos", goal, len(wanted))
        point = partial(Figure, "", unit="Measured, degrees", chart=ANGLE_CHART, x=yaw, x_unit="Asked for, degrees")
        yield point(float(np.median(read)), len(read), series="Our turns")
        yield point(goal, len(wanted), series="Real photos")
        yield point(yaw, 0, series=IDEAL, baseline=True)
    for yaw in (*TESTED_YAWS, 60):
        found = [(r, find_faces(lab.data / r.file)) for r in level_photos if r.yaw in (yaw, -yaw)]
        read = [faces[0].yaw * yaw / r.yaw for r, faces in found if faces and r.yaw]
        yield Figure(f"Median face.yaw of real {yaw}° photos", float(np.median(read)), len(read), yaw - 5, yaw + 5)


def identity(lab: Lab) -> Iterator[Figure]:
    similarities: dict[float, list[float]] = {yaw: [] for yaw in LEAST_SIMILARITY}
    turned = {r.person: r for r in datasets.london(lab.data, "test", "neutral_right_3quarter")}
    real, frontalised, tiles = [], [], []
    for record, face in _faces(lab, datasets.london(lab.data, "test", "neutral_front")):
        own, (_, side) = lab.judges.judge(face.photo).identity, next(_faces(lab, [turned[record.person]]))
        for yaw, found in similarities.items():
            found += [lab.judges.judge(view(face, angle).picture).identity @ own for angle in (yaw, -yaw)]
        real.append(lab.judges.judge(side.photo).identity @ own)
        front = view(side).picture if abs(side.yaw) <= MOST_INPUT_YAW["head"] else 0 * side.photo  # refused: a miss
        frontalised.append(lab.judges.judge(front).identity @ own)
        if lab.sheets and len(real) <= SHEET_PEOPLE:
            photos = [view(f, f.yaw, f.pitch, size=SHEET_PX).picture for f in (face, side)]
            tiles += [photos[0], *(view(face, yaw, size=SHEET_PX).picture for yaw in (-30, 30, 45)), photos[1]]
            tiles.append(resized(front, photos[0].shape))
    bar = partial(Figure, "", unit="SFace similarity", chart=LIKENESS_CHART)
    for yaw, found in similarities.items():
        yield Figure(
            f"London median SFace similarity at ±{yaw:g}°", float(np.median(found)), len(found), LEAST_SIMILARITY[yaw]
        )
        yield bar(float(np.median(found)), len(found), series="Our turns", x=f"Turned {yaw:g}°")
    yield Figure("  of the real three-quarter photo", float(np.median(real)), len(real))
    yield bar(float(np.median(real)), len(real), series="Real photos", x="Turned 45°", baseline=True)
    yield Figure("  of that photo brought to frontal", float(np.median(frontalised)), len(frontalised), 0.70)
    if lab.sheets:
        save_sheet(tiles, 6, lab.sheets / "pose.jpg")
