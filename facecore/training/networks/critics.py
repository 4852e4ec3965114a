"""The two networks that teach the refiner, and are then thrown away."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.training.networks.layers import Residual, conv
from facecore.training.networks.pairs import HEIGHT, WIDTH
from facecore.training.networks.pool import uniform


def critic_view(levels: Tensor, visible: Tensor) -> Tensor:
    """Hide a texture's own colour and jog it a little, so that neither skin tone nor memory can tell its age."""
    count = len(levels)
    tone = (levels * visible).sum((2, 3), keepdim=True) / (visible.sum((2, 3), keepdim=True) + 1)
    relief = (levels - tone) * visible * uniform(2.6, 4.0, count, 1, 1, 1)
    jog = torch.eye(2, 3) + torch.randn(count, 2, 3) * 0.012
    jogged = functional.grid_sample(
        relief, functional.affine_grid(jog, list(relief.shape), False), "nearest", align_corners=False
    )
    return (jogged + 0.015 * torch.randn_like(jogged)).contiguous(memory_format=torch.channels_last)


class Critic(nn.Module):
    """Says of each patch, at three sizes, whether it is real skin of the given age and sex at that place."""

    def __init__(self) -> None:
        super().__init__()
        widths = [3, 48, 96, 160, 224]
        self.stages = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(a, b, 4, 2, 1), nn.LeakyReLU(0.2), *([nn.Conv2d(b, b, 3, 1, 1), nn.LeakyReLU(0.2)] * (b > 48))
            )
            for a, b in pairwise(widths)
        )
        self.place = nn.Parameter(torch.randn(1, widths[1], HEIGHT // 2, WIDTH // 2) * 0.05)
        self.probes = nn.ModuleList(
            nn.Sequential(nn.Linear(2, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), nn.Linear(64, w + 1))
            for w in widths[2:]
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.2)

    def forward(self, seen: Tensor, *claims: Tensor) -> list[Tensor]:
        """Return the patches' log-odds under each claim of age and sex."""
        x = self.stages[0](seen)
        x, odds = x + self.place.to(x.dtype), []
        for index, (probe, cell) in enumerate(zip(self.probes, (4, 2, 1), strict=True)):
            x = self.stages[index + 1](x)
            direction = probe((torch.stack(claims, 1) - 0.5) * 6)
            verdict = torch.einsum("bchw,bkc->bkhw", x, direction[..., 1:]).float() * 0.3 + direction[..., :1, None]
            odds.append(functional.avg_pool2d(verdict, cell).flatten(2))
        return list(torch.cat(odds, 2).unbind(1))


class AgeReader(nn.Module):
    """Reads age from real textures; at half size, where it is harder to fool with noise."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.AvgPool2d(2),
            conv(3, 32, 2),
            conv(32, 64, 2),
            Residual(64),
            conv(64, 128, 2),
            Residual(128),
            conv(128, 160, 2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(160, 1),
        )

    def forward(self, seen: Tensor) -> Tensor:
        return self.layers(seen + 0.04 * torch.randn_like(seen))[:, 0].float() * 0.3 + 0.55
