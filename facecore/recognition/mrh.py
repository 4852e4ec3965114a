"""Multi-Region Histograms of visual words (Sanderson and Lovell 2009, as Asthana et al. use them)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facecore.geometry import regions
from facecore.geometry.align import Placement, Window
from facecore.geometry.filters import blur, grown, log_levels, luminance
from facecore.geometry.mesh import Mesh
from facecore.recognition.interface import Sample, Template

WINDOW = Window(0.85, 64)
GRID, WORDS, BLOCK_PX = 3, 1024, 8
FEATURE_POINTS = np.concatenate([*regions.BROWS, *regions.EYES, regions.NOSE, regions.LIPS])
FEATURE_MARGIN_PX = 2
SHADING_PX = 1.5  # anything smoother is taken for lighting, which a synthetic view cannot get right
FLAT_CONTRAST = 0.015  # in log levels; keeps the noise of a flat block from being blown up
SOFTNESS = 2.0  # spreads a block over more words than the mixture would, so that near words count as alike
COUNTS_PER_FACE = 65_536  # a histogram's total; in bytes, a word saturates at 3.5% of an average region
EM_STEPS, FIRST_VARIANCE, PRIOR_BLOCKS = 6, 0.2, 3  # a word's variance is drawn to this share of the whole set's
CHUNK_BLOCKS = 256  # their chances fit the processor's cache

_COSINES = cv2.dct(np.eye(BLOCK_PX, dtype=np.float32), flags=cv2.DCT_ROWS)[:, :4]
_LOW_FREQUENCIES = np.kron(_COSINES, _COSINES)[:, 1:]  # the 15 lowest of a block's 2-D DCT, without its mean


def blocks_of(sample: Sample, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of every block from the brows to the lips, and the region that each lies in."""
    frame = Placement.of(sample.landmarks, mesh.mean_shape).frame
    levels = log_levels(WINDOW.crop(luminance(sample.rgb), frame, cv2.BORDER_REPLICATE))
    points = (frame @ WINDOW.frame).inward(sample.landmarks[FEATURE_POINTS, :2]).astype(np.float32)
    hull = [int(corner) for corner in cv2.convexHull(points, returnPoints=False).ravel()]
    inside = grown(regions.region_mask(points, [hull], levels.shape), FEATURE_MARGIN_PX) > 0.5
    half = BLOCK_PX // 2
    rows, columns = np.nonzero(inside[half : 1 - half, half : 1 - half])
    blocks = sliding_window_view(levels - blur(levels, SHADING_PX), (BLOCK_PX, BLOCK_PX))[rows, columns]
    blocks = blocks.reshape(len(rows), -1)
    row, column = ((along - along.min()) * GRID // (np.ptp(along) + 1) for along in (rows, columns))
    return blocks @ _LOW_FREQUENCIES / (blocks.std(1, keepdims=True) + FLAT_CONTRAST), row * GRID + column


def _moments(blocks: np.ndarray) -> np.ndarray:
    return np.c_[blocks**2, blocks, np.ones(len(blocks), np.float32)]


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The visual words: a mixture of Gaussians with diagonal covariance."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def fit(cls, blocks: np.ndarray, words: int = WORDS) -> "Dictionary":
        """EM by chunks: scikit-learn's mixture holds every block's chance of every word, which is gigabytes."""
        prior = FIRST_VARIANCE * blocks.var(0)
        first = np.random.default_rng(0).choice(blocks, words, replace=False)
        dictionary = cls(np.ones(words), first, np.tile(prior, (words, 1)))
        for _ in range(EM_STEPS):
            squares, sums, counts = np.split(
                dictionary.totals(blocks, _moments(blocks)).T, [len(prior), 2 * len(prior)], axis=1
            )
            counts = counts + 1e-3
            variances = (squares - sums**2 / counts + PRIOR_BLOCKS * prior) / (counts + PRIOR_BLOCKS)
            dictionary = cls(counts[:, 0] / counts.sum(), sums / counts, variances)
        return dictionary

    @cached_property
    def _log_density(self) -> np.ndarray:
        """Takes a block's moments to the log of each word's weighted density."""
        constant = np.log(self.weights) - np.sum(self.means**2 / self.variances + np.log(self.variances), axis=1) / 2
        return np.vstack([-0.5 / self.variances.T, (self.means / self.variances).T, constant]).astype(np.float32)

    def totals(self, blocks: np.ndarray, values: np.ndarray, softness: float = 1.0) -> np.ndarray:
        """Share out each block's row of values among the words by their chances; return columns x words."""
        moments, total = _moments(blocks) / softness, np.zeros((values.shape[1], len(self.weights)), np.float32)
        for start in range(0, len(blocks), CHUNK_BLOCKS):
            chunk = slice(start, start + CHUNK_BLOCKS)
            logs = moments[chunk] @ self._log_density
            logs -= logs.max(1, keepdims=True)
            chances = cv2.exp(np.maximum(logs, -30, out=logs))  # smaller ones are denormal, and slow
            total += (values[chunk] / chances.sum(1, keepdims=True)).T @ chances
        return total

    def histograms(self, sample: Sample, mesh: Mesh) -> np.ndarray:
        """Return the regions' histograms end to end, a byte to a word."""
        blocks, region = blocks_of(sample, mesh)
        shares = self.totals(blocks, np.eye(GRID**2, dtype=np.float32)[region], SOFTNESS) / len(blocks)
        return np.rint(shares.ravel() * COUNTS_PER_FACE).clip(max=255).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class HistogramCohort:
    histograms: np.ndarray


def _distances(code: np.ndarray, others: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    return np.array([cv2.norm(code, other, cv2.NORM_L1) for other in others]) / COUNTS_PER_FACE


@dataclass(frozen=True)
class Histograms:
    dictionary: Dictionary
    cohort: HistogramCohort
    mesh: Mesh

    @property
    def code_type(self) -> np.dtype:
        return np.dtype(("u1", self.cohort.histograms.shape[1]))

    def template(self, sample: Sample) -> Template:
        code = self.dictionary.histograms(sample, self.mesh)
        return Template(code, float(_distances(code, self.cohort.histograms).mean()))

    def scores(self, probe: Template, enrolled: Sequence[Template]) -> np.ndarray:
        """Return how far the L1 distance falls below the two faces' mean distance to the cohort, in tenths of it."""
        codes, means, _ = zip(*enrolled, strict=True)
        return 10 * (1 - 2 * _distances(probe.code, codes) / (probe.cohort_mean + np.array(means)))
