"""The age and sex network."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.face.windows import ATTRIBUTE_WINDOW, OLDEST_AGE
from facecore.training.networks import augment, loop
from facecore.training.networks.layers import Backbone, conv
from facecore.training.networks.pool import FacelessScenes, LabelledFaces, chance, jittered, uniform, window_places

SETS = {"utkface": 1.6, "fairface": 1.0}
SIDE_PX = ATTRIBUTE_WINDOW.side_px
INPUT_SHAPES = [(2, 3, SIDE_PX, SIDE_PX)]  # a face and its mirror image


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone([32, 48, 96, 160], [0, 1, 2, 2])
        self.head = nn.Sequential(
            conv(160, 256, 2), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.2), nn.Linear(256, OLDEST_AGE + 2)
        )

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-chance of each year of age, and the log-odds of a woman."""
        output = self.head(self.backbone(rgb)[-1]).float()
        return output[:, 1:].log_softmax(1), output[:, 0]


def _age_chances(ages: Tensor) -> Tensor:
    """Spread a known age, or a band, over the years that such a face could have."""
    years, (low, high) = torch.arange(OLDEST_AGE + 1), ages.T[..., None]
    outside = (low - years).clamp(min=0) + (years - high).clamp(min=0)
    return (-((outside / (0.6 + 0.03 * (low + high))) ** 2) / 2).softmax(1)


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    faces, scenes = LabelledFaces(work, bundle, SETS), FacelessScenes(work)
    count = loop.BATCH

    def losses(done: float) -> dict[str, Tensor]:
        index, flip = torch.multinomial(faces.weight, count, True), chance(0.5, count)
        places = window_places(*jittered(ATTRIBUTE_WINDOW, uniform(0.2, 0.9, count)), SIDE_PX)
        rgb, inside = faces.sample(index, places, flip)
        rgb = augment.surround(rgb, inside, scenes)
        augment.occlude(rgb, places, faces.shape(index, flip), scenes, 0.1)
        # Mixup (Zhang et al. 2018): 50,000 faces are few for a network trained from nothing.
        share, other = uniform(0, 1, count, 1) ** 3 * 0.5 * (done < 0.9), torch.randperm(count)
        rgb = augment.weather(rgb.lerp(rgb[other], share[..., None, None]))
        ages, female = (t.lerp(t[other], share) for t in (_age_chances(faces.ages[index]), faces.female[index, None]))
        with loop.half_precision():
            log_ages, odds = network(rgb)
        return {
            "age": 0.5 * functional.kl_div(log_ages, ages, reduction="batchmean"),
            "years": 0.06 * (log_ages.exp().cumsum(1) - ages.cumsum(1)).abs().sum(1).mean(),
            "sex": 2 * functional.binary_cross_entropy_with_logits(odds, female[:, 0] * 0.96 + 0.02),
        }

    loop.fit(network, losses, checkpoint, minutes, rate=4e-3, decay=0.12)
