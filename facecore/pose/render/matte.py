"""Cut a head out of its portrait at full size."""

import cv2
import numpy as np

from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.pose.render.paint import FLOOR, mixed, painted
from facecore.pose.render.portrait import Portrait

CONTRAST = (15.0, 50.0)  # grey levels between a head and what is behind it, over which colour comes to be trusted
HAT_Y = (-0.4, -0.3)  # face heights; what the masks do not know above this may be a hat, and keeps its colour


def cut_out(portrait: Portrait) -> np.ndarray:
    """Return RGBA. Near the masks' edge, a pixel's colour says how much of it is head; the rest is taken out of it."""
    shape, inner = portrait.rgb.shape, grown(portrait.face_area, -3)
    sure = np.maximum(grown(ramp(portrait.head, 0.6, 0.9), -1), inner)
    clear = grown(ramp(np.maximum(portrait.head, inner), 0.3, 0.1), -1)
    near, far = (local_mean(portrait.small, weight + FLOOR, 1.2) for weight in (sure, clear))
    contrast = np.linalg.norm(near - far, axis=2)
    trust = ramp(contrast, *CONTRAST) * blur((1 - sure) * (1 - clear), 0.5)
    # Alpha is linear in the pixel's colour, so its coefficients can be worked out coarsely.
    slope = (near - far) * (1.3 * trust / (contrast**2 + 1))[..., None]
    offset = (1 - trust) * np.maximum(ramp(portrait.head, 0.3, 0.7), inner) - np.sum(slope * far, axis=2) - 0.2 * trust
    weighted = cv2.multiply(portrait.rgb, resized(slope, shape), dtype=cv2.CV_32F)
    alpha = np.clip(cv2.transform(weighted, np.ones((1, 3))) + resized(offset, shape), 0, 1)
    spoilt = ramp(alpha, 0.98, 0.65) * resized(np.maximum(ramp(portrait.places[1], *HAT_Y), grown(sure, 3)), shape)
    return cv2.merge([mixed(portrait.rgb, painted(near, shape), spoilt), cv2.convertScaleAbs(alpha, alpha=255)])
