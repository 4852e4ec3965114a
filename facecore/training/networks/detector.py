"""The detector: at each cell, the chance of a face's centre, and that face's offset, size and roll."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.face.windows import DETECTOR_STRIDE_PX
from facecore.training.networks import augment, loop
from facecore.training.networks.layers import Backbone, TopDown
from facecore.training.networks.pool import FacelessScenes, LabelledFaces, chance, pixel_grid, uniform

SETS = {
    "helen": 8,
    "officials": 3,
    "london": 4,
    "faker": 3,
    "sfhq_elderly": 4,
    "pointing04": 2,
    "lfw": 2.5,
    "utkface": 1,
    "fairface": 0.6,
}
CANVAS_PX = 192
LOG_FACE_PX = [(3.4, 5.0), (2.5, 4.1), (2.5, 3.5)]  # one face from each range, the largest pasted first
INPUT_SHAPES = [(1, 3, "height", "width")]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone([16, 32, 48, 80, 112], [0, 0, 1, 2, 2])
        self.top_down = TopDown([48, 80, 112])
        self.head = nn.Conv2d(48, 6, 1)
        nn.init.constant_(self.head.bias[:1], -4)

    def forward(self, rgb: Tensor) -> Tensor:
        return self.head(self.top_down(self.backbone(rgb)[2:]))


def collage(faces: LabelledFaces, scenes: FacelessScenes, count: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Paste faces on scenes; return the pictures, the heat of centres, each cell's box, and the cells to learn from."""
    grid = pixel_grid(CANVAS_PX)
    cells = grid[::DETECTOR_STRIDE_PX, ::DETECTOR_STRIDE_PX]
    canvas = scenes.crops(count, CANVAS_PX, uniform(2.8, 4.9, count).exp())
    plain = uniform(0, 1, count, 1, 1, 1).round() * uniform(0.5, 1, count, 1, 1, 1)
    canvas = torch.where(chance(0.1, count, 1, 1, 1), plain, canvas)
    # A pasted scrap with no face in it, so that the seam of a paste is no sign of one.
    scrap = (grid - torch.view_as_complex(uniform(0, CANVAS_PX, count, 1, 1, 2))) / uniform(8, 60, count, 1, 1)
    canvas = torch.where((torch.maximum(scrap.real.abs(), scrap.imag.abs()) < 1)[:, None], canvas.roll(1, 0), canvas)
    heat, known = torch.zeros(count, *cells.shape), torch.ones(count, *cells.shape)
    boxes = torch.zeros(count, 5, *cells.shape)
    for low, high in LOG_FACE_PX:
        index = torch.multinomial(faces.weight * faces.alone * (3 - 2 * faces.meshed), count, True)
        roll = torch.where(chance(0.3, count, 1, 1), uniform(-3.14, 3.14, count, 1, 1), torch.randn(count, 1, 1) * 0.3)
        size = uniform(low, high, count, 1, 1).exp()
        centre = torch.view_as_complex(uniform(0.04, 0.96, count, 1, 1, 2) * CANVAS_PX)
        centre = centre.lerp(torch.full_like(centre, CANVAS_PX * (0.5 + 0.5j)), (size / CANVAS_PX).cfloat())
        places = (grid - centre) / torch.polar(size, roll)
        flip = chance(0.5, count)
        rgb, inside = faces.sample(index, places, flip)
        augment.occlude(rgb, places, faces.shape(index, flip), scenes, 0.04)
        present = chance(0.7, count, 1, 1)
        cover = inside[:, 0] * present * ((uniform(0.6, 2.2, count, 1, 1) - places.abs()) * 8).clamp(0, 1)
        canvas = canvas.lerp(rgb, cover[:, None])
        hidden = cover[:, ::DETECTOR_STRIDE_PX, ::DETECTOR_STRIDE_PX]
        spoilt = ((hidden * heat).amax((1, 2), keepdim=True) > 0.05) & (heat > 0.001)
        known, heat = torch.maximum(known * ~spoilt, (hidden > 0.9).float()), heat * ~spoilt
        offset = (centre - cells) / size
        peak = (-((offset.abs() / (4.5 / size).clamp(min=0.13)) ** 2) / 2).exp()
        peak = peak / peak.amax((1, 2), keepdim=True) * present
        box = torch.broadcast_tensors(offset.real, offset.imag, (size / 32).log(), roll.cos(), roll.sin())
        boxes, heat = torch.where((peak > heat)[:, None], torch.stack(box, 1), boxes), torch.maximum(heat, peak)
    return augment.weather(canvas), heat, boxes, known


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    faces, scenes = LabelledFaces(work, bundle, SETS), FacelessScenes(work)

    def losses(done: float) -> dict[str, Tensor]:
        rgb, heat, boxes, known = collage(faces, scenes, loop.BATCH // 2)
        with loop.half_precision():
            output = network(rgb).float()
        entropy = functional.binary_cross_entropy_with_logits(output[:, 0], heat, reduction="none")
        focal = entropy * (output[:, 0].sigmoid() - heat) ** 2 * known  # Li et al. 2020, quality focal loss
        near, error = heat * (heat > 0.3), (output[:, 1:] - boxes).abs()
        miss = 2 * error[:, :3].sum(1) + error[:, 3:].sum(1)
        return {"heat": 8 * focal.sum() / near.sum(), "box": (miss * near).sum() / near.sum()}

    loop.fit(network, losses, checkpoint, minutes, rate=4e-3, decay=0.04)
