"""A face as 200 numbers: 20 of shape and 180 of grey texture (Tsai et al., section 3.1)."""

from dataclasses import dataclass

import numpy as np

from facecore.bundle import Bundle
from facecore.geometry import regions
from facecore.geometry.align import Placement
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import log_levels, luminance, resized
from facecore.geometry.mesh import Mesh

SHAPE_MODES, TEXTURE_MODES = 20, 180
APPEARANCE_FACE_PX = 80  # about the paper's 5,000 pixels


def frontal_shape(landmarks: np.ndarray, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the points turned to the front, in face heights, and the pose and expression that they showed."""
    placement = Placement.of(landmarks, mesh.mean_shape)
    shape = placement.frame.inward(landmarks) @ placement.rotation
    shape += mesh.mean_shape.mean(0) - shape.mean(0)
    yaw, pitch = placement.yaw / 30, placement.pitch / 30
    opening = np.linalg.norm(shape[14] - shape[13]) * 10
    smile = (shape[[13, 14], 1].mean() - shape[regions.MOUTH_CORNERS, 1].mean()) * 30
    return shape, np.array([smile, opening, opening * smile, yaw, yaw**2, pitch])


def texture_vector(rgb: np.ndarray, mesh: Mesh) -> np.ndarray:
    """Return a texture's log brightness less the face's own mean, so that exposure and skin tone drop out."""
    atlas = atlas_of(mesh, APPEARANCE_FACE_PX)
    levels = resized(log_levels(luminance(rgb)), atlas.size_wh[::-1])
    return ((levels - np.average(levels, weights=atlas.face_weight)) * atlas.face_weight).ravel()


@dataclass(frozen=True)
class Subspace:
    """Principal components of what is left once pose and expression are regressed out."""

    mean: np.ndarray
    modes: np.ndarray  # orthonormal rows
    manner_effects: np.ndarray  # change per unit of each pose and expression measure; the name is in the bundle
    unit: np.ndarray  # the data's overall deviation, which puts shape and texture on one footing

    def encode(self, vectors: np.ndarray, pose_expressions: np.ndarray) -> np.ndarray:
        return self.weights(vectors - self.mean - pose_expressions @ self.manner_effects)

    def weights(self, changes: np.ndarray) -> np.ndarray:
        """Row by row, here and in `change`: a matrix product would leave a BLAS thread spinning on the second core."""
        return np.vecdot(self.modes, changes.astype(np.float32)[..., None, :]) / self.unit

    def change(self, codes: np.ndarray) -> np.ndarray:
        return np.einsum("...m,md->...d", codes * self.unit, self.modes)

    @classmethod
    def fit(cls, vectors: np.ndarray, pose_expressions: np.ndarray, kept: np.ndarray, mode_count: int) -> "Subspace":
        """`kept` columns, with a constant among them, join the regression so that age is not taken for a smile."""
        from sklearn.decomposition import PCA

        design = np.hstack([pose_expressions, kept]).astype(np.float32)
        effects = np.linalg.pinv(design)[: pose_expressions.shape[1]] @ vectors
        pca = PCA(mode_count, svd_solver="randomized", random_state=0).fit(
            vectors - design[:, : len(effects)] @ effects
        )
        return cls(pca.mean_, pca.components_, effects, np.sqrt(pca.explained_variance_.sum()))


@dataclass(frozen=True)
class AppearanceModel:
    shape: Subspace  # of the frontal 3-D points
    texture: Subspace  # of log brightness in the mean shape, less its own mean

    @classmethod
    def load(cls, bundle: Bundle) -> "AppearanceModel":
        return cls(bundle.model("appearance.shape", Subspace), bundle.model("appearance.texture", Subspace))

    def encode(self, shapes: np.ndarray, textures: np.ndarray, pose_expressions: np.ndarray) -> np.ndarray:
        """Each argument is one flat vector, or rows of them."""
        return np.concatenate(
            [self.shape.encode(shapes, pose_expressions), self.texture.encode(textures, pose_expressions)], axis=-1
        )

    def change(self, code: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the displacement of each point and the flat log-ratio of texture that a change of code means."""
        count = len(self.shape.modes)
        return self.shape.change(code[:count]).reshape(-1, 3), self.texture.change(code[count:])
