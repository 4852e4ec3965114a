"""Label the everyday photos, which people have not.

A decoder on DINOv2's features learns from the manual masks. It is too slow for users, and coarser than the parser, but
far harder to mislead. It labels only where it is sure.
"""

import dataclasses
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, HINT_COUNT, PARSER_FACE_PX, Part, hints
from facecore.geometry import regions
from facecore.geometry.align import Frame, resample
from facecore.geometry.filters import grown
from facecore.geometry.warp import pixel_places
from facecore.training.networks import loop
from facecore.training.networks.beards import with_beards
from facecore.training.networks.layers import Residual, conv
from facecore.training.networks.parser import drawn_batch, label_losses
from facecore.training.networks.patches import FEATURES, Patches
from facecore.training.parsing.collage import Collages
from facecore.training.parsing.completion import where_glasses_lie, with_lenses, with_teeth
from facecore.training.parsing.heads import EVERYDAY_SETS, MANUAL_SETS, LabelledHead, read_heads, write_heads
from facecore.training.parsing.manual import ANY_FACE, NOT_HAIR, UNKNOWN

LAYERS = 8, 12  # of DINOv2: one that knows textures, and one that knows things
PATCH_STEP_PX, CROP_PX = 10, 160  # of the parser's pixels
LESSON_BATCHES, BATCH, MINUTES = 300, 12, 3.0
SURE, SURE_NOT_HAIR = 0.8, 0.05


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Sequential(
            nn.Dropout2d(0.15), conv(len(LAYERS) * FEATURES + HINT_COUNT, 96, kernel=1), Residual(96), conv(96, 48)
        )
        self.edges = nn.Sequential(conv(3, 12, 2), conv(12, 25, 2))
        self.fine = nn.Sequential(conv(48 + 25 + HINT_COUNT, 48), conv(48, 32), nn.Conv2d(32, len(Part), 1))

    def forward(self, features: Tensor, rgb: Tensor, planes: Tensor) -> Tensor:
        """Return each part's log-odds, as finely as the parser does."""
        coarse = self.coarse(torch.cat([features, functional.adaptive_avg_pool2d(planes, features.shape[2:])], 1))
        coarse = functional.interpolate(coarse, planes.shape[2:], mode="bilinear")
        odds = self.fine(torch.cat([coarse, self.edges(rgb / 64 - 2), planes], 1))
        return functional.interpolate(odds.float(), scale_factor=2.0, mode="bilinear")


def _features(patches: Patches, rgb: Tensor) -> Tensor:
    return patches.of(rgb, (rgb.shape[2] // PATCH_STEP_PX, rgb.shape[3] // PATCH_STEP_PX))


def _trained_decoder(patches: Patches, collages: Collages, checkpoint: Path) -> Decoder:
    lessons: list[tuple[Tensor, ...]] = []
    for _ in tqdm(range(LESSON_BATCHES), "lessons", mininterval=10):
        rgb, planes, labels = drawn_batch(collages, CROP_PX, BATCH, 0.7)
        lessons += zip(_features(patches, rgb).half(), rgb.half(), planes.half(), labels, strict=True)
    decoder = Decoder()

    def losses(done: float) -> dict[str, Tensor]:
        chosen = (lessons[index] for index in torch.randint(len(lessons), (BATCH,)).tolist())
        *inputs, labels = map(torch.stack, zip(*chosen, strict=True))
        with loop.half_precision():
            odds = decoder(*(one.float().contiguous(memory_format=torch.channels_last) for one in inputs))
        return label_losses(odds, labels)

    loop.fit(decoder, losses, checkpoint, MINUTES, rate=4e-3, decay=0.1, orthogonal=True)
    return decoder.eval()


@torch.no_grad()
def _chances(patches: Patches, decoder: Decoder, head: LabelledHead) -> np.ndarray:
    """Return each part's chance over the head's picture."""
    step, multiple = head.frame.scale / PARSER_FACE_PX, 2 * PATCH_STEP_PX
    width, height = (max(1, round(side / step / multiple)) * multiple for side in head.rgb.shape[1::-1])
    grid = Frame.coarser(step)
    rgb = torch.as_tensor(resample(head.rgb, grid, (width, height))).permute(2, 0, 1)[None].float()
    planes = torch.as_tensor(hints(head.frame.inverse() @ grid, (width, height), head.shape, head.neighbours))[None]
    chances, back = decoder(_features(patches, rgb), rgb, planes)[0].softmax(0), (grid @ Frame.coarser(2)).inverse()
    return np.array([resample(plane, back, head.rgb.shape[1::-1]) for plane in chances.cpu().numpy()])


def _labelled(head: LabelledHead, chances: np.ndarray) -> LabelledHead:
    labels = np.full(head.labels.shape, UNKNOWN, np.uint8)
    labels[chances[Part.HAIR] < SURE_NOT_HAIR] = NOT_HAIR
    labels[chances[list(FACE_PARTS)].sum(0) > SURE] = ANY_FACE
    labels = np.where(chances.max(0) > SURE, chances.argmax(0), labels).astype(np.uint8)
    # Features and frames are thinner than a patch.
    outlines = [*regions.EYES, *regions.BROWS, regions.LIPS]
    features = grown(
        regions.region_mask(head.frame.outward(head.shape), outlines, labels.shape), 0.03 * head.frame.scale
    )
    labels[(features > 0) & np.isin(labels, FACE_PARTS)] = ANY_FACE
    labels[np.isin(labels, GLASSES_PARTS)] = NOT_HAIR
    labels[where_glasses_lie(head) & np.isin(labels, [*FACE_PARTS, ANY_FACE])] = NOT_HAIR  # it misses wire frames
    places = pixel_places(labels.shape)
    own = np.linalg.norm(head.frame.inward(places), axis=-1)
    for neighbour in head.neighbours:  # the manual masks have few
        lead = own - np.linalg.norm((head.frame @ neighbour).inward(places), axis=-1)
        labels[(lead > -0.15) & (labels != Part.OTHER) & (own > 0.55)] = UNKNOWN
        labels[lead > 0.45] = Part.OTHER
    return dataclasses.replace(head, labels=labels)


def complete_labels(work: Path) -> None:
    """Write each set of heads again, with all the labels that the parser learns from."""
    sets = {name: [with_lenses(with_teeth(head)) for head in read_heads(work, name)] for name in MANUAL_SETS}
    with torch.device(loop.DEVICE):
        patches, collages = Patches(*LAYERS), Collages(sets, work, np.random.default_rng(0))
        decoder = _trained_decoder(patches, collages, work / "heads" / "decoder.pt")
        for name in EVERYDAY_SETS:
            heads = tqdm(read_heads(work, name), name, mininterval=10)
            sets[name] = [_labelled(head, _chances(patches, decoder, head)) for head in heads]
    bearded = with_beards([head for name in sets if name != "figaro" for head in sets[name]])
    for name, heads in sets.items():
        write_heads(work, f"{name}.taught", [bearded.get(head, head) for head in heads])
