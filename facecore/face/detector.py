"""Propose places that may hold a face, at any roll."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.windows import DETECTOR_STRIDE_PX
from facecore.geometry.align import Frame

SIDE_MULTIPLE_PX = 32
MARGIN_PX = 16  # lets the network see all round a face that fills the frame
SAME_FACE_WITHIN = 0.4  # face heights


@dataclass(frozen=True)
class Proposal:
    frame: Frame  # from upright face heights to picture pixels
    score: float


def propose(picture: np.ndarray, side_px: int, least_score: float, bundle: Bundle) -> list[Proposal]:
    """Look at the picture with its longer side at that size, where the network finds faces of 13 to 150 px."""
    height, width = picture.shape[:2]
    zoom = side_px / max(height, width)
    size_wh = max(1, round(width * zoom)), max(1, round(height * zoom))
    if zoom < 0.5:  # at exactly half, a linear resize averages every pixel, and far faster than an area one
        picture = cv2.resize(picture, (size_wh[0] * 2, size_wh[1] * 2))
    margin = MARGIN_PX if side_px < 256 else 0
    right, bottom = (margin + -(side + 2 * margin) % SIDE_MULTIPLE_PX for side in size_wh)
    padded = cv2.copyMakeBorder(cv2.resize(picture, size_wh), margin, bottom, margin, right, cv2.BORDER_CONSTANT)
    odds, *box = bundle.run("detector", padded.transpose(2, 0, 1)[None])[0][0]
    peaks = (odds == cv2.dilate(odds, np.ones((3, 3)))) & (odds > np.log(least_score / (1 - least_score)))
    to_picture = Frame((0.5 / zoom - 0.5 - margin / zoom) * (1 + 1j), 1 / zoom)
    proposals = []
    for row, column in np.argwhere(peaks):
        right_by, down_by, log_size, cosine, sine = (float(plane[row, column]) for plane in box)
        size = 32 * np.exp(log_size)
        centre = complex(column, row) * DETECTOR_STRIDE_PX + complex(right_by, down_by) * size
        frame = Frame(centre, size * np.exp(1j * np.arctan2(sine, cosine)))
        proposals.append(Proposal(to_picture @ frame, float(1 / (1 + np.exp(-odds[row, column])))))
    return proposals


def same_face(first: Frame, second: Frame) -> bool:
    return abs(first.origin - second.origin) < SAME_FACE_WITHIN * max(first.scale, second.scale)
