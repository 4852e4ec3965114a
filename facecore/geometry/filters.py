"""Blurs and fills that stay quick at any radius."""

import cv2
import numpy as np

DIRECT_BLUR_PX = 4.0  # wider blurs are done on a smaller copy
DARK_FLOOR = 12.0  # grey levels added before a logarithm, so that shadow noise does not grow

# glibc hands freed memory back to the system, and then faults it in again page by page, until it has seen a block of
# some size freed (man mallopt, M_MMAP_THRESHOLD). This is nearly the largest that counts, and is never touched.
np.empty(31 * 2**20, np.uint8)


def log_levels(levels: np.ndarray) -> np.ndarray:
    raised = np.add(levels, DARK_FLOOR, dtype=np.float32)
    return cv2.log(raised, raised)


def resized(picture: np.ndarray, shape_hw: tuple[int, ...], growing: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Shrink without aliasing, halving first since an area resize by a fraction is slow; or enlarge."""
    height, width = shape_hw[:2]
    zoom_y, zoom_x = height / len(picture), width / picture.shape[1]
    if max(zoom_x, zoom_y) >= 1:
        if zoom_x == zoom_y == 1:
            return picture
        return cv2.resize(
            picture, (width, height), interpolation=cv2.INTER_AREA if min(zoom_x, zoom_y) < 1 else growing
        )
    while max(zoom_x, zoom_y) <= 0.5:
        rows, columns = len(picture) // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * rows, : 2 * columns], (columns, rows))
        zoom_x, zoom_y = 2 * zoom_x, 2 * zoom_y
    # By the true zoom, or the odd rows that halving dropped would stretch the rest.
    small = cv2.resize(picture, None, fx=zoom_x, fy=zoom_y, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 0, height - len(small), 0, width - small.shape[1], cv2.BORDER_REPLICATE)


def blur(picture: np.ndarray, sigma_px: float) -> np.ndarray:
    if sigma_px > DIRECT_BLUR_PX and min(picture.shape[:2]) > 8:
        half = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
        return resized(blur(half, sigma_px / 2), picture.shape)
    side = 2 * int(np.ceil(2.5 * sigma_px)) + 1
    return cv2.GaussianBlur(picture, (side, side), sigma_px)


def spread(plane: np.ndarray, channels: int = 3) -> np.ndarray:
    """Repeat a plane in every channel; NumPy's broadcast over a short last axis is several times slower."""
    quick = channels == 3 and plane.dtype != np.float64
    return cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB) if quick else cv2.merge([plane] * channels)


def times(picture: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Multiply every channel by one plane."""
    return picture * (weight if picture.ndim == 2 else spread(weight, picture.shape[2]))


def channel_sum(rgb: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb, np.ones((1, 3)))


def weighted_mean(plane: np.ndarray, weight: np.ndarray) -> float:
    return cv2.sumElems(plane * weight)[0] / cv2.sumElems(weight)[0]


def local_mean(picture: np.ndarray, weight: np.ndarray, sigma_px: float) -> np.ndarray:
    """Return a blur of the weighted pixels alone. Where none is near, farther ones stand in."""

    def pyramid(total: np.ndarray, mass: np.ndarray, sigma: float) -> np.ndarray:
        if min(mass.shape) < 4:
            return np.ones_like(total) * (total.sum((0, 1)) / (mass.sum() + 1e-12))
        half = (mass.shape[1] // 2, mass.shape[0] // 2)
        wider = resized(pyramid(cv2.resize(total, half), cv2.resize(mass, half), max(sigma / 2, 1.0)), mass.shape)
        if sigma > 2.5:
            return wider
        return times(blur(total, sigma) + 0.02 * wider, 1 / (blur(mass, sigma) + 0.02))

    return pyramid(times(picture, weight), weight, sigma_px)


def ramp(value: np.ndarray | float, start: float, end: float) -> np.ndarray:
    """Rise smoothly from 0 at `start` to 1 at `end`, in either direction."""
    share = np.clip((value - start) * float(1 / (end - start)), 0, 1)
    eased = 3 - 2 * share
    eased *= share
    eased *= share
    return eased


def grown(mask: np.ndarray, radius_px: float) -> np.ndarray:
    """Dilate by a radius, or erode by a negative one."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(abs(radius_px)) + 1,) * 2)
    return cv2.dilate(mask, kernel) if radius_px > 0 else cv2.erode(mask, kernel)


def luminance(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
