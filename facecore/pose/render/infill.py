"""Continue a background behind a head, with pieces of the background beside it.

Each piece is found by matching a patch on the hole's edge, so it carries a line on across the hole (Criminisi et al.
2004, in one pass).
"""

from collections.abc import Iterator

import cv2
import numpy as np

from facecore.geometry.box import Box
from facecore.geometry.filters import grown, local_mean, luminance, resized, spread, times
from facecore.pose.render.canvas import FLOOR, MID_GREY, fine_weight, in_pieces

PIECE_PX, FADE_PX = 18, 1.6  # coarse; how far a piece reaches, and how softly it gives way to the next
PATCH_PX, SPACING_PX, SEARCH_PX = 11, 6, 20  # at half the coarse size
# Grey levels of mismatch.
FAR_COST, HOLE_COST, BUSY_COST, MOST_COST = 0.15, 150, 0.7, 56


def continued(rgb: np.ndarray, known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return a picture that carries on what is `known` into what is `wanted`. The masks are coarse."""
    levels = resized(rgb, known.shape)
    coarse = levels.astype(np.float32)
    pieces, offsets = _pasted(coarse, known, wanted)
    pieces += 0.8 * local_mean(times(coarse - pieces, known), known + FLOOR, 1.0)  # the light at the hole's edge
    pieces += times(coarse - pieces, known)

    fine = cv2.addWeighted(rgb, 1, resized(levels, rgb.shape), -1, MID_GREY)
    cv2.copyTo(np.full_like(fine, MID_GREY), (fine_weight(grown(known, -1), rgb.shape) < 230).view(np.uint8), fine)
    fine = in_pieces(fine, offsets * (len(rgb) / len(known)), Box.whole(rgb.shape))
    smooth = resized(cv2.convertScaleAbs(pieces.clip(0)), rgb.shape)
    return cv2.addWeighted(smooth, 1, fine, 1, -MID_GREY)


def _pasted(coarse: np.ndarray, known: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the blend of the pieces, and at each place the x and y to the source of the strongest."""
    margin = PIECE_PX + 2 * SEARCH_PX + 1
    source = _padded(cv2.merge([times(coarse, known), known]), margin)
    total, strongest = np.zeros_like(source), np.zeros(source.shape[:2], np.float32)
    offsets = np.zeros(source.shape[:2], np.complex64)
    steps = np.arange(-PIECE_PX, PIECE_PX + 1, dtype=np.float32)
    window = spread(np.exp(-np.hypot(steps, steps[:, None]) / FADE_PX), 4)

    def around(row: int, column: int) -> tuple[slice, ...]:
        return tuple(slice(margin + at - PIECE_PX, margin + at + PIECE_PX + 1) for at in (row, column))

    for row, column, down, across in _matches(coarse, known, wanted):
        here, piece = around(row, column), source[around(row + down, column + across)] * window
        total[here] += piece
        offsets[here][piece[..., 3] > strongest[here]] = complex(across, down)
        np.maximum(strongest[here], piece[..., 3], out=strongest[here])
    inside = np.s_[margin:-margin, margin:-margin]
    nearby = local_mean(coarse, grown(known, -1) + 1e-3 * known + 1e-9, 1.0)  # where no piece reaches
    blend = times(total[inside][..., :3] + 1e-5 * nearby, 1 / (total[inside][..., 3] + 1e-5))
    return blend, offsets[inside][..., None].view(np.float32)


def _matches(coarse: np.ndarray, known: np.ndarray, wanted: np.ndarray) -> Iterator[tuple[int, int, int, int]]:
    """Yield rows and columns along the hole's edge, each with the way down and across to a whole patch like it."""
    shape = max(1, known.shape[0] // 2), max(1, known.shape[1] // 2)
    small, valid = resized(coarse, shape), (resized(known, shape) > 0.9).astype(np.float32)
    half, reach = PATCH_PX // 2, PATCH_PX // 2 + SEARCH_PX
    rows, columns = np.nonzero((resized(wanted, shape) > 0.15) & (valid == 0) & (grown(valid, 1) > 0))
    _, firsts = np.unique(rows // SPACING_PX * shape[1] + columns // SPACING_PX, return_index=True)
    picture, valid = _padded(small, reach), _padded(valid, reach)
    # A piece with a thing of its own in it, such as a neighbour's eye, would be seen to repeat.
    busy = np.abs(cv2.Laplacian(luminance(picture), -1)) * grown(valid, -1)
    faults = cv2.boxFilter(HOLE_COST * (1 - valid) + BUSY_COST * busy, -1, (PATCH_PX, PATCH_PX))
    steps = np.arange(-SEARCH_PX, SEARCH_PX + 1, dtype=np.float32)
    far = FAR_COST * np.hypot(steps, 2 * steps[:, None])  # backgrounds go on sideways more than upwards
    patch = np.s_[SEARCH_PX:-SEARCH_PX, SEARCH_PX:-SEARCH_PX]
    for row, column in zip(rows[firsts].tolist(), columns[firsts].tolist(), strict=True):
        window = np.s_[row : row + 2 * reach + 1, column : column + 2 * reach + 1]
        mask = spread(valid[window][patch].copy())
        squares = cv2.matchTemplate(picture[window], picture[window][patch], cv2.TM_SQDIFF, mask=mask)
        cost = np.sqrt(np.abs(squares) / mask.sum()) + far + faults[window][half:-half, half:-half]
        least, _, (across, down), _ = cv2.minMaxLoc(cost)
        if least < MOST_COST:
            yield 2 * row, 2 * column, 2 * (down - SEARCH_PX), 2 * (across - SEARCH_PX)


def _padded(picture: np.ndarray, px: int) -> np.ndarray:
    return cv2.copyMakeBorder(picture, px, px, px, px, cv2.BORDER_CONSTANT)
