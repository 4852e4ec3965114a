"""Outside models that judge a picture's age and identity. Nothing in aging is trained against them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from facecore.errors import FacecoreError
from facecore.recognition.sface import SFace, aligned, run

FILES = ("face_detection_yunet_2023mar.onnx", "face_recognition_sface_2021dec.onnx", "age-v1.onnx", "hse_age.onnx")
# Where the age model wants the eyes, nose tip and mouth corners, in its input's pixels.
AGE_PX, AGE_POINTS = 64, np.array([19.45, 19.02, 43.65, 19.02, 31.55, 32.71, 20.76, 44.81, 42.34, 44.81])
AGE_MEAN_RGB = (122.782, 117.001, 104.298)
HSE_PX, HSE_MARGIN, HSE_MEAN_BGR = 224, 0.1, (103.939, 116.779, 123.68)
DETECT_PX, MARGIN_PX = 400, 60


@dataclass(frozen=True)
class Verdict:
    age: float  # by dlib's network
    hse_age: float
    identity: np.ndarray  # a unit vector: a dot product is a similarity


class Judges:
    def __init__(self, folder: Path) -> None:
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise FacecoreError(f"{folder} lacks {', '.join(missing)}. docs/training.md says where each comes from.")
        self.folder = folder
        self._detector = cv2.FaceDetectorYN.create(str(folder / FILES[0]), "", (320, 320), 0.6)
        self._sface, self._age = SFace((folder / FILES[1]).read_bytes()), cv2.dnn.readNet(str(folder / FILES[2]))
        self._hse = onnxruntime.InferenceSession(folder / FILES[3])

    def five_points(self, rgb: np.ndarray) -> np.ndarray | None:
        """Return YuNet's points on the largest face."""
        found = self._largest(rgb)
        return None if found is None else found[2:]

    def _largest(self, rgb: np.ndarray) -> np.ndarray | None:
        """Return the corners of the largest face's box, and then its five points."""
        zoom = min(1.0, DETECT_PX / max(rgb.shape))
        small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        padded = np.pad(small[..., ::-1], ((MARGIN_PX,) * 2, (MARGIN_PX,) * 2, (0, 0)))
        self._detector.setInputSize((padded.shape[1], padded.shape[0]))
        rows = self._detector.detect(padded)[1]
        if rows is None:
            return None
        found = rows[rows[:, 2:4].prod(1).argmax(), :14].reshape(7, 2)
        found[1] += found[0]
        return (found - MARGIN_PX) / zoom

    def judge(self, rgb: np.ndarray) -> Verdict:
        """A picture in which the judges see no face has no age and resembles nobody."""
        if (found := self._largest(rgb)) is None:
            return Verdict(np.nan, np.nan, np.zeros(128))
        chances = run(self._age, (aligned(rgb, found[2:], AGE_POINTS, AGE_PX) - AGE_MEAN_RGB) / 256)
        age = float(chances @ np.arange(len(chances)).clip(0.25))
        return Verdict(age, self._hse_age(rgb, found[:2]), self.identity(rgb, found[2:]))

    def _hse_age(self, rgb: np.ndarray, corners: np.ndarray) -> float:
        (left, top), (right, bottom) = np.rint(corners + HSE_MARGIN * (corners - corners[::-1])).astype(int).clip(0)
        bgr = cv2.resize(rgb[top:bottom, left:right, ::-1], (HSE_PX,) * 2, interpolation=cv2.INTER_AREA) - HSE_MEAN_BGR
        chances = self._hse.run(None, {"x": bgr.transpose(2, 0, 1)[None].astype(np.float32)})[0][0]
        return float(chances @ np.arange(1, len(chances) + 1))

    def identity(self, rgb: np.ndarray, five_points: np.ndarray) -> np.ndarray:
        return self._sface.identity(rgb, five_points)
