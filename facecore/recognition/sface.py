"""OpenCV's SFace network: its input, and how it is run."""

import threading

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.recognition.embedding import unit
from facecore.recognition.interface import Sample

# Where it wants the eyes, nose tip and mouth corners, in its input's pixels.
SFACE_PX, SFACE_POINTS = 112, np.array([38.29, 51.70, 73.53, 51.50, 56.03, 71.74, 41.55, 92.37, 70.73, 92.20])


def aligned(rgb: np.ndarray, points: np.ndarray, template: np.ndarray, side_px: int) -> np.ndarray:
    """Return the square in which a face's five points lie nearest to the template's."""
    to_crop = Frame.fit(points, template.reshape(5, 2))
    finer = int(np.clip(np.ceil(1 / to_crop.scale), 1, 12))
    to_large = Frame((finer - 1) * (0.5 + 0.5j), finer) @ to_crop
    large = cv2.warpAffine(rgb, to_large.matrix, (side_px * finer,) * 2)
    return cv2.resize(large, (side_px, side_px), interpolation=cv2.INTER_AREA)  # the judges are sensitive to the filter


def run(network: cv2.dnn.Net, picture: np.ndarray) -> np.ndarray:
    network.setInput(np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32))
    return network.forward()[0]


class SFace:
    def __init__(self, onnx: bytes) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))
        self._lock = threading.Lock()  # a network holds its input

    def identity(self, rgb: np.ndarray, five_points: np.ndarray) -> np.ndarray:
        """Return a unit vector: a dot product is a similarity."""
        crop = aligned(rgb, five_points, SFACE_POINTS, SFACE_PX)
        with self._lock:
            return unit(run(self._network, crop))

    def embed(self, sample: Sample) -> np.ndarray:
        return self.identity(sample.rgb, regions.five_points(sample.landmarks))
