"""The offline default: gradients of the face in the mean shape, under a metric learnt from pairs of photos.

Unwrapping takes out pose and expression. The two halves of the face are described alike, one mirrored, so the half
that a turned face shows can be compared with either half of another photo.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.align import Placement
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import blur, log_levels, luminance
from facecore.geometry.mesh import Mesh
from facecore.recognition.embedding import unit
from facecore.recognition.interface import Sample

FACE_PX = 100
HALF_FACE = np.s_[27:123, 10:58]  # of the atlas: forehead to chin, and the cheek's edge to just past the nose
SCALES_PX = ((0.6, 6), (1.6, 8))  # the blur before gradients are taken, and the side of the cells that pool them
DIRECTIONS = np.linspace(0, 2 * np.pi, 8, endpoint=False, dtype=np.float32)
FLAT_GRADIENT = 0.01  # log levels; keeps the noise of flat skin from being blown up
HIDDEN_AT_YAW = 30.0  # degrees, by which the far half has faded out
DIMENSIONS = 512
SHRINKAGE = 0.1  # of the variation within a person, towards equal variance in every direction


def halves_of(sample: Sample, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of the face's two halves, and how well each is seen."""
    atlas = atlas_of(mesh, FACE_PX)
    levels = log_levels(atlas.unwrap(luminance(sample.rgb), atlas.with_rim(sample.landmarks)))
    halves = [np.ascontiguousarray(side[HALF_FACE]) for side in (levels, levels[:, ::-1])]
    features = [np.concatenate([_gradient_cells(half, *scale) for scale in SCALES_PX]) for half in halves]
    yaw = Placement.of(sample.landmarks, mesh.mean_shape).yaw
    return np.array(features), np.clip(1 + np.array([yaw, -yaw]) / HIDDEN_AT_YAW, 0, 1)


def _gradient_cells(levels: np.ndarray, blur_px: float, cell_px: int) -> np.ndarray:
    """Return each cell's gradient in each direction, relative to the cells around it."""
    smooth = blur(levels, blur_px)
    across, down = (cv2.Sobel(smooth, -1, *order, ksize=1)[..., None] for order in ((1, 0), (0, 1)))
    along = np.maximum(across * np.cos(DIRECTIONS) + down * np.sin(DIRECTIONS), 0)
    tuned = along * along * along / (across**2 + down**2 + 1e-12)  # the cubed cosine narrows each direction
    cells = blur(tuned, 0.4 * cell_px)[cell_px // 2 :: cell_px, cell_px // 2 :: cell_px]
    return np.sqrt(cells / (blur(cells.sum(2), 0.8)[..., None] + FLAT_GRADIENT)).ravel()


def within_covariance(features: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Return how the features of one person vary."""
    _, person, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), features.shape[1]), np.float32)
    np.add.at(sums, person, features)
    return np.cov((features - (sums / counts[:, None])[person]).T)


@dataclass(frozen=True, eq=False)
class Metric:
    mean: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(
        cls, features: np.ndarray, within: np.ndarray, ignored: np.ndarray | float = 0, dimensions: int = DIMENSIONS
    ) -> "Metric":
        """Keep the directions in which faces differ most, in units of how much one person's photos differ.

        `ignored` is the covariance of anything else that is not identity.
        """
        from scipy.linalg import eigh

        size = len(within)
        nuisance = within + SHRINKAGE * np.trace(within) / size * np.eye(size) + ignored
        directions = eigh(np.cov(features.T), nuisance, subset_by_index=(size - dimensions, size - 1))[1]
        return cls(features.mean(0), directions)

    def embed(self, sample: Sample, mesh: Mesh) -> np.ndarray:
        features, weights = halves_of(sample, mesh)
        return weights @ unit((features - self.mean) @ self.projection)
