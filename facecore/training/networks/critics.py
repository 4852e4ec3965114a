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
from facecore.face.windows import ATTRIBUTE_WINDOW, OLDEST_AGE
from facecore.geometry.align import Frame
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import DARK_FLOOR
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import pixel_places
from facecore.recognition.network import INPUT_WH, input_frame
from facecore.training.networks import attributes, recogniser
from facecore.training.networks.pairs import HEIGHT, WIDTH
from facecore.training.networks.parser import ResNet, start_from_imagenet
from facecore.training.networks.pool import uniform
from facecore.training.networks.warm_start import load_exported

SEEN_HEIGHT = 192  # the top of the forehead is mostly hair
LIGHT_CELL_PX = 16  # shading that is smoother than a few of these belongs to the lamp
USUAL_SKIN, RELIEF_GAIN = [0.8, 0.2, -0.1], 3.2  # in ImageNet's deviations
USUAL_LEVELS = [5.3, 5.05, 4.9]  # log RGB
AGE_JOLT = 0.035  # of the texture's half width; a steady view would teach a shadow along its own edge
FACE_STAGES = 9, 14  # of the recogniser's blocks


def relief_of(levels: Tensor, visible: Tensor) -> Tensor:
    """Hide a texture's own colour and light, so that neither tells its age."""
    total, mass = (
        functional.avg_pool2d(functional.avg_pool2d(x, LIGHT_CELL_PX), 3, 1, 1) for x in (levels * visible, visible)
    )
    tone = functional.interpolate(total / (mass + 1e-5), (HEIGHT, WIDTH), mode="bilinear")
    return (levels - tone) * visible * uniform(0.8, 1.2, len(levels), 1, 1, 1)


def imagenet_view(relief: Tensor) -> Tensor:
    """Jog a relief a little, so that memory cannot tell its age."""
    top, left = torch.randint(HEIGHT - SEEN_HEIGHT - 7, HEIGHT - SEEN_HEIGHT + 1, ()), int(torch.randint(-3, 4, ()))
    relief = RELIEF_GAIN * relief[:, :, top : top + SEEN_HEIGHT].roll(left, 3)
    seen = relief + torch.tensor(USUAL_SKIN)[:, None, None] + 0.015 * torch.randn_like(relief)
    return seen.contiguous(memory_format=torch.channels_last)


def photo_view(levels: Tensor, frame: Frame, size_wh: tuple[int, int], jolt: float = 0.012) -> Tensor:
    """Return textures as RGB, jogged a little, through a frame that takes a network's pixels to the mean shape's."""
    places = torch.as_tensor(frame.outward(pixel_places(size_wh[::-1])), dtype=torch.float32)
    places = (2 * places + 1) / torch.tensor([WIDTH, HEIGHT]) - 1
    jog = torch.randn(len(levels), 3, 2) * jolt
    places = places + torch.einsum("hwi,bio->bhwo", places, jog[:, :2]).float() + jog[:, None, 2:]
    rgb = functional.grid_sample(levels.exp() - DARK_FLOOR, places, "bilinear", "border", False)
    return (rgb + 2 * torch.randn_like(rgb)).contiguous(memory_format=torch.channels_last)


class Features(nn.Module):
    """Frozen: the first three stages of ResNet-18, which know textures, and two of the recogniser, which know faces."""

    def __init__(self, readers: "Readers") -> None:
        super().__init__()
        self.readers = readers
        self.resnet = ResNet().eval()
        start_from_imagenet(self.resnet)
        for part in list(self.resnet.modules()):
            for number in (1, 2):
                if layer := getattr(part, f"conv{number}", None):
                    setattr(part, f"conv{number}", fuse_conv_bn_eval(layer, getattr(part, f"bn{number}")))
                    setattr(part, f"bn{number}", nn.Identity())
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, levels: Tensor, visible: Tensor) -> list[Tensor]:
        net, relief = self.resnet, relief_of(levels, visible)
        seen = imagenet_view(relief)
        stages = [net.layer1(functional.max_pool2d(torch.relu(net.conv1(seen)), 3, 2, 1))]
        for layer in (net.layer2, net.layer3):
            stages.append(layer(stages[-1]))
        faces = [self.readers.aligned(relief + torch.tensor(USUAL_LEVELS)[:, None, None]) / 64 - 2]
        for block in self.readers.recogniser.blocks[: FACE_STAGES[-1] + 1]:
            faces.append(block(faces[-1]))
        return [seen, *stages, *(faces[stage + 1] for stage in FACE_STAGES)]


class Head(nn.Module):
    """Says of each patch of one stage whether it is real skin of the given age and sex at that place."""

    def __init__(self, first: nn.Conv2d, step_px: int, seen_hw: tuple[int, int] = (SEEN_HEIGHT, WIDTH)) -> None:
        super().__init__()
        width = first.out_channels
        self.norm, self.first = nn.BatchNorm2d(first.in_channels, affine=False), spectral_norm(first)
        self.place = nn.Parameter(torch.randn(1, width, *(side // step_px for side in seen_hw)) * 0.1)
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
                *(Head(nn.Conv2d(128, 128, 1), step_px, INPUT_WH[::-1]) for step_px in (8, 16)),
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


class Readers(nn.Module):
    """The bundle's own age estimator and recogniser, frozen."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        self.attributes, self.recogniser = attributes.Network().eval(), recogniser.Network().eval()
        for name, network in self.named_children():
            load_exported(network, bundle.read(f"{name}.onnx"))
        self.requires_grad_(False).to(memory_format=torch.channels_last)
        self.atlas = atlas_of(bundle.model("mesh", Mesh), COMPLEXION_FACE_PX)

    def root_age(self, levels: Tensor) -> Tensor:
        """Return the square root of age / 100."""
        frame = self.atlas.frame.inverse() @ ATTRIBUTE_WINDOW.frame
        chances = self.attributes(photo_view(levels, frame, (ATTRIBUTE_WINDOW.side_px,) * 2, AGE_JOLT))[0].exp()
        return (chances * (torch.arange(OLDEST_AGE + 1) / 100).sqrt()).sum(1)

    def aligned(self, levels: Tensor) -> Tensor:
        return photo_view(levels, input_frame(self.atlas.points), INPUT_WH)

    def likeness(self, first: Tensor, second: Tensor) -> Tensor:
        return functional.cosine_similarity(*(self.recogniser(self.aligned(one)).float() for one in (first, second)))
