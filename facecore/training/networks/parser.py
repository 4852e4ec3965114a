"""The parser: which part of one person's head each pixel shows, at half the size of its input.

It reads the picture with most of a ResNet-18 (He et al. 2016) that starts from timm's ImageNet weights.
"""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.face.parts import BLANK_LEVEL, FACE_PARTS, HINT_COUNT, Part
from facecore.training.networks import augment, loop
from facecore.training.networks.layers import Residual, TopDown, conv
from facecore.training.networks.pool import chance, uniform
from facecore.training.parsing.collage import OUTSIDE, SET_SHARES, Collages
from facecore.training.parsing.heads import read_heads
from facecore.training.parsing.manual import ANY_FACE, NECK_OR_BEARD, NOT_HAIR, SKIN_OR_BEARD, UNKNOWN

PRETRAINED = "timm/resnet18.a1_in1k"
INPUT_SHAPES = [(1, 3, "height", "width"), (1, HINT_COUNT, "quarter_height", "quarter_width")]
CROPS = [(160, 24), (160, 24), (160, 24), (224, 12)]  # side and count; large ones keep the crop's edge from being a cue
STATISTICS_FIXED_FROM = 0.9  # of training; batches are so small that their own statistics are a poor stand-in
IMAGENET_SPREAD = 57.6
THIN_PARTS = (
    Part.BROWS,
    Part.EYES,
    Part.TEETH,
    Part.EARS,
    Part.BEARD,
    Part.GLASSES,
    Part.LENS,
    Part.HEADWEAR,
    Part.COVER,
)


class Block(nn.Module):
    """ResNet's basic block, under its own names."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = conv(inputs, outputs, 2, 1)[:2] if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.bn2(self.conv2(torch.relu_(self.bn1(self.conv1(x))))) + self.downsample(x))


class ResNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256), Block(256, 256))
        self.layer4 = nn.Sequential(Block(256, 512))

    def forward(self, x: Tensor, hint: Tensor) -> list[Tensor]:
        with torch.no_grad():  # edges and textures need no retraining, and are the dearest to retrain
            half = torch.relu_(self.bn1(self.conv1(x)))
            quarter = self.layer1(functional.max_pool2d(half, 3, 2, 1))
        features = [half, quarter, self.layer2(quarter)]
        features.append(self.layer3(features[-1] + hint))
        return [*features, self.layer4(features[-1])]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [32, 48, 64, 96, 128]
        self.backbone = ResNet()
        self.fine_hint, self.coarse_hint = conv(HINT_COUNT, widths[1]), conv(widths[1], 128, 2, 1)
        nn.init.constant_(self.coarse_hint[1].weight, 0.1)
        self.sides = nn.ModuleList(conv(a, b, kernel=1) for a, b in zip([64, 64, 128, 256, 512], widths, strict=True))
        self.edges = Residual(widths[1])
        self.top_down = TopDown(widths)
        self.head = nn.Conv2d(widths[0], len(Part), 1)

    def forward(self, rgb: Tensor, hints: Tensor) -> Tensor:
        """Return each part's log-odds."""
        hint = self.fine_hint(hints)
        stages = self.backbone((rgb - BLANK_LEVEL) / IMAGENET_SPREAD, self.coarse_hint(hint))
        features = [side(stage) for side, stage in zip(self.sides, stages, strict=True)]
        features[1] = self.edges(features[1] + hint)
        return self.head(self.top_down(features)).float()


def start_from_imagenet(resnet: ResNet) -> None:
    weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    resnet.load_state_dict({name: weights[name] for name in resnet.state_dict()})


def allowed_parts() -> Tensor:
    """Return, for each label, which parts a pixel that has it may show."""
    allowed = torch.cat([torch.eye(len(Part)), torch.zeros(UNKNOWN + 1 - len(Part), len(Part))])
    allowed[[NOT_HAIR, UNKNOWN]] = 1
    allowed[NOT_HAIR, Part.HAIR] = 0
    allowed[SKIN_OR_BEARD, [Part.SKIN, Part.BEARD]] = 1
    allowed[NECK_OR_BEARD, [Part.NECK, Part.BEARD]] = 1
    allowed[ANY_FACE, list(FACE_PARTS)] = 1
    return allowed


def lamplit(rgb: Tensor) -> Tensor:
    """Dim some crops, and give some the colour of a lamp."""
    count = len(rgb)
    warmth = chance(0.15, count, 1, 1, 1) * uniform(-0.3, 1, count, 1, 1, 1)
    dimming = chance(0.15, count, 1, 1, 1) * uniform(0, 1.2, count, 1, 1, 1)
    return rgb * (-dimming - warmth * torch.tensor([0, 0.36, 0.87])[:, None, None]).exp()


def drawn_batch(collages: Collages, side_px: int, count: int, weather: float) -> tuple[Tensor, Tensor, Tensor]:
    """Return crops from 0 to 255, their hints and their labels."""
    drawn = [collages.draw(side_px) for _ in range(count)]
    rgb, hints, labels = (torch.as_tensor(np.stack(column)) for column in zip(*drawn, strict=True))
    rgb = augment.weather(lamplit(rgb.permute(0, 3, 1, 2).clamp(0, 1)), weather)
    outside = labels == OUTSIDE  # teaches nothing, or hair would fade at a photo's edge
    rgb, labels = rgb.masked_fill_(outside[:, None], BLANK_LEVEL), labels.masked_fill(outside, UNKNOWN)
    return rgb, hints.contiguous(memory_format=torch.channels_last), labels


def label_losses(odds: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Each output pixel answers for the four labels under it, so that its chances hold an edge's place."""
    chances, thin = odds.permute(0, 2, 3, 1).softmax(-1), list(THIN_PARTS)
    fourfold = torch.stack([labels[:, row::2, column::2] for row in (0, 1) for column in (0, 1)], -1).long()
    right = (chances @ allowed_parts().T).gather(-1, fourfold)
    truth = (fourfold[..., :1] == torch.tensor(thin)).flatten(0, 2)
    guess = (chances[..., thin] * (fourfold[..., :1] < len(Part))).flatten(0, 2)
    dice = (2 * (truth * guess).sum(0) + 20) / (truth.sum(0) + guess.sum(0) + 20)
    hair = chances[..., Part.HAIR, None]
    hair_right = torch.where(fourfold == Part.HAIR, hair, 1 - hair * (fourfold != UNKNOWN))
    return {
        "pixels": -3 * (right + 1e-6).log().mean(),
        "hair": -3 * (hair_right + 1e-6).log().mean(),
        "thin": 0.6 * (1 - dice).mean(),
    }


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    if not checkpoint.exists():
        start_from_imagenet(network.backbone)
    sets = {name: read_heads(work, f"{name}.taught") for name in SET_SHARES}
    collages = Collages(sets, work, np.random.default_rng())

    def losses(done: float) -> dict[str, Tensor]:
        if done >= STATISTICS_FIXED_FROM:
            network.eval()
        side_px, count = CROPS[collages.random.integers(len(CROPS))]
        rgb, hints, labels = drawn_batch(collages, side_px, count * loop.BATCH // 64, 0.65 - 0.3 * done)
        with loop.half_precision():
            odds = network(rgb, hints)
        return label_losses(odds, labels)

    loop.fit(network, losses, checkpoint, minutes, rate=1.2e-3, decay=0.03, orthogonal=True)
