"""Stitch creases from a bank of old skin, and turn them into a ratio (Tsai et al., sections 4.1 and 4.2).

Pictures here are log brightness in the mean shape, so the paper's ratios are differences.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from facecore.geometry.filters import blur

BANK_FACE_PX, SEARCH_FACE_PX = 320, 80
ROWS, COLUMNS = 9, 5  # patches, each a fifth of a face high
PATCH_PX, SEARCH_PATCH_PX = BANK_FACE_PX // COLUMNS, SEARCH_FACE_PX // COLUMNS
REGIONS = {"forehead": slice(0, 2), "eyes": slice(2, 4), "mouth": slice(4, 7), "neck": slice(7, 9)}  # their rows
LEVELS_PER_LOG = 250  # how a layer is stored in a byte, round 128
CREPE_LEVELS = 12  # per deviation
BASE_BLUR = 0.035  # face heights; what is smoother than this is light, not skin
GRADIENT_WEIGHT = 1.0  # lambda of Eq. 10
SEAM_PX = 2  # either side of a border, at the search's size
MOST_SEAM_COST = 1.3  # unrelated patches cost 2
SEAM_WEIGHT = 0.05
COHERENCE = 0.9  # how far a patch goes by its whole region, since a fold runs through several
SMILE_COSTS = np.array([0, 0, 0.08, 0.08, 0.25, 0.25, 0.25, 0, 0])  # per unit of difference, by row
MAN_FOR_WOMAN_COSTS = np.array([0.1, 0.1, 0.1, 0.1, 9, 9, 9, 9, 9])
DEPTH_RANGE = 0.75, 1.25  # the renderer and the camera's shoulder soften creases in bright light too
VARIATION_NOISE = 0.15  # of the cost; enough to reorder the plausible patches, not to admit the poor ones


@dataclass(frozen=True)
class DetailBank:
    """Grey, locally normalised skin, with eyes, lips and hair cut out: one JPEG layer per donor."""

    layers: np.ndarray
    layers_ends: np.ndarray
    usable: np.ndarray  # donors x rows x columns: the patches that passed screening
    female: np.ndarray  # per donor
    smiles: np.ndarray  # per donor
    depth_weights: np.ndarray  # of the light's measures, for the log of a crease's depth; the last is a constant
    crepe: np.ndarray  # int8: the fine lines between the creases

    def layer(self, donor: int) -> np.ndarray:
        return _as_log(self.stored_layer(donor))

    @cached_property
    def stored_layer(self) -> Callable[[int], np.ndarray]:
        """From a donor to its bytes, decoded once."""
        return cache(lambda donor: self._decoded(donor, cv2.IMREAD_GRAYSCALE))

    def _decoded(self, donor: int, flags: int) -> np.ndarray:
        start = self.layers_ends[donor - 1] if donor else 0
        return np.asarray(cv2.imdecode(self.layers[start : self.layers_ends[donor]], flags))

    def suited_to(self, sex: str) -> np.ndarray:
        return self.female | (sex == "male")  # a man's skin may carry stubble

    def misfit(self, sex: str, smile: float) -> np.ndarray:
        """Return a cost for each donor and row, by their sex and expression."""
        stubble = np.outer(~self.suited_to(sex), MAN_FOR_WOMAN_COSTS)
        return stubble + np.outer(np.abs(self.smiles - smile), SMILE_COSTS)

    def depth_in(self, light_measures: np.ndarray) -> np.ndarray:
        """Return how dark a crease looks at each place in this light, beside one in a usual light."""
        depth = np.exp(np.tensordot(self.depth_weights[:-1], light_measures, 1) + self.depth_weights[-1])
        return depth.clip(*DEPTH_RANGE)

    @cached_property
    def small_layers(self) -> np.ndarray:
        donors = range(len(self.usable))
        return _as_log(np.array([self._decoded(donor, cv2.IMREAD_REDUCED_GRAYSCALE_4) for donor in donors]))

    @cached_property
    def descriptors(self) -> np.ndarray:
        return np.array([patch_descriptors(layer) for layer in self.small_layers])  # each fits in the cache


def _as_log(stored: np.ndarray) -> np.ndarray:
    return (stored.astype(np.float32) - 128) / LEVELS_PER_LOG


def patches(pictures: np.ndarray) -> np.ndarray:
    """Return ... x rows x columns x pixels."""
    side = pictures.shape[-1] // COLUMNS
    split = pictures.reshape(*pictures.shape[:-2], ROWS, side, COLUMNS, side).swapaxes(-3, -2)
    return split.reshape(*split.shape[:-2], -1)


def patch_descriptors(pictures: np.ndarray) -> np.ndarray:
    """Return vectors whose squared distance is Eq. 10, at equal gain: otherwise the smoothest donor always wins."""
    slopes = [GRADIENT_WEIGHT**0.5 * slope for slope in np.gradient(pictures, axis=(-2, -1))]
    vectors = np.concatenate([patches(plane) for plane in (pictures, *slopes)], axis=-1)
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-6)


def choose_donors(target: np.ndarray, bank: DetailBank, unsuited: np.ndarray, variation: int) -> np.ndarray:
    """Return each patch's donor, or -1 where none is usable. Mirrored patches share one.

    `unsuited` is a further cost, for each donor and row.
    """
    costs = 2 - 2 * np.vecdot(bank.descriptors, patch_descriptors(target))
    for rows in REGIONS.values():
        costs[:, rows] += COHERENCE * (costs[:, rows].mean((1, 2), keepdims=True) - costs[:, rows])
    if variation:
        random = np.random.default_rng(variation)
        costs += VARIATION_NOISE * random.normal(size=(len(costs), 1, 1))
    costs = np.where(bank.usable, costs + unsuited[..., None], np.inf)
    costs = (costs + costs[..., ::-1]) / 2
    chosen = np.full((ROWS, COLUMNS), -1)
    for row in range(ROWS):
        for column in range(COLUMNS // 2, COLUMNS):
            seams = _seam_costs(bank.small_layers, chosen, row, column)
            cost = costs[:, row, column] + SEAM_WEIGHT * seams
            smooth = np.where(seams <= MOST_SEAM_COST, cost, np.inf)
            if np.isfinite(cost).any():
                chosen[row, [column, -1 - column]] = np.argmin(smooth if np.isfinite(smooth).any() else cost)
    return chosen


def _seam_costs(layers: np.ndarray, chosen: np.ndarray, row: int, column: int) -> np.ndarray:
    """Return how badly each donor disagrees with the patches above and inside this one, where they meet."""
    top, left = row * SEARCH_PATCH_PX, column * SEARCH_PATCH_PX
    seams = [
        (chosen[row - 1, column], layers[:, top - SEAM_PX : top + SEAM_PX, left : left + SEARCH_PATCH_PX]),
        (chosen[row, column - 1], layers[:, top : top + SEARCH_PATCH_PX, left - SEAM_PX : left + SEAM_PX]),
    ]
    costs = []
    for donor, border in seams:
        if donor >= 0:
            strips = border.reshape(len(layers), -1)
            energy = np.vecdot(strips, strips)
            both = energy + energy[donor]
            costs.append((both - 2 * np.vecdot(strips, strips[donor])) / (both / 2 + 1e-3 * strips.shape[1]))
    return sum(costs, np.zeros(len(layers))) / max(len(costs), 1)


def stitch(chosen: np.ndarray, bank: DetailBank) -> tuple[np.ndarray, np.ndarray]:
    """Return the patches laid side by side, and the same after Poisson blending (Fig. 9b and 9c)."""
    own = np.full((ROWS * PATCH_PX, COLUMNS * PATCH_PX), 128, np.uint8)
    right, below = own[:, 1:].copy(), own[1:].copy()  # each pixel's neighbours in its own donor
    for row, column in np.argwhere(chosen >= 0).tolist():
        layer = bank.stored_layer(chosen[row, column])
        cell = np.s_[row * PATCH_PX : (row + 1) * PATCH_PX, column * PATCH_PX : (column + 1) * PATCH_PX]
        own[cell], right[cell], below[cell] = layer[cell], layer[:, 1:][cell], layer[1:][cell]
    pasted = _as_log(own)
    return pasted, solve_poisson(_as_log(right) - pasted[:, :-1], _as_log(below) - pasted[:-1])


def solve_poisson(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return the zero-mean picture whose forward differences are closest to these, by one cosine transform."""
    divergence = np.diff(np.pad(across, ((0, 0), (1, 1)))) + np.diff(np.pad(down, ((1, 1), (0, 0))), axis=0)
    along_y, along_x = ((2 * np.cos(np.pi * np.arange(n) / n) - 2).astype(across.dtype) for n in divergence.shape)
    eigenvalues = along_y[:, None] + along_x
    eigenvalues[0, 0] = np.inf
    return cv2.idct(cv2.dct(divergence) / eigenvalues)


def detail_ratio(levels: np.ndarray, face_px: float) -> np.ndarray:
    """Return the log of a picture over its smoothed self (Eq. 12)."""
    return levels - blur(levels, BASE_BLUR * face_px)
