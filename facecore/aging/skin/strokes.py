"""Turn sketched strokes into real creases (Tsai et al., section 4.3).

Each stretch of a stroke is a target patch for the search of Eq. 10. The best donor's crease is then bent until
its floor runs along the stroke. Lengths are pixels of the bank.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from facecore.aging.skin.detail import BANK_FACE_PX, GRADIENT_WEIGHT, SEARCH_FACE_PX, DetailBank
from facecore.geometry.filters import blur, ramp
from facecore.geometry.warp import look_up

LEAST_STROKE, MOST_PATHS, LEAST_PATH_PX = 0.15, 40, 8
STRETCH_PX, OVERLAP_PX = 56, 16  # one donor per stretch
HALF_WIDTH_PX = 11  # of the ribbon of skin that comes with a crease
MOST_BEND_PX = 6
ROAM_PX = 64  # how far from the stroke's own place on the face a crease may come from
FAINT = 0.03  # log brightness; added to a patch's contrast, so that a faint crease loses to a clear one
DEPTH = 0.23  # log brightness of a sketched crease's floor
TAPER_PX = 22
ALONG_BLUR_PX = 3  # takes out the spots and side branches that would read as a scar
SHRINK = BANK_FACE_PX // SEARCH_FACE_PX
ACROSS = np.arange(-HALF_WIDTH_PX, HALF_WIDTH_PX + 1, dtype=np.float32)


def sketched_creases(strokes: np.ndarray, bank: DetailBank, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the creases' log-ratio in the mean shape, and how fully they cover each pixel."""
    creases, cover = np.zeros((2, *strokes.shape), np.float32)
    donors = np.flatnonzero(allowed)
    for path in centre_lines(strokes > LEAST_STROKE):
        tangents = np.gradient(path, axis=0)
        tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
        normals = tangents[:, ::-1] * np.array([-1, 1], np.float32)
        ribbon, fade = _ribbon(path, normals, bank, donors)
        near = cv2.polylines(np.zeros(strokes.shape, np.uint8), [path.astype(np.int32)], False, 1, 2 * HALF_WIDTH_PX)
        rows, columns = np.nonzero(near)
        nearest = KDTree(path).query(np.c_[columns, rows])[1]
        offsets = np.c_[columns, rows] - path[nearest]
        across, along = (np.sum(offsets * axes[nearest], axis=1) for axes in (normals, tangents))
        places = np.c_[across + HALF_WIDTH_PX, nearest + along].astype(np.float32)
        pressure = float(np.quantile(look_up(strokes, path[None]), 0.8))
        laid, weight = (map_coordinates(plane, places.T[::-1], order=1) for plane in (ribbon * fade, fade))
        creases[rows, columns] += pressure * laid
        cover[rows, columns] += pressure * weight
    return creases / np.maximum(cover, 1), np.minimum(cover, 1)


def centre_lines(drawn: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the strokes' smoothed middles, longest first, as points a pixel apart."""
    points = np.argwhere(skeletonize(drawn))[:, ::-1]
    for _ in range(MOST_PATHS):
        if len(points) < LEAST_PATH_PX:
            return
        tree = KDTree(points)
        graph = tree.sparse_distance_matrix(tree, 1.5).tocsr()
        parts = connected_components(graph)[1]
        if np.bincount(parts).max() < LEAST_PATH_PX:
            return
        route = [int(np.argmax(parts == np.bincount(parts).argmax()))]
        for _ in range(2):  # the farthest point from the farthest point ends the longest path
            distances, before = dijkstra(graph, indices=route[0], return_predecessors=True)
            route = [int(np.argmax(np.where(np.isfinite(distances), distances, -1)))]
        while before[route[-1]] >= 0:
            route.append(before[route[-1]])
        path = gaussian_filter1d(points[route].astype(float), 4, axis=0, mode="nearest")
        lengths = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
        if lengths[-1] > 3:
            yield np.transpose([np.interp(np.arange(lengths[-1]), lengths, axis) for axis in path.T]).astype(
                np.float32, order="C"
            )
        points = np.delete(points, route, axis=0)


def _ribbon(
    path: np.ndarray, normals: np.ndarray, bank: DetailBank, donors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a straightened strip of donors' skin with a crease down its middle, and its soft outline."""
    total, mass = np.zeros((len(path), len(ACROSS))), np.zeros((len(path), 1))
    for indices in np.array_split(np.arange(len(path)), max(1, round(len(path) / STRETCH_PX))):
        stretch = slice(max(indices[0] - OVERLAP_PX // 2, 0), indices[-1] + OVERLAP_PX // 2 + 1)
        donor, shift = _best_match(path[stretch], bank.small_layers[donors])
        layer, centres, sideways = bank.layer(donors[donor]), path[stretch] + shift, normals[stretch]
        bend = np.zeros(len(centres))
        for reach in (MOST_BEND_PX, MOST_BEND_PX / 2):
            floor = blur(_strip(layer, centres, sideways, bend), 1.5) + 0.1 * (ACROSS / reach) ** 2 * (
                np.abs(ACROSS) > 1
            )
            bend += gaussian_filter1d(ACROSS[floor.argmin(1)], 4, mode="nearest")
        strip = _strip(layer, centres, sideways, bend)
        strip = gaussian_filter1d(strip - strip.mean(), ALONG_BLUR_PX, axis=0)
        depth = gaussian_filter1d(-strip[:, HALF_WIDTH_PX - 1 : HALF_WIDTH_PX + 2].min(1), 8).clip(DEPTH / 4)
        steps = np.arange(len(strip))
        weight = ramp(np.minimum(steps, steps[::-1]), 0, OVERLAP_PX)[:, None] + 1e-3
        total[stretch] += np.minimum(strip * DEPTH / np.sqrt(depth * depth.mean())[:, None], DEPTH / 4) * weight
        mass[stretch] += weight
    steps = np.arange(len(path))
    ends = ramp(np.minimum(steps, steps[::-1]), -2, min(TAPER_PX, len(path) / 2.5))
    return total / mass, ends[:, None] * ramp(np.abs(ACROSS), HALF_WIDTH_PX, HALF_WIDTH_PX / 3)


def _strip(layer: np.ndarray, centres: np.ndarray, normals: np.ndarray, bend: np.ndarray) -> np.ndarray:
    return look_up(
        layer, (centres[:, None] + normals[:, None] * (ACROSS + bend[:, None])[..., None]).astype(np.float32)
    )


def _best_match(stretch: np.ndarray, small_layers: np.ndarray) -> tuple[int, np.ndarray]:
    """Return the donor and the shift at which the skin is most like a valley along this stretch."""
    margin = HALF_WIDTH_PX // SHRINK + 1
    points = (stretch - (SHRINK - 1) / 2) / SHRINK
    corner = np.floor(points.min(0)).astype(int) - margin
    width, height = np.ceil(points.max(0)).astype(int) + margin + 1 - corner
    line = np.zeros((height, width), np.uint8)
    cv2.polylines(line, [np.rint((points - corner) * 16).astype(np.int32)], False, 255, 1, cv2.LINE_AA, shift=4)
    valley = blur(line.astype(np.float32), 2.0) - blur(line.astype(np.float32), 0.5)
    roam = ROAM_PX // SHRINK
    left, top = corner + 2 * margin
    windows = np.pad(small_layers, ((0, 0), *[(roam + 2 * margin,) * 2] * 2))[
        :, top : top + height + 2 * roam, left : left + width + 2 * roam
    ]
    sheet = np.vstack(list(windows))
    # Eq. 10's gradient term, moved onto the template: <grad a, grad b> = -<a, laplacian b>.
    template = valley - GRADIENT_WEIGHT * cv2.Laplacian(valley, cv2.CV_32F, borderType=cv2.BORDER_CONSTANT)
    band = blur(line.astype(np.float32), 1.5)
    contrast = np.sqrt(np.abs(cv2.matchTemplate(sheet * sheet, band / band.sum(), cv2.TM_CCORR)))
    scores = np.pad(cv2.matchTemplate(sheet, template, cv2.TM_CCORR) / (contrast + FAINT), ((0, height - 1), (0, 0)))
    scores = scores.reshape(len(windows), -1, 2 * roam + 1)[:, : 2 * roam + 1]
    donor, row, column = np.unravel_index(scores.argmax(), scores.shape)
    return int(donor), np.array([column - roam, row - roam]) * SHRINK
