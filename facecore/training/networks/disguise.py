"""Make a face harder to know without making it someone else's: turn, age, cover, blur and relight it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facecore.geometry.align import Placement, as_complex
from facecore.geometry.mesh import Mesh
from facecore.recognition.network import INPUT_WH
from facecore.training.networks import augment
from facecore.training.networks.pool import chance, pixel_grid, uniform

WIDTH_PX, SIDE_PX = INPUT_WH  # crops are widened to the square that the other augmentations take
FITTED_FACES, MOST_FITTED_YAW = 5000, 30
GROWN_AT = 18.0  # years
COVERED_SHARE, SMALL_SHARE = 0.25, 0.15
FIELD_BLUR_PX = 6.0
TURN_SPREAD, GROWTH_SPREAD, SHIFT_SPREAD_PX = 10.0, 0.4, 0.8  # degrees, childhoods and pixels


class Disguises:
    def __init__(self, faces: dict[str, np.ndarray], mesh: Mesh) -> None:
        """Learn how the mesh moves with a degree of turn, and over a childhood."""
        self._meshes, self._mean_shape = faces["meshes"], mesh.mean_shape
        chosen = np.random.default_rng(0).choice(np.flatnonzero(np.isfinite(faces["ages"])), FITTED_FACES)
        meshes = self._meshes[chosen].astype(np.float32)
        yaws = np.array([Placement.of(points, mesh.mean_shape).yaw for points in meshes])
        causes = np.c_[np.ones(len(yaws)), yaws, np.minimum(faces["ages"][chosen] / GROWN_AT, 1)]
        level = np.abs(yaws) < MOST_FITTED_YAW
        moves = np.linalg.lstsq(causes[level], as_complex(meshes[level]))[0][1:]
        mean, moves = (torch.as_tensor(x).cfloat() for x in (as_complex(meshes[level]).mean(0), moves))
        nearness = (-(((pixel_grid(SIDE_PX)[..., None] - mean).abs() / FIELD_BLUR_PX) ** 2) / 2).softmax(-1)
        self._fields = (nearness.cfloat() @ moves.T).permute(2, 0, 1).flatten(1)

    def apply(self, crops: Tensor, index: np.ndarray) -> Tensor:
        """Disguise the crops, from 0 to 255, of the faces with those numbers."""
        count = len(crops)
        rgb = functional.pad(crops / 255, (0, SIDE_PX - WIDTH_PX, 0, 0), mode="replicate")
        for row in chance(COVERED_SHARE, count).nonzero()[:, 0].tolist():
            cover = augment.glasses if chance(0.6, 1) else augment.hand
            points = self._meshes[index[row]].astype(np.float32)
            frame = Placement.of(points, self._mean_shape).frame
            places, shape = (pixel_grid(SIDE_PX) - frame.origin) / frame.axis, torch.as_tensor(frame.inward(points))
            rgb[row] = cover(rgb[row, None], places[None], shape[None].float())[0][0]
        amounts = torch.randn(count, 2) * torch.tensor([TURN_SPREAD, GROWTH_SPREAD]) * chance(0.6, count, 2)
        places = pixel_grid(SIDE_PX) + (amounts.cfloat() @ self._fields).view(count, SIDE_PX, SIDE_PX)
        places += torch.randn(count, 1, 1, dtype=torch.cfloat) * SHIFT_SPREAD_PX
        grid = torch.view_as_real(places) * (2 / (SIDE_PX - 1)) - 1
        rgb = functional.grid_sample(rgb, grid, padding_mode="border", align_corners=True)
        coarse = functional.interpolate(rgb, int(uniform(24, 56, 1)), mode="area")
        rgb = functional.interpolate(coarse, SIDE_PX, mode="bilinear").where(chance(SMALL_SHARE, count, 1, 1, 1), rgb)
        return augment.weather(rgb)[..., :WIDTH_PX]
