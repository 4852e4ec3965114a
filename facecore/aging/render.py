"""Apply a change, worked out on a head's reduced view, to the photo's own pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.geometry.filters import luminance, resized
from facecore.geometry.warp import look_up

CONTRAST_UNIT = 64  # contrast is held in a byte, so that a 48-megapixel photo needs no floats


@dataclass
class Canvas:
    """The view as it is repainted, and the factor for detail that is too fine for the view to hold."""

    rgb: np.ndarray
    contrast: np.ndarray

    @classmethod
    def of(cls, head: Head) -> "Canvas":
        return cls(head.rgb.copy(), np.ones(head.rgb.shape[:2], np.float32))


def render(photo: np.ndarray, head: Head, canvas: Canvas, flow: np.ndarray) -> np.ndarray:
    """Repaint, then warp, then paste back."""
    region = photo[head.box.slices]
    contrast = cv2.merge([cv2.convertScaleAbs(canvas.contrast, alpha=CONTRAST_UNIT)] * 3)
    offset = cv2.subtract(_in_own_colours(head, canvas.rgb), _scaled(head.levels, contrast), dtype=cv2.CV_16S)
    painted = cv2.add(_scaled(region, resized(contrast, region.shape)), resized(offset, region.shape), dtype=cv2.CV_8U)
    places = resized(flow * head.view.scale, region.shape)
    places[..., 0] += np.arange(region.shape[1], dtype=np.float32)
    places[..., 1] += np.arange(region.shape[0], dtype=np.float32)[:, None]
    result = photo.copy()
    result[head.box.slices] = look_up(painted, places, cv2.INTER_CUBIC)
    return result


def _scaled(levels: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    return cv2.multiply(levels, contrast, scale=1 / CONTRAST_UNIT, dtype=cv2.CV_16S)


def _in_own_colours(head: Head, rgb: np.ndarray) -> np.ndarray:
    """Keep a grey or sepia photo so: only its brightness changes, and its colour follows as it does elsewhere."""
    if head.toning is None:
        return rgb
    after, before = (cv2.merge([np.clip(np.rint(luminance(p)), 0, 255).astype(np.uint8)] * 3) for p in (rgb, head.rgb))
    return head.rgb + (cv2.LUT(after, head.toning) - cv2.LUT(before, head.toning))
