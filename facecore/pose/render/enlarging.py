"""Carry a view that was drawn on a smaller copy over to a large photo's own pixels."""

import cv2
import numpy as np

from facecore.geometry.filters import times
from facecore.pose.render.flow import Flow, shifted

BAND_PIXELS = 2**18  # worked on at a time, so that memory does not grow with the photo


def enlarge(
    large: np.ndarray,
    small: np.ndarray,
    turned: np.ndarray,
    flow: Flow,
    moved: np.ndarray,
    still: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write into `out` the view of `large` that `turned` is of `small`.

    The shares `moved` and `still` of each pixel come from the large photo. Only the rest, which was invented, is soft.
    """
    invented = turned - times(flow.carry(small), moved) - times(small, still)
    zoom = np.float32(np.divide(large.shape[1::-1], small.shape[1::-1]))
    ways = cv2.merge([flow.full * zoom, moved, still])
    rows = BAND_PIXELS // large.shape[1] + 1
    for top in range(0, len(large), rows):
        band = large[top : top + rows]
        to_small = np.c_[np.diag(1 / zoom), (np.array([0, top]) + 0.5) / zoom - 0.5]
        flags, size_wh = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, band.shape[1::-1]
        rest, way = (
            cv2.warpAffine(each, to_small, size_wh, None, flags, cv2.BORDER_REPLICATE) for each in (invented, ways)
        )
        x, y, from_moved, from_still = cv2.split(way)
        carried = shifted(large, cv2.merge([x, y + top]))
        out[top : top + rows] = cv2.add(times(carried, from_moved) + rest, times(band, from_still), dtype=cv2.CV_8U)
