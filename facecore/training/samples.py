"""Pack the labelled faces into small files that hold all that the face finder's trainers need."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from facecore.geometry.align import Frame, Placement, as_complex, rotation_matrix
from facecore.geometry.mesh import Mesh
from facecore.geometry.regions import five_points
from facecore.photo import load_photo
from facecore.training.datasets import faceless_scenes
from facecore.training.labels import Label, mesh_edges, read_labels
from facecore.training.packing import joined, webp

FACE_SETS = ["helen", "officials", "london", "faker", "sfhq_elderly", "pointing04", "lfw", "utkface", "fairface"]
FACE_PX = 100  # the networks see faces of 80 to 102 px
LEAST_FACE_PX = 36
SCENE_PX = 400
WEBP_QUALITY = 78
SHAPE_MODES = 128  # leaves a tenth of the teacher's own jitter
PROFILE_YAW = 50  # a face without a mesh is kept if it is turned this far: there the teacher is blind, not doubtful
POSES = [(yaw, pitch) for yaw in range(-85, 86, 5) for pitch in range(-30, 31, 10)]
POSE_ROTATIONS = np.array([rotation_matrix(*pose).T for pose in POSES])


def build_mesh(data: Path, work: Path) -> Mesh:
    meshes = [label.mesh for label in read_labels(data, work, "faker") if label.mesh is not None]
    level = [
        label.mesh
        for label in read_labels(data, work, "london")
        if label.mesh is not None and "front" in label.record.file
    ]
    return Mesh.fit(np.array(level + meshes), mesh_edges(work))


def pack_samples(data: Path, work: Path, mesh: Mesh) -> None:
    (work / "samples").mkdir(exist_ok=True)
    for name in FACE_SETS:
        if not (work / "samples" / f"{name}.npz").exists():
            _pack_faces(data, work, name, mesh)
    _pack_scenes(data, work)


def _posed_mean(label: Label, posed: np.ndarray) -> np.ndarray | None:
    """Return the mean face turned to match YuNet's five points, if they show a profile."""
    source, target = as_complex(five_points(posed)), as_complex(label.five)
    source, target = source - source.mean(1, keepdims=True), target - target.mean()
    explained = np.abs(source.conj() @ target) ** 2 / np.sum(np.abs(source) ** 2, axis=1)
    if label.record.yaw is not None:
        explained[np.abs(np.array(POSES)[:, 0] - 0.85 * label.record.yaw) > 8] = 0
    best = int(explained.argmax())
    if abs(POSES[best][0]) < PROFILE_YAW or label.score < 0.7:
        return None
    return Frame.fit(five_points(posed[best]), label.five).outward(posed[best])


def _sample(data: Path, label: Label, mean_shape: np.ndarray) -> dict[str, Any] | None:
    points = _posed_mean(label, mean_shape @ POSE_ROTATIONS) if label.mesh is None else label.mesh
    if points is None or (frame := Placement.of(points, mean_shape).frame).scale < LEAST_FACE_PX:
        return None
    left, top, right, bottom = label.window_xyxy
    zoom, shape = min(1.0, FACE_PX / frame.scale), frame.inward(points)
    window = load_photo(data / label.record.file)[top:bottom, left:right]
    picture = cv2.resize(window, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    frame = Frame(complex(left, top) + (0.5 / zoom - 0.5) * (1 + 1j), 1 / zoom).inverse() @ frame
    return {
        "pictures": webp(picture, quality=WEBP_QUALITY),
        "shape": shape.ravel().astype(np.float32),
        "origin": frame.origin,
        "axis": frame.axis,
        "meshed": label.mesh is not None,
        "alone": label.alone,
        "ages": label.record.ages or (np.nan, np.nan),
        "female": {"female": 1.0, "male": 0.0, None: np.nan}[label.record.sex],
    }


def _pack_faces(data: Path, work: Path, name: str, mesh: Mesh) -> None:
    labels = tqdm(read_labels(data, work, name), name, unit="face")
    samples = [s for s in Parallel(-1)(delayed(_sample)(data, label, mesh.mean_shape) for label in labels) if s]
    columns = {key: [sample[key] for sample in samples] for key in samples[0]}
    shapes = np.array(columns.pop("shape"))
    mean = shapes.mean(0)
    modes = np.linalg.eigh(np.cov(shapes.T))[1][:, -SHAPE_MODES:].T.astype(np.float16)
    weights = ((shapes - mean) @ modes.T).astype(np.float16)
    arrays = joined("pictures", columns.pop("pictures"))
    arrays.update(columns, shape_mean=mean, shape_modes=modes, shape_weights=weights)
    partial = work / "samples" / f"partial-{name}.npz"  # a run stopped here must not leave a file that looks done
    np.savez_compressed(partial, **arrays)
    partial.replace(work / "samples" / f"{name}.npz")


def _pack_scenes(data: Path, work: Path) -> None:
    """Keep each faceless scene, and the places in it that look most like faces."""
    pictures, place_of = [], {}
    for index, record in enumerate(faceless_scenes(data)):
        photo = load_photo(data / record.file)
        zoom = min(1.0, SCENE_PX / max(photo.shape))
        pictures.append(webp(cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), quality=70))
        place_of[record.file] = index, zoom
    lures = []
    for label in read_labels(data, work, "scenes"):
        index, zoom = place_of[label.record.file]
        lures.append(
            (index, *(label.box_xywh[:2] + label.box_xywh[2:] / 2) * zoom, label.box_xywh[3] * zoom, label.score)
        )
    np.savez_compressed(work / "samples" / "scenes.npz", lures=np.array(lures), **joined("pictures", pictures))
