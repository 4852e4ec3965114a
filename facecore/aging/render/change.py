"""Apply a change, worked out on a head's reduced view, to the photo's own pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import luminance, resized, spread
from facecore.geometry.warp import look_up

BLANK_LEVEL = 128
CONTRAST_UNIT = 64  # contrast is held in integers, so that a 48-megapixel photo needs no floats
CONTRAST_RANGE = -1, 3  # below 0, dark strands on a paler ground come out paler than it


@dataclass
class Canvas:
    """The view as it is repainted, and the factor for detail that is too fine for the view to hold."""

    rgb: np.ndarray
    contrast: np.ndarray

    @classmethod
    def of(cls, head: Head) -> "Canvas":
        return cls(head.rgb.copy(), np.ones(head.rgb.shape[:2], np.float32))


@dataclass(frozen=True)
class Excerpt:
    """A box of the photo at the size that it will be shown, so that no more pixels are aged than will be seen."""

    box: Box
    pixels: np.ndarray
    head_pixels: np.ndarray  # the head's whole box, as finely as the excerpt can show it

    @classmethod
    def of(cls, photo: np.ndarray, head: Head, box: Box, longer_px: int | None = None) -> "Excerpt":
        zoom = longer_px / box.longer_side if longer_px else 1
        pixels = resized(part_of(photo, box), box.zoomed_hw(zoom), growing=cv2.INTER_CUBIC)
        return cls(box, pixels, resized(photo[head.box.slices], head.box.zoomed_hw(min(zoom, 1))))

    @property
    def frame(self) -> Frame:
        """From the excerpt's pixels to the photo's."""
        step = self.box.longer_side / max(self.pixels.shape[:2])
        return Frame.coarser(step, self.box.corner)


def part_of(photo: np.ndarray, box: Box) -> np.ndarray:
    """Return a box of the photo. Where it goes on below the photo, it is blank."""
    part, missing = photo[box.slices], box.bottom - max(len(photo), box.top)
    if missing <= 0:
        return part
    return np.pad(part, [(0, missing), *[(0, 0)] * (part.ndim - 1)], constant_values=BLANK_LEVEL)


def render(excerpt: Excerpt, head: Head, canvas: Canvas, flow: np.ndarray) -> np.ndarray:
    """Repaint, then warp, then paste back."""
    return warped(excerpt, head, _repainted(excerpt.head_pixels, head, canvas), flow)


def rendered_view(head: Head, canvas: Canvas, flow: np.ndarray) -> np.ndarray:
    """Return the head's reduced view, aged."""
    return render(Excerpt(head.box, head.levels, head.levels), head, canvas, flow)


def warped(excerpt: Excerpt, head: Head, painted: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Return the excerpt with `painted`, which covers the head's box, warped into it."""
    result = excerpt.pixels.copy()
    (top, ys), (left, xs) = (
        _places_along(excerpt.box.slices[axis], result.shape[axis], head.box.slices[axis], painted.shape[axis])
        for axis in (0, 1)
    )
    step = head.box.longer_side / max(painted.shape[:2])
    places = resized(flow * (head.view.scale / step), (len(ys), len(xs)))
    (rows, onto_rows), (columns, onto_columns) = (
        _inside(top, len(ys), len(result)),
        _inside(left, len(xs), result.shape[1]),
    )
    places = places[rows, columns]
    if places.size:
        places[..., 0] += xs[columns]
        places[..., 1] += ys[rows, None]
        look_up(painted, places, cv2.INTER_CUBIC, cv2.BORDER_REFLECT, result[onto_rows, onto_columns])
    return result


def _repainted(region: np.ndarray, head: Head, canvas: Canvas) -> np.ndarray:
    change = cv2.subtract(_in_own_colours(head, canvas.rgb), head.levels, dtype=cv2.CV_16S)
    change = resized(change, region.shape)
    if len(region) > len(head.levels):
        detail = cv2.merge([_added_detail(region, head, canvas)] * 3)
        if head.toning is not None:
            detail = cv2.transform(detail, np.diag(head.toning[0, BLANK_LEVEL] / BLANK_LEVEL))
        cv2.add(change, detail, change)
    return cv2.add(region, change, dtype=cv2.CV_8U)


def _added_detail(region: np.ndarray, head: Head, canvas: Canvas) -> np.ndarray:
    """Return what the contrast adds to the brightness. Applied to colour too, it would raise a camera's noise."""
    detail = cv2.subtract(luminance(region), resized(luminance(head.levels), region.shape), dtype=cv2.CV_16S)
    gain = resized((CONTRAST_UNIT * (canvas.contrast.clip(*CONTRAST_RANGE) - 1)).astype(np.int16), region.shape)
    return cv2.multiply(detail, gain, scale=1 / CONTRAST_UNIT)


def _places_along(shown: slice, shown_px: int, head: slice, head_px: int) -> tuple[int, np.ndarray]:
    """Along one axis: the excerpt's first pixel over the head's box, and where it and the next lie in that box."""
    step = (shown.stop - shown.start) / shown_px
    first, end = (round((edge - shown.start) / step) for edge in (head.start, head.stop))
    in_photo = shown.start + (np.arange(first, max(end, first + 1)) + 0.5) * step
    return first, ((in_photo - head.start) * (head_px / (head.stop - head.start)) - 0.5).astype(np.float32)


def _inside(start: int, length: int, limit: int) -> tuple[slice, slice]:
    """Return the part of a run that lies between 0 and a limit: counted from its own start, and from 0."""
    low, high = np.clip([start, start + length], 0, limit).tolist()
    return slice(low - start, high - start), slice(low, high)


def _in_own_colours(head: Head, rgb: np.ndarray) -> np.ndarray:
    """Keep a grey or sepia photo so: only its brightness changes, and its colour follows as it does elsewhere."""
    if head.toning is None:
        return rgb
    return head.rgb + (toned(head, rgb) - toned(head, head.rgb))


def toned(head: Head, rgb: np.ndarray) -> np.ndarray:
    """Return a picture in the colours of the head's grey or sepia photo."""
    return cv2.LUT(spread(np.clip(np.rint(luminance(rgb)), 0, 255).astype(np.uint8)), head.toning)  # type: ignore[arg-type]
