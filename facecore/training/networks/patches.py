"""DINOv2's features (Oquab et al. 2023), which carry over from celebrities to children, the old and odd hats."""

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel

from facecore.face.parts import BLANK_LEVEL
from facecore.training.networks.loop import DEVICE, half_precision
from facecore.training.networks.parser import IMAGENET_SPREAD

PRETRAINED = "facebook/dinov2-small"
PATCH_PX, FEATURES = 14, 384


class Patches:
    def __init__(self, *layers: int) -> None:
        self._layers = layers
        self._network = AutoModel.from_pretrained(PRETRAINED, num_hidden_layers=max(layers)).eval().to(DEVICE)

    @torch.no_grad()
    def of(self, rgb: Tensor, patches_hw: tuple[int, int]) -> Tensor:
        """Return the layers' features, one under another, for pictures from 0 to 255 cut into so many patches."""
        pixels = functional.interpolate(rgb.to(DEVICE), [PATCH_PX * side for side in patches_hw], mode="bilinear")
        with half_precision():
            states = self._network((pixels - BLANK_LEVEL) / IMAGENET_SPREAD, output_hidden_states=True).hidden_states
        features = torch.cat([self._network.layernorm(states[layer][:, 1:].float()) for layer in self._layers], -1)
        return features.unflatten(1, patches_hw).permute(0, 3, 1, 2)
