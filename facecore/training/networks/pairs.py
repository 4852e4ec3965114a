"""For the finisher: a face redrawn at another age, beside a real face of that age and of like looks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from facecore.aging.predict.age_groups import at_age
from facecore.aging.predict.trend import LOOKS, Trend
from facecore.aging.schedule import CREASES, between
from facecore.aging.skin import finisher
from facecore.aging.skin.complexion import COMPLEXION_FACE_PX, TONE_FACE
from facecore.aging.skin.creases import SEARCH_AGE, Creases
from facecore.aging.skin.detail import DetailBank
from facecore.aging.skin.redrawing import OwnSkin
from facecore.aging.zones import crease_zone, finished_zone, soft_region
from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel
from facecore.bundle import Bundle
from facecore.face.parts import GLASSES_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import DARK_FLOOR
from facecore.geometry.mesh import Mesh
from facecore.training.networks.pool import chance, uniform
from facecore.training.skin.portraits import SETS, Portrait, read_portraits

HEIGHT, WIDTH = finisher.FINISHED_ROWS.stop, COMPLEXION_FACE_PX
ROWS = finisher.FINISHED_ROWS
# From which ages, to which ages, and for how many of those faces. A sharp face goes twice as often.
JOURNEYS = [
    ((16, 45), (58, 90), 0.55),
    ((16, 45), (35, 60), 0.17),
    ((45, 70), (70, 92), 0.08),
    ((1, 14), (20, 40), 0.35),
    ((1, 14), (10, 20), 0.12),
    ((1, 14), (40, 85), 0.07),
    ((48, 100), (18, 42), 0.15),
    ((16, 50), (4, 14), 0.16),
    ((5, 100), (2, 60), 0.04),
]
AGE_TOLERANCE = 0.02  # in the square root of age / 100
LIKENESS_WEIGHT = 1.5  # how much more a change costs on the features that a person is known by
# Expression, pose, tone, warmth, sharpness, a large photo, beard and glasses: only age may tell a pair apart.
TRAIT_WEIGHTS = [0.9, 0.9, 0.5, 0.4, 0.6, 1.0, 0.4, 0.9, 0.8, 0.7, 0.9]


@dataclass(frozen=True)
class Batch:
    own: Tensor  # log RGB
    redrawn: Tensor  # the same at another age
    uncovered: Tensor  # and as the finisher sees it
    real: Tensor
    conditions: Tensor
    paintable: Tensor
    shared: Tensor  # what both faces show, so that a fringe says nothing about which is real


class AgePairs:
    def __init__(self, work: Path, bundle: Bundle) -> None:
        random, faces, journeys = np.random.default_rng(0), [], []
        for index, one in enumerate(tqdm(read_portraits(work, SETS, bundle), "redrawing", mininterval=10)):
            skin, age = one.complexion, one.estimated_age
            planes = skin.rgb[ROWS].transpose(2, 0, 1), (skin.seen[None, ROWS] * 255).astype(np.uint8)
            looks_age = (one.age + age) / 2
            faces.append([*planes, skin.tone[: HEIGHT // 4].transpose(2, 0, 1), _traits(one), looks_age, one.female])
            targets = [
                random.uniform(*to)
                for (least, most), to, share in JOURNEYS
                if least <= age < most and random.random() < share * (1 + one.is_sharp)
            ]
            own = OwnSkin.of(skin, age, one.female, bundle) if targets else None
            journeys += [[index, *_redrawn(own, target, random, bundle)] for target in targets if own]
        self.rgb, self.seen, self.tone, traits, ages, self.female = _columns(faces)
        self.sources, self.ratios, self.conditions = _columns(journeys)
        self.root_age = (ages / 100).sqrt().float()
        self.traits = ((traits - traits.mean(0)) / (traits.std(0) + 1e-6) * torch.tensor(TRAIT_WEIGHTS)).float()

        atlas = atlas_of(bundle.model("mesh", Mesh), COMPLEXION_FACE_PX)
        self.zone = torch.as_tensor(finished_zone(atlas))
        self.plain = torch.as_tensor(crease_zone(atlas))[None, None]
        features = soft_region(atlas, [*regions.BROWS, regions.NOSTRILS, regions.LIPS], 0.01, 0.01)
        self.likeness = torch.as_tensor(1 + LIKENESS_WEIGHT * features)

    def draw(self, count: int) -> Batch:
        journey = torch.randint(len(self.sources), (count,))
        source, conditions = self.sources[journey], self.conditions[journey]
        misfit = (
            ((self.root_age - conditions[:, 1:2]) / AGE_TOLERANCE) ** 2 / 2
            + 50 * (self.female != self.female[source, None])
            + torch.cdist(self.traits[source], self.traits) ** 2 / 2
        )
        target = (misfit + torch.empty_like(misfit).exponential_().log()).argmin(1)
        flip, exposure = chance(0.5, count, 1, 1, 1), uniform(-0.12, 0.08, count, 1, 1, 1)
        own, tone, seen, ratio, real, real_seen = (
            torch.where(flip, plane.flip(3), plane).contiguous(memory_format=torch.channels_last)
            for plane in (
                (self.rgb[source] + DARK_FLOOR).log() + exposure,
                functional.interpolate(self.tone[source], (HEIGHT, WIDTH), mode="bilinear") + exposure,
                self.seen[source] / 255,
                self.ratios[journey].float(),
                (self.rgb[target] + DARK_FLOOR).log(),
                self.seen[target] / 255,
            )
        )
        paintable, ratio = seen * self.zone, ratio * seen
        uncovered = tone + (own - tone) * seen + ratio
        return Batch(own, own + ratio, uncovered, real, conditions, paintable, torch.minimum(seen, real_seen))


def _columns(rows: list[list]) -> list[Tensor]:
    return [torch.as_tensor(np.array(column)) for column in zip(*rows, strict=True)]


def _traits(one: Portrait) -> list[float]:
    skin = one.complexion
    red, green, blue = skin.tone[TONE_FACE].mean((0, 1))
    beard, glasses = one.share_of(Part.BEARD) ** 0.5, one.share_of(*GLASSES_PARTS) ** 0.5
    smile, opening, yaw, pitch, width = skin.expression
    return [smile, opening, abs(yaw), pitch, width, green, red - blue, skin.sharpness, one.is_sharp, beard, glasses]


def _redrawn(own: OwnSkin, age: float, random: np.random.Generator, bundle: Bundle) -> tuple[np.ndarray, np.ndarray]:
    """Return the redrawing's ratio and the finisher's conditions, by any look's trend and any variation's creases."""
    skin = own.skin
    sex, depth = "female" if own.female else "male", between(CREASES, own.age, age)
    means = bundle.model(f"trends.{sex}", Trend).means[random.integers(LOOKS)]

    def trend(to_age: float) -> np.ndarray:
        change = AppearanceModel.load(bundle).change((at_age(means, to_age) - at_age(means, own.age)).astype("f4"))[1]
        return change.reshape(atlas_of(skin.atlas.mesh, APPEARANCE_FACE_PX).size_wh[::-1])

    added = np.zeros_like(skin.valleys)
    if depth > 0:
        bank = bundle.model("donors", DetailBank)
        added = depth * Creases.search(skin, trend(SEARCH_AGE), sex, int(random.integers(4)), bank).lit(skin, bank)[1]
    ratio = own.redrawn(age, added, trend(age)).ratio[ROWS]
    return ratio.transpose(2, 0, 1).astype(np.float16), finisher.conditions(own.age, age, own.female)
