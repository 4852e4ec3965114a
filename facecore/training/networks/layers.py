"""Plain convolutional blocks, which run faster on a CPU than separable ones of equal accuracy."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(width, width), nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)
        )
        nn.init.constant_(self.body[-1].weight, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.body(x))


class Backbone(nn.Module):
    """Takes RGB from 0 to 255, halves it at each stage, and returns every stage."""

    def __init__(self, widths: list[int], depths: list[int]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(conv(inputs, width, 2), *(Residual(width) for _ in range(depth)))
            for (inputs, width), depth in zip(pairwise([3, *widths]), depths, strict=True)
        )

    def forward(self, rgb: Tensor) -> list[Tensor]:
        features = [rgb / 64 - 2]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


class TopDown(nn.Module):
    """Carries coarse stages back up to the finest one given."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(conv(coarse, fine, kernel=1) for fine, coarse in pairwise(widths))
        self.blend = nn.ModuleList(conv(fine, fine) for fine in widths[:-1])

    def forward(self, features: list[Tensor]) -> Tensor:
        x = features[-1]
        for level in reversed(range(len(self.blend))):
            x = self.blend[level](features[level] + functional.interpolate(self.narrow[level](x), scale_factor=2.0))
        return x
