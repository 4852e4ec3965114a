"""For the refiner: a face moved along the paper's trend to another age, beside a real face of that age."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facecore.aging.predict.age_groups import at_age
from facecore.aging.predict.trend import Trend
from facecore.aging.skin.refiner import conditions
from facecore.aging.zones import painted_zone, soft_region
from facecore.appearance.model import SHAPE_MODES, AppearanceModel
from facecore.bundle import Bundle
from facecore.face.texture import TEXTURE_FACE_PX
from facecore.face.windows import OLDEST_AGE
from facecore.geometry import regions
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import DARK_FLOOR
from facecore.geometry.mesh import Mesh
from facecore.training.beardedness import beardedness
from facecore.training.networks.pool import chance, uniform
from facecore.training.packing import decoded, read_textures

SETS = ["utkface", "fairface", "officials", "london"]
HEIGHT, WIDTH = 208, 160
GLASSES_ROWS = slice(17, 32)  # of the quarter-size mask
AGE_TOLERANCE = 0.025  # in the square root of age / 100
LIKENESS_WEIGHT = 1.5  # how much more a change costs on the features that a person is known by


@dataclass(frozen=True)
class Batch:
    guided: Tensor
    real: Tensor
    conditions: Tensor
    paintable: Tensor
    shared: Tensor  # skin that both faces show, so that a fringe says nothing about which is real


class AgePairs:
    def __init__(self, work: Path, bundle: Bundle) -> None:
        columns = read_textures(work, SETS)

        def column(key: str) -> np.ndarray:
            return columns[key].astype(np.float32)

        atlas = Atlas(bundle.model("mesh", Mesh), TEXTURE_FACE_PX)
        rgb = np.array(list(decoded(columns)))
        visible = np.array(list(decoded(columns, "visible", cv2.IMREAD_GRAYSCALE)))
        visible[columns["glasses"], GLASSES_ROWS] = 0
        self.rgb, self.visible = torch.as_tensor(rgb), torch.as_tensor(visible)
        beard = [beardedness(*face, atlas) for face in zip(rgb, columns["skin"], strict=True)]
        age, self.female = column("age"), torch.as_tensor(column("female"))
        self.glasses = torch.as_tensor(columns["glasses"])
        self.years = torch.as_tensor(age).round().long()
        self.root_age = torch.as_tensor(conditions(age, age, age)[0])
        # A face is shown beside one of like expression, tone, beard and sharpness, so that only age tells them apart.
        pose_expression, (red, green, blue) = column("pose_expression"), np.log(column("skin") + DARK_FLOOR).T
        traits = np.c_[pose_expression[:, [0, 1, 4]], green, red - blue, column("sharpness"), beard]
        self.traits = torch.as_tensor((traits - traits.mean(0)) / traits.std(0) * [1, 1, 0.7, 1, 0.6, 1.2, 1.2]).float()
        crowding = np.bincount(bands := (np.sqrt(age) * 1.5).astype(int))[bands]
        self.weight = torch.as_tensor(crowding**-0.4 * np.where(age < 3, 0.4, 1) * column("sharpness"))

        self.zone = torch.as_tensor(painted_zone(atlas))
        features = soft_region(atlas, [*regions.BROWS, regions.NOSTRILS, regions.LIPS], 0.01, 0.01)
        self.likeness = torch.as_tensor(1 + LIKENESS_WEIGHT * features)
        texture = AppearanceModel.load(bundle).texture
        self.modes = torch.as_tensor(texture.modes * texture.unit)
        means = np.array([bundle.model(f"trends.{sex}", Trend).means[..., SHAPE_MODES:] for sex in ("male", "female")])
        yearly = [at_age(np.moveaxis(means, 2, 0), year) for year in range(OLDEST_AGE + 1)]
        self.trend = torch.as_tensor(np.array(yearly)).float()  # years x sexes x looks x modes

    def draw(self, count: int) -> Batch:
        source, wanted = torch.multinomial(self.weight, count, True), uniform(0.13, 0.95, count)
        misfit = (
            ((self.root_age - wanted[:, None]) / AGE_TOLERANCE) ** 2 / 2
            + 2 * (self.glasses & ~self.glasses[source, None])
            + 50 * (self.female != self.female[source, None])
            + torch.cdist(self.traits[source], self.traits) ** 2 / 2
        )
        target = (misfit + torch.empty_like(misfit).exponential_().log()).argmin(1)
        (levels, visible), (real, real_visible) = self._textures(source), self._textures(target)
        sex, look = self.female[source].long(), torch.randint(self.trend.shape[2], (count,))
        code = self.trend[self.years[target], sex, look] - self.trend[self.years[source], sex, look]
        ratio = functional.interpolate(
            (code @ self.modes).view(count, 1, HEIGHT // 2, -1), scale_factor=2.0, mode="bilinear"
        )
        paintable = visible * self.zone
        return Batch(
            (levels + ratio * paintable).contiguous(memory_format=torch.channels_last),
            real,
            torch.stack([self.root_age[source], self.root_age[target], self.female[source]], 1),
            paintable,
            torch.minimum(paintable, real_visible),
        )

    def _textures(self, index: Tensor) -> tuple[Tensor, Tensor]:
        flip = chance(0.5, len(index), 1, 1, 1)
        levels = (self.rgb[index].permute(0, 3, 1, 2) + DARK_FLOOR).log() + uniform(-0.12, 0.08, len(index), 1, 1, 1)
        visible = functional.interpolate(self.visible[index, None] / 255, (HEIGHT, WIDTH), mode="bilinear")
        return torch.where(flip, levels.flip(3), levels), torch.where(flip, visible.flip(3), visible)
