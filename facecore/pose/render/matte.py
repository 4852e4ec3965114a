"""Cut a head out of its portrait at full size."""

import cv2
import numpy as np

from facecore.geometry.filters import grown, ramp
from facecore.geometry.matting import ColourMatte
from facecore.pose.render.paint import mixed, painted
from facecore.pose.render.portrait import Portrait


def cut_out(portrait: Portrait) -> np.ndarray:
    """Return RGBA. Near the masks' edge, a pixel's colour says how much of it is head; the rest is taken out of it."""
    shape, inner = portrait.rgb.shape, grown(portrait.face_area, -3)
    sure = np.maximum(grown(ramp(portrait.head, 0.6, 0.9), -1), inner)
    clear = grown(ramp(np.maximum(portrait.head, inner), 0.3, 0.1), -1)
    matte = ColourMatte.of(portrait.small, np.maximum(ramp(portrait.head, 0.3, 0.7), inner), sure, clear, 1.2)
    alpha = matte.alpha(portrait.rgb)
    pure = mixed(portrait.rgb, painted(matte.front, shape), ramp(alpha, 0.98, 0.65))
    return cv2.merge([pure, cv2.convertScaleAbs(alpha, alpha=255)])
