"""The recogniser: from random weights, it learns its teacher's vector for a face, also from a disguised copy.

Each block learns one of the teacher's feature maps too (Romero et al. 2015), at first from the teacher's map before
it. A shallow problem with an answer at every place needs thousands of faces, where the vector alone needs millions.
The vector is taught without its strongest sign of age, so that a child is found again as an adult.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.geometry.mesh import Mesh
from facecore.recognition.network import INPUT_WH
from facecore.training.identities import TEACHER, held_back, read_identities
from facecore.training.networks import loop
from facecore.training.networks.disguise import Disguises
from facecore.training.networks.identity_teacher import Teacher
from facecore.training.networks.pool import chance

INPUT_SHAPES = [(2, 3, *INPUT_WH[::-1])]  # a face and its mirror image
TIGHT_CROPS, TIGHT_CROP_WEIGHT = ("fairface", "utkface"), 0.5  # five in six of the faces, and the least like users'
WEANING = (0.2, 0.45)  # shares of training between which the blocks go over to each other's maps
DISGUISED_FROM, DISGUISED_SHARE = 0.6, 0.25
RATE = 4e-3
AGE_BANDS, FACES_PER_BAND = [3, 6, 10, 15, 20, 30, 45, 60], 256


class FloatConv(nn.Conv2d):
    """On a CPU, bfloat16 takes ten times as long for the gradient of a depthwise kernel that shrinks its input."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            return super().forward(x.float())


class Block(nn.Module):
    """An inverted residual (Sandler et al. 2018)."""

    def __init__(self, inputs: int, hidden: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.adds = stride == 1
        self.body = nn.Sequential(
            nn.Conv2d(inputs, hidden, 1),
            nn.ReLU(True),
            (nn.Conv2d if self.adds else FloatConv)(hidden, hidden, 3, stride, 1, groups=hidden),
            nn.ReLU(True),
            nn.Conv2d(hidden, outputs, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x) if self.adds else self.body(x)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stem = nn.Conv2d(3, 32, 5, 2, 2), nn.ReLU(True), nn.Conv2d(32, 128, 3, 2, 1), nn.ReLU(True)
        pooling = FloatConv(1024, 1024, (INPUT_WH[1] // 16, INPUT_WH[0] // 16), groups=1024)
        self.blocks = nn.Sequential(
            nn.Sequential(*stem, nn.Conv2d(128, 64, 1)),
            *(Block(64, 160, 64) for _ in range(4)),
            Block(64, 288, 128, 2),
            *(Block(128, 320, 128) for _ in range(6)),
            Block(128, 576, 128, 2),
            *(Block(128, 384, 128) for _ in range(2)),
            nn.Sequential(nn.Conv2d(128, 1024, 1), nn.ReLU(True), pooling, nn.Conv2d(1024, 128, 1), nn.Flatten()),
        )

    def forward(self, rgb: Tensor) -> Tensor:
        return self.blocks(rgb / 64 - 2)

    def answers(self, rgb: Tensor, taught: list[Tensor], reliance: float) -> list[Tensor]:
        """Return each block's output. `reliance` is the share of its input that comes from the teacher."""
        x, outputs = rgb / 64 - 2, []
        for block, lesson in zip(self.blocks, taught, strict=True):
            outputs.append(x := block(x))
            x = x.lerp(lesson, reliance) if reliance else x
        return outputs


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    faces, teacher, count = read_identities(work), Teacher(work / "identities" / TEACHER), loop.BATCH // 4
    tight = np.array([file.startswith(TIGHT_CROPS) for file in faces["files"]])
    chances = np.where(tight, TIGHT_CROP_WEIGHT, 1) * ~np.array([held_back(file) for file in faces["files"]])
    disguises, random = Disguises(faces, bundle.model("mesh", Mesh)), np.random.default_rng()
    age_axis = _age_axis(teacher, faces, random)

    def losses(done: float) -> dict[str, Tensor]:
        index, flip = random.choice(len(chances), count, p=chances / chances.sum()), chance(0.5, count)
        both = torch.as_tensor(faces["rgb"][index]).float().repeat(2, 1, 1, 1).permute(0, 3, 1, 2)
        clear, seen = both.chunk(2)
        if disguised := int(count * DISGUISED_SHARE) * (done >= DISGUISED_FROM):
            seen[:disguised] = disguises.apply(seen[:disguised], index[:disguised])
        clear[flip], seen[flip] = clear[flip].flip(-1), seen[flip].flip(-1)
        with loop.half_precision():
            *hints, wanted = taught = teacher.answers(clear)
            *maps, vector = network.answers(seen, taught, float(np.interp(done, WEANING, (1, 0))))
        wanted = wanted.float() - torch.outer(wanted.float() @ age_axis, age_axis)
        errors = [_share_missed(made, hint, disguised) for made, hint in zip(maps, hints, strict=True)]
        return {
            "vector": 1 - functional.cosine_similarity(vector.float(), wanted).mean(),
            "hints": (1.3 - done) * torch.stack(errors).sum(),
        }

    loop.fit(network, losses, checkpoint, minutes, rate=RATE, decay=0.01, orthogonal=True)


def _age_axis(teacher: Teacher, faces: dict[str, np.ndarray], random: np.random.Generator) -> Tensor:
    """Return the direction in which the teacher's vectors differ most by age. It makes all children alike."""
    bands, means = np.where(np.isfinite(faces["ages"]), np.digitize(faces["ages"], AGE_BANDS), -1), []
    for band in range(len(AGE_BANDS) + 1):
        rgb = torch.as_tensor(faces["rgb"][random.choice(np.flatnonzero(bands == band), FACES_PER_BAND)]).float()
        with loop.half_precision():
            vectors = torch.cat([teacher.answers(some)[-1] for some in rgb.permute(0, 3, 1, 2).split(16)])
        means.append(functional.normalize(vectors.float()).mean(0))
    stacked = torch.stack(means)
    return torch.linalg.svd(stacked - stacked.mean(0)).Vh[0]


def _share_missed(made: Tensor, hint: Tensor, disguised: int) -> Tensor:
    """A disguise moves what is where, so that the teacher's map does not fit."""
    target = torch.cat([made[:disguised].detach(), hint[disguised:]]) if disguised else hint
    return functional.mse_loss(made, target).float() / hint[:2].float().square().mean()
