"""The landmark network: 468 points in 3-D from a crop, and whether the crop shows an upright face at all."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.face.windows import LANDMARK_WINDOW
from facecore.geometry import regions
from facecore.training.networks import augment, loop
from facecore.training.networks.layers import Backbone
from facecore.training.networks.pool import FacelessScenes, LabelledFaces, chance, jittered, uniform, window_places

SETS = {
    "helen": 7,
    "officials": 3,
    "london": 4,
    "faker": 3,
    "sfhq_elderly": 3,
    "pointing04": 2,
    "lfw": 2,
    "utkface": 0.8,
    "fairface": 1,
}
SIDE_PX = LANDMARK_WINDOW.side_px
MODES, MODE_SAMPLES = 144, 30_000
UNMIRRORED_FROM = 0.85  # of training; the teacher is not quite symmetric, so the last stretch learns its slant
INPUT_SHAPES = [(1, 3, SIDE_PX, SIDE_PX)]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone([16, 48, 80, 128, 160], [0, 1, 2, 2, 1])
        self.hidden = nn.Sequential(nn.Flatten(), nn.Linear(160 * 16, 288, bias=False), nn.BatchNorm1d(288), nn.SiLU())
        self.weights, self.score = nn.Linear(288, MODES), nn.Linear(288, 1)
        nn.init.zeros_(self.weights.weight)
        self.register_buffer("mean", torch.zeros(regions.POINT_COUNT * 3))
        self.register_buffer("modes", torch.zeros(MODES, regions.POINT_COUNT * 3))

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """Return points in crop pixels from the crop's centre, and the log-odds of a face."""
        features = self.backbone(rgb)[-1]
        with torch.autocast(rgb.device.type, enabled=False):  # half precision would round points by a third of a pixel
            hidden = self.hidden(features.float())
            points = self.mean + self.weights(hidden) @ self.modes
            return points.view(-1, regions.POINT_COUNT, 3), self.score(hidden)[:, 0]


def _in_crop(shapes: Tensor, origin: Tensor, axis: Tensor) -> Tensor:
    flat = (torch.complex(shapes[..., 0], shapes[..., 1]) - origin[:, None]) / axis[:, None]
    depth = (shapes[..., 2] - shapes[..., 2].mean(1, keepdim=True)) / axis.abs()[:, None]
    return torch.stack([flat.real - SIDE_PX / 2, flat.imag - SIDE_PX / 2, depth], -1)


def _set_modes(network: Network, faces: LabelledFaces) -> None:
    count = MODE_SAMPLES
    shapes = faces.shape(torch.multinomial(faces.weight, count, True), chance(0.5, count))
    points = _in_crop(shapes, *jittered(LANDMARK_WINDOW, uniform(0.1, 1, count))).flatten(1)
    variances, modes = torch.linalg.eigh(points.double().T.cov())
    # Scaled between equal and natural size: the large modes train quickly and the small ones are not drowned.
    network.modes.copy_((modes[:, -MODES:] * variances[-MODES:] ** 0.3 * 2).T)
    network.mean.copy_(points.mean(0))


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    faces, scenes = LabelledFaces(work, bundle, SETS), FacelessScenes(work)
    if not network.modes.any():
        _set_modes(network, faces)
    count, turned = loop.BATCH, max(1, loop.BATCH // 32)
    importance = torch.ones(regions.POINT_COUNT)
    importance[[*regions.EYES[0], *regions.EYES[1], *regions.LIPS, *regions.MOUTH]] = 2
    importance /= importance.mean()

    def losses(done: float) -> dict[str, Tensor]:
        index = torch.multinomial(faces.weight, count, True)
        flip = chance(0.5 * (done < UNMIRRORED_FROM), count)
        origin, axis = jittered(LANDMARK_WINDOW, 0.12 + uniform(0, 1, count) ** 2)
        places, shapes = window_places(origin, axis, SIDE_PX), faces.shape(index, flip)
        rgb, inside = faces.sample(index, places, flip)
        rgb = augment.surround(rgb, inside, scenes)
        augment.occlude(rgb, places, shapes, scenes, 0.05)
        lures = scenes.crops(count // 5, SIDE_PX, torch.tensor(SIDE_PX / LANDMARK_WINDOW.side))
        lures[::3] = augment.surround(lures[::3], inside[: len(lures[::3])], scenes)
        rgb = torch.cat([rgb, lures, *(rgb[-turned:].rot90(quarters, (2, 3)) for quarters in (1, 2, 3))])
        with loop.half_precision():
            points, score = network(augment.weather(rgb, 1 - 0.4 * done))
        error = points[:count] - _in_crop(shapes, origin, axis)
        distance = (error[..., :2].square().sum(-1) + 0.25 * error[..., 2].square() + 0.01).sqrt()
        trust = 0.3 + 0.7 * faces.meshed[index]
        is_face = (torch.arange(len(rgb)) < count).float()
        return {
            "px": ((distance * importance).mean(1) * trust).mean(),
            "face": 2 * functional.binary_cross_entropy_with_logits(score, is_face * 0.998 + 0.001),
        }

    loop.fit(network, losses, checkpoint, minutes, rate=3e-3, decay=0.04)
