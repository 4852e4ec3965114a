"""Draw the steps of the paper's Figure 9, in the mean shape."""

import cv2
import numpy as np

from facecore.aging.render.change import Canvas
from facecore.aging.render.protection import Protection
from facecore.aging.render.repaint import Painter
from facecore.aging.schedule import CREASES, between
from facecore.aging.skin.detail import BANK_FACE_PX

LAYER_GREY = 150


def draw_stages(painter: Painter, protection: Protection, finished: Canvas) -> dict[str, np.ndarray]:
    head, options = painter.head, painter.options
    atlas = head.long_atlas(BANK_FACE_PX)

    def unwrapped(rgb: np.ndarray) -> np.ndarray:
        return atlas.unwrap(np.clip(rgb, 0, 255).astype(np.uint8), head.points)

    def grey(layer: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(cv2.convertScaleAbs(np.exp(layer), alpha=LAYER_GREY), cv2.COLOR_GRAY2RGB)

    stages = {"Input": unwrapped(head.rgb), "Prediction": unwrapped(protection.colours(painter.predicted()).rgb)}
    if options.method == "full":
        if between(CREASES, painter.face.age, painter.age) > 0:
            creases = painter.creases()
            stages |= {"Stitched patches": grey(creases.pasted), "Poisson blended": grey(creases.blended)}
        stages["With detail"] = unwrapped(finished.rgb)
    return stages
