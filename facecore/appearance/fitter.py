"""Fit the appearance model to a photo by the Simultaneous Inverse Compositional algorithm (Baker et al. 2003)."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel, Subspace
from facecore.bundle import Bundle
from facecore.geometry.align import Frame, Window, rotation_matrix
from facecore.geometry.atlas import Atlas, atlas_of
from facecore.geometry.filters import blur, log_levels, luminance
from facecore.geometry.mesh import Mesh
from facecore.geometry.regions import OVAL

# Coarse to fine: blur in atlas pixels, texture modes in use, most iterations.
SCHEDULE = ((3.0, 6, 12), (1.6, 20, 10), (0.8, 50, 10))
SEARCH_WINDOW = Window(2.0, 2 * APPEARANCE_FACE_PX)
LEAST_FACE_WEIGHT = 0.6  # the model's textures fade out at the mesh's outline
STIFFNESS = 12.0  # weight of the priors; neighbouring pixels are not independent evidence
POSE_EXPRESSION_SPREAD = 0.5  # of a smile, an open mouth and a turn, in the model's own units
TURN_STEP = 12.0  # degrees of yaw or pitch that count as one deviation
OUTLIER_AT = 2.0  # deviations of the residual at which a pixel (a fringe, a beard) counts half
SETTLED = 2e-4  # face heights moved in one iteration
SIMILARITY_COUNT = 4


@dataclass(frozen=True)
class Level:
    """The texture model at one blur. Rows are the mean, then its modes; columns are the pixels in use."""

    blur_px: float
    pixels: np.ndarray  # flat indices into the atlas
    textures: np.ndarray
    gradients: np.ndarray  # rows x (along x, along y) x pixels, per face height
    motion: np.ndarray  # the warp's Jacobian: parameters x (x, y) x pixels


@dataclass(frozen=True)
class Fitter:
    atlas: Atlas
    mean_shape: np.ndarray
    shape_modes: np.ndarray  # modes x points x 3, each one deviation long
    levels: tuple[Level, ...]

    def fit(self, photo: np.ndarray, start: Frame) -> np.ndarray:
        """Return the landmarks, starting from the mean face in a detector's box: face heights to photo pixels."""
        picture = log_levels(luminance(SEARCH_WINDOW.crop(photo, start, cv2.BORDER_REPLICATE)))
        frame, shape = Frame(0, 1), np.zeros(len(self.shape_modes))
        for level, (_, _, iterations) in zip(self.levels, SCHEDULE, strict=True):
            texture = None
            for _ in range(iterations):
                points = SEARCH_WINDOW.frame.inward(frame.outward(self._points(shape)))
                warped = _inside(
                    self.atlas.raster.warp(picture, self.atlas.with_rim(points)), self.atlas, level.blur_px
                )
                seen = warped.ravel()[level.pixels]
                if texture is None:
                    texture = np.zeros(len(level.textures) - 1, np.float32)
                    texture[0] = np.mean(seen - level.textures[0])
                error = seen - np.r_[1, texture] @ level.textures
                warp_step, texture_step = _step(level, error, shape, texture)
                # The increment belongs to the template, so its inverse is composed with the warp, to first order.
                shift_x, shift_y, zoom, roll = warp_step[:SIMILARITY_COUNT]
                frame = frame @ Frame(complex(shift_x, shift_y), complex(1 + zoom, roll)).inverse()
                shape, texture = shape - warp_step[SIMILARITY_COUNT:], texture + texture_step
                if np.abs(warp_step @ level.motion[:, 1]).mean() + abs(shift_x) < SETTLED:
                    break
        return (start @ frame).outward(self._points(shape))

    def _points(self, shape: np.ndarray) -> np.ndarray:
        return self.mean_shape + np.tensordot(shape, self.shape_modes, 1)


def _step(level: Level, error: np.ndarray, shape: np.ndarray, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve for warp and texture together; the steepest-descent images depend on the current texture."""
    gradient = np.tensordot(np.r_[1, texture].astype(np.float32), level.gradients, 1)
    descent = np.vstack([np.einsum("pcn,cn->pn", level.motion, gradient), level.textures[1:]])
    variance = (1.5 * np.median(np.abs(error))) ** 2 + 1e-6
    weighted = descent / (1 + error**2 / (OUTLIER_AT**2 * variance)).astype(np.float32)
    free = np.zeros(SIMILARITY_COUNT)
    prior = STIFFNESS * variance * np.r_[free, np.ones(len(shape)), 0, np.ones(len(texture) - 1)] + 1e-6
    step = np.linalg.solve(
        weighted @ descent.T + np.diag(prior), weighted @ error + prior * np.r_[free, shape, -texture]
    )
    return step[: len(level.motion)], step[len(level.motion) :]


def _inside(picture: np.ndarray, atlas: Atlas, blur_px: float) -> np.ndarray:
    """Blur within the face, so that no background leaks in."""
    return blur(picture * atlas.face_weight, blur_px) / (blur(atlas.face_weight, blur_px) + 1e-4)


def _deviations(space: Subspace) -> np.ndarray:
    """Return the modes, each one deviation long. The model keeps only their total variance, which falls as 1/rank."""
    shares = 1 / np.arange(1, len(space.modes) + 1)
    return space.modes * space.unit * np.sqrt(shares / shares.sum())[:, None]


@cache
def fitter_of(bundle: Bundle) -> Fitter:
    model, atlas = AppearanceModel.load(bundle), atlas_of(bundle.model("mesh", Mesh), APPEARANCE_FACE_PX)
    mean = model.shape.mean.reshape(-1, 3)
    turns = [mean @ (rotation_matrix(*a) - rotation_matrix(*-a)).T / 2 for a in np.eye(2) * TURN_STEP]
    learnt = np.vstack([_deviations(model.shape), POSE_EXPRESSION_SPREAD * model.shape.manner_effects])
    modes = np.concatenate([turns, learnt.reshape(len(learnt), -1, 3)])
    x, y = atlas.mesh.mean_shape[:, :2].T
    similarities = np.array([[x * 0 + 1, x * 0], [x * 0, x * 0 + 1], [x, y], [-y, x]]).transpose(0, 2, 1)
    moves = np.concatenate([similarities, modes[..., :2]])
    from_rim = np.concatenate([moves, moves[:, OVAL]], axis=1)
    motion = np.array([atlas.raster.interpolate(move).reshape(-1, 2).T for move in from_rim])
    levels = tuple(_level(model.texture, atlas, motion, blur_px, count) for blur_px, count, _ in SCHEDULE)
    return Fitter(atlas, mean, modes, levels)


def _level(space: Subspace, atlas: Atlas, motion: np.ndarray, blur_px: float, mode_count: int) -> Level:
    weight = atlas.face_weight
    # After the mean come exposure and contrast, which the model was normalised not to hold.
    rows = [space.mean, weight.ravel(), 0.3 * space.mean, *POSE_EXPRESSION_SPREAD * space.manner_effects]
    rows += [*_deviations(space)[:mode_count]]
    pictures = np.array(
        [_inside(row.reshape(weight.shape).astype(np.float32) / weight.clip(0.05), atlas, blur_px) for row in rows]
    )
    gradients = np.stack(np.gradient(pictures, 1 / atlas.face_px, axis=(2, 1)), axis=1)
    stride = max(1, round(blur_px))
    used = np.zeros(weight.shape, bool)
    used[::stride, ::stride] = weight[::stride, ::stride] > LEAST_FACE_WEIGHT
    return Level(blur_px, np.flatnonzero(used), pictures[:, used], gradients[:, :, used], motion[..., used.ravel()])
