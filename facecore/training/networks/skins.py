"""For the skin renderer: faces in the mean shape, each split into what it is given and what it must draw."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facecore.aging.skin.renderer import conditions
from facecore.aging.zones import painted_zone
from facecore.bundle import Bundle
from facecore.geometry.filters import DARK_FLOOR
from facecore.training.networks.pool import chance, uniform
from facecore.training.skin.portraits import SETS, read_portraits

HEIGHT, WIDTH, CONDITION_COUNT = 288, 160, 8
YAW = 5  # its place among the conditions
OLD_AGE, OLD_WEIGHT = 55, 2.0  # the old have the most to learn from
SHARP_WEIGHT = 3.0  # beside a small web photo
DEPTH_DOUBT = 0.2  # log; a valley's depth says only roughly how dark it is, so the light has a say too


@dataclass(frozen=True)
class Batch:
    tone: Tensor
    valleys: Tensor
    conditions: Tensor
    detail: Tensor  # log RGB, less the tone
    weight: Tensor


class Skins:
    def __init__(self, work: Path, bundle: Bundle) -> None:
        rows, ages, sharp = [], [], []
        for one in read_portraits(work, SETS, bundle):
            skin = one.complexion
            weight = skin.seen * painted_zone(skin.atlas)
            planes = skin.tone.transpose(2, 0, 1), skin.valleys.astype(np.float16), skin.rgb.transpose(2, 0, 1)
            settings = conditions(skin, one.age, one.female)
            rows.append([*planes, (weight[None] * 255).astype(np.uint8), settings])
            ages.append(one.age)
            sharp.append(one.is_sharp)
        self.columns = [torch.as_tensor(np.array(column)) for column in zip(*rows, strict=True)]
        crowding = np.bincount(bands := np.sqrt(ages).astype(int))[bands]
        favour = np.where(np.array(ages) >= OLD_AGE, OLD_WEIGHT, 1) * np.where(sharp, SHARP_WEIGHT, 1)
        self.chances = torch.as_tensor(favour / np.sqrt(crowding))

    def draw(self, count: int) -> Batch:
        index, flip = torch.multinomial(self.chances, count, True), chance(0.5, count, 1, 1, 1)
        *planes, settings = (column[index].float() for column in self.columns)
        tone, valleys, rgb, weight = (torch.where(flip, plane.flip(3), plane) for plane in planes)
        settings[:, YAW] *= 1 - 2 * flip.flatten()
        detail = (rgb + DARK_FLOOR).log() - functional.interpolate(tone, (HEIGHT, WIDTH), mode="bilinear")
        depth = functional.interpolate(torch.randn(count, 1, 5, 3) * DEPTH_DOUBT, (HEIGHT, WIDTH), mode="bilinear")
        tone = tone + uniform(-0.1, 0.1, count, 1, 1, 1) + 0.03 * torch.randn(count, 3, 1, 1)
        tone, valleys = (x.contiguous(memory_format=torch.channels_last) for x in (tone, valleys * depth.exp()))
        return Batch(tone, valleys, settings, detail, weight / 255)
