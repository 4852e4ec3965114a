"""Optical flow between two small pictures of one head, and what it leaves unexplained."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.align import Frame, resample
from facecore.geometry.filters import blur, channel_sum, luminance
from facecore.geometry.warp import look_up, pixel_places
from facecore.mp4 import Still

LEAST_SIDE_PX = 16  # of a picture whose flow OpenCV will find
DARK_LEVELS = 40  # added to the brightness that an error is measured against, so that noise in shadows does not count
PATCH_STRIDE_PX, DESCENT_STEPS, BLUR_PX = 4, 8, 0.8
GAIN_RANGE = 0.1, 10


def seen_through(still: Still, view: Frame, size_wh: tuple[int, int]) -> np.ndarray:
    """Return a small picture of a part of a frame. `view` takes its pixels to the frame's."""
    while view.scale > 1.5:
        still, view = still.half, Frame.coarser(2).inverse() @ view
    return resample(still.rgb, view, size_wh)


@dataclass(frozen=True)
class Motion:
    places: np.ndarray  # for each pixel of one picture, the x and y of the same thing in the other
    error: np.ndarray  # how unlike the two are there, as a share of their brightness
    gain: float  # how much brighter the first is than the other

    @classmethod
    def none(cls, picture: np.ndarray) -> "Motion":
        return cls(pixel_places(picture.shape), np.zeros(picture.shape[:2], np.float32), 1)

    @classmethod
    def between(cls, picture: np.ndarray, other: np.ndarray, finest_scale: int = 0) -> "Motion":
        """Dense inverse search (Kroeger et al. 2016). Each step of `finest_scale` halves its resolution."""
        search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        search.setFinestScale(finest_scale)
        search.setPatchStride(PATCH_STRIDE_PX)
        search.setGradientDescentIterations(DESCENT_STEPS)
        search.setVariationalRefinementIterations(0)  # a blur does nearly as well, in a fraction of the time
        flow = search.calc(luminance(picture), luminance(other), None)  # type: ignore[call-overload]
        places = blur(flow, BLUR_PX) + pixel_places(picture.shape)
        seen, expected = (blur(rgb.astype(np.float32), BLUR_PX) for rgb in (picture, look_up(other, places)))
        levels, expected_levels = channel_sum(seen) + 1, channel_sum(expected) + 1
        gain = float(np.clip(np.median((levels / expected_levels)[::4, ::4]), *GAIN_RANGE))
        error = channel_sum(cv2.absdiff(seen, gain * expected)) / (
            np.maximum(levels, gain * expected_levels) + 3 * DARK_LEVELS
        )
        return cls(places, error, gain)
