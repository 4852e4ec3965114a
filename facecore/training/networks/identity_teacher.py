"""Run the recogniser's teacher, a MobileFaceNet (Chen et al. 2018), from the tensors of its checkpoint."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_weights

from facecore.training.networks.loop import DEVICE

BLOCKS, HALVING_BLOCKS = 15, (0, 5, 12)
_NORM_KEYS = "running_mean", "running_var", "weight", "bias"


class Teacher:
    def __init__(self, checkpoint: Path) -> None:
        self._tensors = torch.load(checkpoint, DEVICE, weights_only=True)["net_state_dict"]

    def _layer(self, x: Tensor, conv: str, norm: str, slopes: str, stride: int = 1) -> Tensor:
        mean, variance, gain, shift = (self._tensors[f"{norm}.{key}"] for key in _NORM_KEYS)
        weight, bias = fuse_conv_bn_weights(self._tensors[f"{conv}.weight"], None, mean, variance, 1e-5, gain, shift)
        padding, groups = int(weight.shape[-1] == 3), x.shape[1] // weight.shape[1]
        x = functional.conv2d(x, weight, bias, stride, padding, groups=groups)
        return functional.prelu(x, self._tensors[f"{slopes}.weight"]) if f"{slopes}.weight" in self._tensors else x

    def _named(self, x: Tensor, name: str, stride: int = 1) -> Tensor:
        return self._layer(x, f"{name}.conv", f"{name}.bn", f"{name}.prelu", stride)

    @torch.no_grad()
    def answers(self, rgb: Tensor) -> list[Tensor]:
        """From RGB of 0 to 255, return each block's feature map, and then the face's vector."""
        x, maps = self._named(self._named((rgb - 127.5) / 128, "conv1", 2), "dw_conv1"), []
        for block in range(BLOCKS):
            change, halves = x, block in HALVING_BLOCKS
            for first in (0, 3, 6):
                conv, norm, slopes = (f"blocks.{block}.conv.{first + i}" for i in range(3))
                change = self._layer(change, conv, norm, slopes, 2 if halves and first == 3 else 1)
            maps.append(x := change if halves else x + change)
        for name in ("conv2", "linear7", "linear1"):
            x = self._named(x, name)
        return [*maps, x.flatten(1)]
