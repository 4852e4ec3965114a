"""Outside models that judge a picture's age and identity. Nothing in aging is trained against them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecore.errors import FacecoreError
from facecore.recognition.sface import SFace, aligned, run

FILES = ("face_detection_yunet_2023mar.onnx", "face_recognition_sface_2021dec.onnx", "age-v1.onnx")
# Where the age model wants the eyes, nose tip and mouth corners, in its input's pixels.
AGE_PX, AGE_POINTS = 64, np.array([19.45, 19.02, 43.65, 19.02, 31.55, 32.71, 20.76, 44.81, 42.34, 44.81])
AGE_MEAN_RGB = (122.782, 117.001, 104.298)
DETECT_PX, MARGIN_PX = 400, 60


@dataclass(frozen=True)
class Verdict:
    age: float
    identity: np.ndarray  # a unit vector: a dot product is a similarity


class Judges:
    def __init__(self, folder: Path) -> None:
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise FacecoreError(f"{folder} lacks {', '.join(missing)}. docs/training.md says where each comes from.")
        self.folder = folder
        self._detector = cv2.FaceDetectorYN.create(str(folder / FILES[0]), "", (320, 320), 0.6)
        self._sface, self._age = SFace((folder / FILES[1]).read_bytes()), cv2.dnn.readNet(str(folder / FILES[2]))

    def five_points(self, rgb: np.ndarray) -> np.ndarray | None:
        """Return YuNet's points on the largest face."""
        zoom = min(1.0, DETECT_PX / max(rgb.shape))
        small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        padded = np.pad(small[..., ::-1], ((MARGIN_PX,) * 2, (MARGIN_PX,) * 2, (0, 0)))
        self._detector.setInputSize((padded.shape[1], padded.shape[0]))
        rows = self._detector.detect(padded)[1]
        if rows is None:
            return None
        return (rows[rows[:, 2:4].prod(1).argmax(), 4:14].reshape(5, 2) - MARGIN_PX) / zoom

    def judge(self, rgb: np.ndarray) -> Verdict:
        """A picture in which the judges see no face has no age and resembles nobody."""
        points = self.five_points(rgb)
        if points is None:
            return Verdict(np.nan, np.zeros(128))
        chances = run(self._age, (aligned(rgb, points, AGE_POINTS, AGE_PX) - AGE_MEAN_RGB) / 256)
        return Verdict(float(chances @ np.arange(len(chances)).clip(0.25)), self.identity(rgb, points))

    def identity(self, rgb: np.ndarray, five_points: np.ndarray) -> np.ndarray:
        return self._sface.identity(rgb, five_points)
