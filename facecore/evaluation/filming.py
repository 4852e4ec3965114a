"""Make clips of photos, as a camera held in the hand would."""

from collections.abc import Iterator

import cv2
import numpy as np

from facecore.face.face import Face
from facecore.geometry.align import Frame, resample

FRAME_MS = 33
SWAY, SWAY_RADIANS, SWAY_ZOOM = 0.25, 0.07, 0.06  # the first is in face heights
SWAY_FRAMES = 50, 90  # the range of a sway's period
SHAKE = 0.004  # face heights, anew in each frame
GRAIN_LEVELS = 2.0


def filmed(face: Face, size_wh: tuple[int, int], face_px: float, frames: int, seed: int = 0) -> Iterator[np.ndarray]:
    """Yield frames that pan, roll, zoom and shake about a face, each with grain of its own."""
    rng = np.random.default_rng(seed)
    periods, phases = rng.uniform(*SWAY_FRAMES, 4), rng.uniform(size=4)
    grain = rng.normal(0, GRAIN_LEVELS, (2 * size_wh[1], size_wh[0], 1)).round().astype(np.int8).repeat(3, axis=2)
    centred = Frame(-complex(0.5 * size_wh[0], 0.55 * size_wh[1]) / face_px, 1 / face_px)
    for index in range(frames):
        across, down, roll, zoom = np.sin(2 * np.pi * (index / periods + phases))
        shift = SWAY * complex(across, down / 3) + complex(*rng.normal(0, SHAKE, 2))
        camera = Frame(shift, np.exp(complex(SWAY_ZOOM * zoom, SWAY_RADIANS * roll)))
        rgb = resample(face.photo, Frame(face.frame.origin, face.frame.scale) @ camera @ centred, size_wh)
        yield cv2.add(rgb, grain[rng.integers(size_wh[1]) :][: size_wh[1]], dtype=cv2.CV_8U)
