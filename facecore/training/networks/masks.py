"""The mask network: face skin, body skin and hair, at half the size of its input."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.face.windows import MASK_CLASSES, MASK_WINDOW, OTHER
from facecore.geometry.align import Window
from facecore.training.mask_labels import UNKNOWN
from facecore.training.networks import augment, loop
from facecore.training.networks.layers import Backbone, TopDown
from facecore.training.networks.pool import FacelessScenes, LabelledFaces, chance, jittered, uniform, window_places

SETS = {
    "helen": 3,
    "officials": 5,
    "london": 2,
    "faker": 3,
    "sfhq_elderly": 4,
    "lfw": 1,
    "utkface": 0.4,
    "fairface": 0.6,
}
CROP = Window(MASK_WINDOW.side * 0.75, MASK_WINDOW.side_px * 3 // 4)  # the same scale; few photos fill the whole window
INPUT_SHAPES = [(1, 3, MASK_WINDOW.side_px, MASK_WINDOW.side_px)]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [16, 32, 48, 80, 112]
        self.backbone, self.top_down = Backbone(widths, [0, 1, 1, 1, 2]), TopDown(widths)
        self.head = nn.Conv2d(16, len(MASK_CLASSES), 1)

    def forward(self, rgb: Tensor) -> Tensor:
        return self.head(self.top_down(self.backbone(rgb))).float().log_softmax(1)


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    faces, scenes = LabelledFaces(work, bundle, SETS), FacelessScenes(work)
    count = loop.BATCH // 3

    def losses(done: float) -> dict[str, Tensor]:
        index, flip = torch.multinomial(faces.weight * faces.masked, count, True), chance(0.5, count)
        origin, axis = jittered(CROP, uniform(0.2, 1, count))
        origin = origin + torch.complex(uniform(-0.3, 0.3, count), uniform(-0.1, 0.6, count))
        places = window_places(origin, axis, CROP.side_px)
        rgb, classes, inside = faces.sample(index, places, flip)
        rgb = augment.surround(rgb, inside, scenes)
        cover = augment.occlude(rgb, places, faces.shape(index, flip), scenes, 0.15)
        classes = classes.masked_fill(~inside[:, 0], UNKNOWN).masked_fill(cover > 0.4, OTHER)
        with loop.half_precision():
            output = network(augment.weather(rgb))
        output = functional.interpolate(output, scale_factor=2.0, mode="bilinear").log_softmax(1)
        entropy = functional.nll_loss(output, classes.long(), ignore_index=UNKNOWN, reduction="none")
        return {"pixels": 5 * (entropy * (1 + cover)).mean()}

    loop.fit(network, losses, checkpoint, minutes, rate=4e-3, decay=0.05)
