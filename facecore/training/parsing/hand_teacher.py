"""Cut real hands out of photos, with MediaPipe Hands and GrabCut.

Like `training/teacher.py`, this runs as a script in MediaPipe's own environment.
Usage: hand_teacher.py OUT_FOLDER PHOTO_FOLDER
"""

import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np

SIDE_PX = 144
PALM = [0, 1, 2, 5, 9, 13, 17]
FINGER_WIDTH = 0.2  # of the palm's length
LEAST_HAND_PX = 70


def _skeleton(points: np.ndarray, width_px: float) -> np.ndarray:
    mask, joints = np.zeros((SIDE_PX, SIDE_PX), np.uint8), np.rint(points).astype(np.int32)
    cv2.fillConvexPoly(mask, cv2.convexHull(joints[PALM]), 1)
    for start, end in mp.solutions.hands.HAND_CONNECTIONS:
        cv2.line(mask, joints[start], joints[end], 1, max(1, round(width_px * (1.7 if start in (0, 1) else 1))))
    return mask


def cut_out(bgr: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the hand in a square, with its outline as a fourth channel."""
    zoom = SIDE_PX / (1.3 * np.ptp(points, axis=0).max())
    shift = SIDE_PX / 2 - zoom * (points.min(0) + points.max(0)) / 2
    source = cv2.GaussianBlur(bgr, (0, 0), 0.3 / zoom) if zoom < 0.7 else bgr
    crop, points = cv2.warpAffine(source, np.c_[np.eye(2) * zoom, shift], (SIDE_PX, SIDE_PX)), points * zoom + shift
    width = FINGER_WIDTH * max(float(np.linalg.norm(points[9] - points[0])), 0.4 * SIDE_PX / 1.3)
    rings = sum(_skeleton(points, width * share) for share in (0.4, 1.0, 1.6))
    trimap = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)[rings]
    cv2.grabCut(crop, trimap, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    return np.dstack([crop, 255 * (trimap & 1) * crop.any(-1)])


if __name__ == "__main__":
    finder = mp.solutions.hands.Hands(static_image_mode=True, model_complexity=0, min_detection_confidence=0.7)
    for photo in Path(sys.argv[2]).glob("*.jpg"):
        picture = np.asarray(cv2.imread(str(photo)))
        found = finder.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).multi_hand_landmarks or []
        for number, hand in enumerate(found):
            joints = np.array([(joint.x, joint.y) for joint in hand.landmark])
            if joints.min() > 0 and joints.max() < 1:
                joints *= picture.shape[1::-1]
                if np.ptp(joints, axis=0).max() > LEAST_HAND_PX:
                    cv2.imwrite(str(Path(sys.argv[1], f"{photo.stem}-{number}.png")), cut_out(picture, joints))
