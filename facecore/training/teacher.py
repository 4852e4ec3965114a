"""Label photos with YuNet and MediaPipe.

MediaPipe 0.10.21 needs NumPy 1, so `labels.py` runs this file as a script in an environment of its own,
and it imports nothing from facecore. Usage: teacher.py MODELS JOB.json OUT.npz
"""

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import mediapipe as mp
import numpy as np

MESH_CROP_PX = 256
MESH_CROP_FACES = 2.0  # MediaPipe's own detector wants room around the face
WINDOW_FACES = 2.8  # the part of a photo kept around a face: hair and shoulders
MAX_DISAGREEMENT = 0.13  # of the box; beyond it MediaPipe has meshed a neighbour, or nothing
LURE_SCORE = 0.15  # what YuNet half takes for a face in a faceless scene is a hard negative
FIVE_POINTS = [[33, 133], [362, 263], [1, 1], [61, 61], [291, 291]]


class Teachers:
    def __init__(self, models: Path) -> None:
        self.yunet = cv2.FaceDetectorYN.create(str(models / "face_detection_yunet_2023mar.onnx"), "", (320, 320))
        self.mesher = mp.solutions.face_mesh.FaceMesh(
            static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3
        )

    def boxes(self, rgb: np.ndarray, side_px: int, least_score: float) -> np.ndarray:
        """Return YuNet's rows: x, y, width, height, five points, score."""
        scale, margin = min(1.0, side_px / max(rgb.shape[:2])), 24
        small = cv2.resize(rgb[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        padded = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
        self.yunet.setScoreThreshold(least_score)
        self.yunet.setInputSize((padded.shape[1], padded.shape[0]))
        found = self.yunet.detect(padded)[1]
        if found is None:
            return np.zeros((0, 15), np.float32)
        rows = np.asarray(found, np.float32)
        rows[:, [0, 1, *range(4, 14)]] -= margin
        rows[:, :14] /= scale
        return rows

    def mesh(self, rgb: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Return the 468 points of the face in a box, or NaN where MediaPipe does not find that face."""
        size = row[2:4].max()
        zoom = MESH_CROP_PX / (size * MESH_CROP_FACES)
        corner = row[:2] + row[2:4] / 2 - size * MESH_CROP_FACES / 2
        source = cv2.GaussianBlur(rgb, (0, 0), 0.4 / zoom) if zoom < 0.6 else rgb
        crop = cv2.warpAffine(source, np.c_[np.eye(2) * zoom, -corner * zoom], (MESH_CROP_PX, MESH_CROP_PX))
        found = self.mesher.process(crop).multi_face_landmarks
        if found:
            points = np.array([(p.x, p.y, p.z) for p in found[0].landmark[:468]]) * MESH_CROP_PX / zoom
            points[:, :2] += corner
            apart = np.linalg.norm(points[FIVE_POINTS, :2].mean(1) - row[4:14].reshape(5, 2), axis=1)
            if apart.mean() < MAX_DISAGREEMENT * size:
                return points
        return np.full((468, 3), np.nan)


def label(teachers: Teachers, job: dict[str, Any]) -> dict[str, Any]:
    """Return one entry per face in each column."""
    columns: dict[str, list[Any]] = {key: [] for key in ("photo", "row", "mesh", "window", "alone")}
    for file in job["files"]:
        bgr = cv2.imread(str(Path(job["data"]) / file), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        if bgr is None:
            continue
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        size_wh = np.array(rgb.shape[1::-1])
        rows = teachers.boxes(rgb, job["detect_px"], LURE_SCORE if job["faceless"] else 0.6)
        centres = rows[:, :2] + rows[:, 2:4] / 2
        order = np.argsort(np.linalg.norm(centres - size_wh / 2, axis=1))
        for index in order[: job["most_faces"]]:
            reach = rows[index, 2:4].max() * WINDOW_FACES / 2
            window = np.clip([centres[index] - reach, centres[index] + reach], 0, size_wh).astype(int)
            columns["photo"].append(file)
            columns["row"].append(rows[index])
            columns["window"].append(window.ravel())
            columns["alone"].append(np.all((centres > window[0]) & (centres < window[1]), axis=1).sum() == 1)
            columns["mesh"].append(np.full((468, 3), np.nan) if job["faceless"] else teachers.mesh(rgb, rows[index]))
    return {**columns, "mesh": np.array(columns["mesh"], np.float32)}


if __name__ == "__main__":
    cv2.setNumThreads(1)
    edges = np.array(sorted(mp.solutions.face_mesh.FACEMESH_TESSELATION))
    labelled = label(Teachers(Path(sys.argv[1])), json.loads(Path(sys.argv[2]).read_text()))
    np.savez_compressed(sys.argv[3], edges=edges, **labelled)
