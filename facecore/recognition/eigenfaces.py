"""The paper's baseline: a face's grey levels on their first principal components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facecore.geometry.align import Placement, Window
from facecore.geometry.filters import luminance
from facecore.geometry.mesh import Mesh
from facecore.recognition.interface import Sample

DIMENSIONS = 128
WINDOW = Window(0.8, 40)


def _pixels(sample: Sample, mesh: Mesh) -> np.ndarray:
    frame = Placement.of(sample.landmarks, mesh.mean_shape).frame
    grey = WINDOW.crop(luminance(sample.rgb), frame).ravel().astype(np.float32)
    return (grey - grey.mean()) / (grey.std() + 1)


@dataclass(frozen=True, eq=False)
class Eigenfaces:
    mean: np.ndarray
    components: np.ndarray  # whitened, since the first few hold little but lighting

    @classmethod
    def fit(cls, samples: Sequence[Sample], mesh: Mesh, dimensions: int = DIMENSIONS) -> "Eigenfaces":
        from sklearn.decomposition import PCA

        pca = PCA(dimensions, random_state=0).fit([_pixels(sample, mesh) for sample in samples])
        return cls(pca.mean_, pca.components_ / np.sqrt(pca.explained_variance_)[:, None])

    def embed(self, sample: Sample, mesh: Mesh) -> np.ndarray:
        return self.components @ (_pixels(sample, mesh) - self.mean)
