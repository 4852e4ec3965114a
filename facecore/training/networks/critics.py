"""What teaches the finisher, and is then thrown away.

The critic reads the frozen features of an ImageNet network, and so learns in few steps (Sauer et al. 2021).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval
from torch.nn.utils.parametrizations import spectral_norm

from facecore.aging.skin.complexion import COMPLEXION_FACE_PX
from facecore.bundle import Bundle
from facecore.face.windows import OLDEST_AGE
from facecore.geometry.align import Window
from facecore.geometry.atlas import TOP
from facecore.geometry.filters import DARK_FLOOR
from facecore.training.networks import attributes
from facecore.training.networks.pairs import HEIGHT, WIDTH
from facecore.training.networks.parser import ResNet, start_from_imagenet
from facecore.training.networks.pool import uniform
from facecore.training.networks.warm_start import load_exported

SEEN_HEIGHT = 192  # the top of the forehead is mostly hair
LIGHT_CELL_PX = 16  # shading that is smoother than a few of these belongs to the lamp
USUAL_SKIN = [0.8, 0.2, -0.1]  # in ImageNet's deviations


def _jogged(pictures: Tensor, zoom: Tensor, shift: Tensor, shape_hw: tuple[int, int], mode: str) -> Tensor:
    jog = torch.cat([torch.diag(zoom), shift[:, None]], 1) + torch.randn(len(pictures), 2, 3) * 0.012
    places = functional.affine_grid(jog, [len(pictures), 3, *shape_hw], False)
    return functional.grid_sample(pictures, places, mode, "border", False).contiguous(memory_format=torch.channels_last)


def critic_view(levels: Tensor, visible: Tensor) -> Tensor:
    """Hide a texture's own colour and light, and jog it a little, so that neither these nor memory tell its age."""
    total, mass = (
        functional.avg_pool2d(functional.avg_pool2d(x, LIGHT_CELL_PX), 3, 1, 1) for x in (levels * visible, visible)
    )
    tone = functional.interpolate(total / (mass + 1e-5), (HEIGHT, WIDTH), mode="bilinear")
    relief = (levels - tone) * visible * uniform(2.6, 3.8, len(levels), 1, 1, 1)
    top, left = torch.randint(HEIGHT - SEEN_HEIGHT - 7, HEIGHT - SEEN_HEIGHT + 1, ()), int(torch.randint(-3, 4, ()))
    relief = relief[:, :, top : top + SEEN_HEIGHT].roll(left, 3)
    seen = relief + torch.tensor(USUAL_SKIN)[:, None, None] + 0.015 * torch.randn_like(relief)
    return seen.contiguous(memory_format=torch.channels_last)


def window_view(levels: Tensor, window: Window) -> Tensor:
    """Return a texture as RGB, in the window that a network expects of a photo."""
    half_wh = torch.tensor([WIDTH, HEIGHT]) / COMPLEXION_FACE_PX / 2
    shift = torch.tensor([0, (window.drop - TOP) / float(half_wh[1]) - 1])
    rgb = _jogged(levels.exp() - DARK_FLOOR, window.side / 2 / half_wh, shift, (window.side_px,) * 2, "bilinear")
    return rgb + 2 * torch.randn_like(rgb)


class Features(nn.Module):
    """The first three stages of ResNet-18, frozen."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet().eval()
        start_from_imagenet(self.resnet)
        for part in list(self.resnet.modules()):
            for number in (1, 2):
                if layer := getattr(part, f"conv{number}", None):
                    setattr(part, f"conv{number}", fuse_conv_bn_eval(layer, getattr(part, f"bn{number}")))
                    setattr(part, f"bn{number}", nn.Identity())
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, seen: Tensor) -> list[Tensor]:
        net = self.resnet
        stages = [net.layer1(functional.max_pool2d(torch.relu(net.conv1(seen)), 3, 2, 1))]
        for layer in (net.layer2, net.layer3):
            stages.append(layer(stages[-1]))
        return [seen, *stages]


class Head(nn.Module):
    """Says of each patch of one stage whether it is real skin of the given age and sex at that place."""

    def __init__(self, first: nn.Conv2d, step_px: int) -> None:
        super().__init__()
        width = first.out_channels
        self.norm, self.first = nn.BatchNorm2d(first.in_channels, affine=False), spectral_norm(first)
        self.place = nn.Parameter(torch.randn(1, width, SEEN_HEIGHT // step_px, WIDTH // step_px) * 0.1)
        self.second = spectral_norm(nn.Conv2d(width, 96, 4, 2, 1))
        self.probe = nn.Sequential(nn.Linear(2, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), nn.Linear(64, 97))

    def forward(self, stage: Tensor, claims: Tensor) -> Tensor:
        x = self.first(self.norm(stage))
        x = functional.leaky_relu(self.second(functional.leaky_relu(x + self.place.to(x.dtype), 0.2)), 0.2)
        direction = self.probe((claims - 0.5) * 6)
        return torch.einsum("bchw,bkc->bkhw", x, direction[..., 1:]).float() + direction[..., :1, None]


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.ModuleList(
            [
                Head(nn.Conv2d(3, 32, 8, 4, 2), 4),
                Head(nn.Conv2d(64, 64, 4, 2, 1), 8),
                Head(nn.Conv2d(128, 96, 1), 8),
                Head(nn.Conv2d(256, 128, 1), 16),
            ]
        )

    def measure(self, stages: list[Tensor]) -> None:
        """Learn the spread of real faces' features, by which all are then scaled."""
        for head, stage in zip(self.heads, stages, strict=True):
            head.norm.train()(stage)  # type: ignore[union-attr, operator]
            head.norm.eval()  # type: ignore[union-attr]

    def forward(self, stages: list[Tensor], *claims: Tensor) -> list[Tensor]:
        """Return, for each head, faces x claims x patches of log-odds."""
        return [head(stage, torch.stack(claims, 1)).flatten(2) for head, stage in zip(self.heads, stages, strict=True)]


class AgeReader(nn.Module):
    """The bundle's own estimator, frozen."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        self.network = attributes.Network().eval()
        load_exported(self.network, bundle.read("attributes.onnx"))
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, levels: Tensor) -> Tensor:
        """Return the square root of age / 100."""
        chances = self.network(window_view(levels, attributes.ATTRIBUTE_WINDOW))[0].exp()
        return (chances * (torch.arange(OLDEST_AGE + 1) / 100).sqrt()).sum(1)
