"""The skin renderer: from a face's coarse tone, its valleys and its age, it learns to draw the face itself.

It needs no pairs of ages and no critic, so what it draws is what such faces have in common. No judge takes part.
"""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.aging.skin.complexion import TONE_STEP_PX, VALLEY_SCALES_PX
from facecore.bundle import Bundle
from facecore.training.networks import loop
from facecore.training.networks.skins import CONDITION_COUNT, HEIGHT, WIDTH, Skins

INPUT_SHAPES = [
    (1, 3, HEIGHT // TONE_STEP_PX, WIDTH // TONE_STEP_PX),
    (1, len(VALLEY_SCALES_PX), HEIGHT, WIDTH),
    (1, CONDITION_COUNT),
]
WIDTHS, STYLE_WIDTH = [32, 48, 64, 96], 96
VALLEY_UNIT = 0.02  # log brightness
SLOPE_WEIGHT, COLOUR_WEIGHT = 2.0, 1.0


class Block(nn.Module):
    """A residual block whose channels the age, pose and light scale and shift."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, 1, 1), nn.Conv2d(width, width, 3, 1, 1)
        self.style = nn.Linear(STYLE_WIDTH, 2 * width)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.style(style)[..., None, None].chunk(2, 1)
        return x + self.second(torch.relu(torch.addcmul(shift, self.first(x), 1 + scale)))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.light = nn.Linear(HEIGHT // 24 * WIDTH // 32, 12)
        self.style = nn.Sequential(
            nn.Linear(CONDITION_COUNT + 12 + 3, STYLE_WIDTH), nn.SiLU(), nn.Linear(STYLE_WIDTH, STYLE_WIDTH), nn.SiLU()
        )
        self.place = nn.Parameter(torch.randn(1, WIDTHS[1], HEIGHT // 4, WIDTH // 4) * 0.1)
        self.tone = nn.Conv2d(3, WIDTHS[1], 3, 1, 1)
        self.stem = nn.Conv2d(len(VALLEY_SCALES_PX), WIDTHS[0], 6, 2, 2)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 3, 2, 1) for a, b in pairwise(WIDTHS))
        self.reading = nn.ModuleList(Block(width) for width in WIDTHS[1:])
        self.up = nn.ModuleList(nn.Conv2d(b, 4 * a, 1) for a, b in pairwise(WIDTHS))
        self.writing = nn.ModuleList(Block(width) for width in WIDTHS[:-1])
        self.out = nn.Conv2d(WIDTHS[0], 12, 3, 1, 1)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, tone: Tensor, valleys: Tensor, conditions: Tensor) -> Tensor:
        level = tone[..., 12:42, 8:32].mean((2, 3))  # from the brows to the mouth
        tone = (tone - level[..., None, None]) * 3
        light = self.light(functional.avg_pool2d(tone[:, 1:2], (6, 8)).flatten(1))
        style = self.style(torch.cat([conditions, light, (level - 4.9) * 2], 1))
        skips = [self.stem(3 * torch.tanh(valleys / (3 * VALLEY_UNIT)))]
        for index, block in enumerate(self.reading):
            x = self.down[index](torch.relu(skips[-1]))
            skips.append(block(x + self.place + self.tone(tone) if index == 0 else x, style))
        x = skips.pop()
        for index in reversed(range(len(self.writing))):
            x = self.writing[index](skips[index] + functional.pixel_shuffle(self.up[index](x), 2), style)
        return functional.pixel_shuffle(self.out(x), 2) * 0.1


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    skins = Skins(work, bundle)

    def losses(done: float) -> dict[str, Tensor]:
        batch = skins.draw(max(loop.BATCH // 16, 1))
        with loop.half_precision():
            error = network(batch.tone, batch.valleys, batch.conditions) - batch.detail
        grey = error.mean(1, keepdim=True)

        def mean(values: Tensor, weight: Tensor) -> Tensor:
            return (values.abs() * weight).mean() / weight.mean() * 10

        across, down = grey.diff(dim=3), grey.diff(dim=2)
        return {
            "level": mean(grey, batch.weight),
            "colour": COLOUR_WEIGHT * mean(error - grey, batch.weight),
            "slope": SLOPE_WEIGHT * (mean(across, batch.weight[..., 1:]) + mean(down, batch.weight[..., 1:, :])) / 2,
        }

    loop.fit(network, losses, checkpoint, minutes, rate=2e-3, decay=0.05)
