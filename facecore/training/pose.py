"""Pair frontal and turned meshes of the same people, and learn the pose regression from them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facecore.bundle import Bundle
from facecore.geometry.align import Placement
from facecore.geometry.mesh import MIRROR_XYZ, Mesh
from facecore.pose.regression.learner import TRAINED_YAWS, Learner, file_names
from facecore.pose.regression.vectors import without_roll
from facecore.training.labels import read_labels

LONDON_YAWS = {"front": 0.0, "left_3quarter": -45.0, "right_3quarter": 45.0}
POSE_SETS = ["pointing04", "london"]


@dataclass(frozen=True)
class TurnPair:
    """Two meshes of one sitting, mirrored if need be so that the turn is to the picture's right."""

    person: str
    frontal: np.ndarray
    turned: np.ndarray


def level(landmarks: np.ndarray, mesh: Mesh) -> np.ndarray:
    return without_roll(landmarks, Placement.of(landmarks, mesh.mean_shape).frame.scale)


def read_pairs(data: Path, work: Path, names: list[str], mesh: Mesh) -> dict[int, list[TurnPair]]:
    """Return the pairs of each trained yaw. A sitting is one series and tilt, or one expression."""
    sittings: dict[tuple[object, ...], dict[float | None, np.ndarray]] = {}
    for name in names:
        for label in read_labels(data, work, name):
            record, file = label.record, Path(label.record.file)
            if name == "london":
                expression, _, side = file.parent.name.partition("_")
                sitting, yaw = expression, LONDON_YAWS.get(side)
            else:
                sitting, yaw = f"{file.name[8]} {record.pitch}", record.yaw
            if label.mesh is not None:
                sittings.setdefault((f"{name} {record.person}", sitting), {})[yaw] = label.mesh
    pairs: dict[int, list[TurnPair]] = {yaw: [] for yaw in TRAINED_YAWS}
    for (person, _), meshes in sittings.items():
        for yaw, found in pairs.items():
            if 0 in meshes and yaw in meshes:
                found.append(TurnPair(str(person), meshes[0], meshes[yaw]))
            if 0 in meshes and -yaw in meshes:
                found.append(TurnPair(str(person), *(meshes[angle][mesh.mirror] * MIRROR_XYZ for angle in (0, -yaw))))
    return pairs


def level_shapes(pairs: list[TurnPair], mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    return np.array([level(p.frontal, mesh) for p in pairs]), np.array([level(p.turned, mesh) for p in pairs])


def build_pose(data: Path, work: Path, bundle: Bundle) -> None:
    mesh = bundle.model("mesh", Mesh)
    for yaw, pairs in read_pairs(data, work, POSE_SETS, mesh).items():
        for name, process in zip(file_names(yaw), Learner.fit(*level_shapes(pairs, mesh)).processes, strict=True):
            bundle.write_model(name, process, sorted({pair.person.split()[0] for pair in pairs}))
