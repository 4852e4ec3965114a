"""Label what people have not: the everyday photos, and beards.

Both are read off the patches of DINOv2 (Oquab et al. 2023), whose features carry over from a few hundred
celebrities to children, the old and odd hats far better than the parser's own. Its patches are coarse, so it labels
only where it is sure, and edges are left to the manual masks.
"""

import dataclasses
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel

from facecore.face.parts import BLANK_LEVEL, FACE_PARTS, GLASSES_PARTS, HINT_COUNT, Part, hints
from facecore.geometry import regions
from facecore.geometry.align import Frame, resample
from facecore.geometry.filters import grown, log_levels
from facecore.geometry.warp import pixel_places
from facecore.training.networks.parser import IMAGENET_SPREAD, allowed_parts
from facecore.training.parsing.collage import rarity
from facecore.training.parsing.completion import may_have_beard, with_beard, with_lenses, with_teeth
from facecore.training.parsing.heads import EVERYDAY_SETS, MANUAL_SETS, LabelledHead, read_heads, write_heads
from facecore.training.parsing.manual import ANY_FACE, NOT_HAIR, UNKNOWN

PRETRAINED = "facebook/dinov2-small"
PATCH_PX, FEATURES, CELLS = 14, 384, 2  # the probe gives CELLS by CELLS answers for a patch
PATCHES_PER_FACE = 7
LESSONS = {"celebamask": 520, "figaro": 110}  # heads that the probe learns from
PROBE_STEPS = 1200
SURE, SURE_NOT_HAIR = 0.88, 0.04
JAW_VIEW, JAW_PATCHES_WH, JAW_LAYERS = Frame(-0.5 - 0.1j, 1 / 13), (13, 11), 8  # from patches to face heights
BEARDED_SHARE, SHAVEN_SHARE = 0.1, 0.3  # of men, by how dark and rough the chin is: the first examples of each


class Patches:
    def __init__(self, layers: int = 12) -> None:
        self.network = AutoModel.from_pretrained(PRETRAINED, num_hidden_layers=layers).eval()

    @torch.no_grad()
    def of(self, head: LabelledHead, view: Frame, size_wh: tuple[int, int]) -> Tensor:
        """Return features, rows by columns, of a view whose frame takes patches to face heights."""
        to_picture = head.frame @ view @ Frame.coarser(PATCH_PX).inverse()
        rgb = resample(head.rgb, to_picture, (size_wh[0] * PATCH_PX, size_wh[1] * PATCH_PX))
        pixels = (torch.as_tensor(rgb).permute(2, 0, 1)[None] - BLANK_LEVEL) / IMAGENET_SPREAD
        return self.network(pixels).last_hidden_state[0, 1:].unflatten(0, size_wh[::-1])


def _whole_view(head: LabelledHead) -> tuple[Frame, tuple[int, int]]:
    """Return the view, in patches, that covers a head's picture."""
    step = head.frame.scale / PATCHES_PER_FACE
    width, height = (max(1, round(side / step)) for side in head.rgb.shape[1::-1])
    return head.frame.inverse() @ Frame.coarser(step), (width, height)


def _probe_input(patches: Patches, head: LabelledHead) -> Tensor:
    view, (width, height) = _whole_view(head)
    planes = hints(view @ Frame.coarser(4).inverse(), (4 * width, 4 * height), head.shape, head.neighbours)
    return torch.cat([patches.of(head, view, (width, height)).permute(2, 0, 1) * 0.5, torch.as_tensor(planes)])[None]


def _fit_probe(patches: Patches, heads: list[LabelledHead]) -> nn.Module:
    probe = nn.Sequential(
        nn.Dropout2d(0.1),
        nn.Conv2d(FEATURES + HINT_COUNT, 96, 1),
        nn.GELU(),
        nn.Conv2d(96, len(Part) * CELLS**2, 3, 1, 1, padding_mode="replicate"),
        nn.PixelShuffle(CELLS),
    )
    lessons = []
    for head in tqdm(heads, "probe", unit="head", mininterval=10):
        view, size_wh = _whole_view(head)
        fine = head.frame @ view @ Frame.coarser(2 * CELLS).inverse()
        flags, size = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, [2 * CELLS * side for side in size_wh]
        labels = cv2.warpAffine(head.labels, fine.matrix, size, flags=flags, borderValue=(UNKNOWN,))
        lessons.append((_probe_input(patches, head), torch.as_tensor(labels).long()))
    optimiser, allowed = torch.optim.AdamW(probe.parameters(), weight_decay=0.1), allowed_parts()
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=PROBE_STEPS)
    for _ in range(PROBE_STEPS):
        optimiser.zero_grad()
        for features, labels in (lessons[index] for index in torch.randint(len(lessons), (4,))):
            chances = functional.interpolate(probe(features), scale_factor=2.0, mode="bilinear")[0].softmax(0)
            right = (chances.permute(1, 2, 0) * allowed[labels]).sum(-1)
            (-(right + 1e-6).log().mean()).backward()
        optimiser.step()
        schedule.step()
    return probe.eval()


def _over_picture(plane: np.ndarray, view: Frame, head: LabelledHead, border: int) -> np.ndarray:
    return resample(plane, (head.frame @ view).inverse(), head.rgb.shape[1::-1], border)


@torch.no_grad()
def _labelled(patches: Patches, probe: nn.Module, head: LabelledHead) -> LabelledHead:
    cells = _whole_view(head)[0] @ Frame.coarser(CELLS).inverse()
    planes = probe(_probe_input(patches, head))[0].softmax(0).numpy()
    chances = np.array([_over_picture(plane, cells, head, cv2.BORDER_REPLICATE) for plane in planes])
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
    places = pixel_places(labels.shape)
    own = np.linalg.norm(head.frame.inward(places), axis=-1)
    for neighbour in head.neighbours:  # the probe has seen few neighbours
        lead = own - np.linalg.norm((head.frame @ neighbour).inward(places), axis=-1)
        labels[(lead > -0.15) & (labels != Part.OTHER) & (own > 0.55)] = UNKNOWN
        labels[lead > 0.45] = Part.OTHER
    return dataclasses.replace(head, labels=labels)


def _jaw_zones(head: LabelledHead) -> tuple[np.ndarray, np.ndarray]:
    """Return the patches that any full beard covers, and those that none does."""
    points, shape_hw = JAW_VIEW.inward(head.shape), JAW_PATCHES_WH[::-1]
    x, y = JAW_VIEW.outward(pixel_places(shape_hw)).transpose(2, 0, 1)
    beard, lips = (regions.region_mask(points, [outline], shape_hw) for outline in (regions.BEARD, regions.LIPS))
    chin_x, chin_y = head.shape[regions.CHIN]
    core = (beard > 0.9) & (lips < 0.3) & (np.abs(x - chin_x) < 0.2) & (y < chin_y - 0.03) & (y > 0.1)
    return core, (y < 0.03) | (y > chin_y + 0.22)


def _whiskers(head: LabelledHead) -> float:
    """Return how much darker and rougher the chin is than the cheeks."""
    levels = log_levels(head.rgb[..., 1])
    rough, points = np.abs(cv2.Laplacian(levels, cv2.CV_32F)), head.frame.outward(head.shape)
    chin, cheeks = (regions.region_mask(points, o, levels.shape) > 0.9 for o in ([regions.CHIN_PAD], regions.CHEEKS))
    if not (chin.any() and cheeks.any()):
        return 0.0
    darker = np.median(levels[cheeks]) - np.median(levels[chin])
    return float(0.7 * darker + np.log((np.median(rough[chin]) + 0.01) / (np.median(rough[cheeks]) + 0.01)))


def _beard_chances(men: list[LabelledHead], women: list[LabelledHead]) -> np.ndarray:
    """Return each man's chance of beard at each patch, from a linear classifier that teaches itself."""
    patches, heads = Patches(JAW_LAYERS), men + women
    features = np.array(
        [patches.of(h, JAW_VIEW, JAW_PATCHES_WH).numpy() for h in tqdm(heads, "beards", mininterval=10)]
    )
    core, never = np.array([_jaw_zones(head) for head in heads]).transpose(1, 0, 2, 3)
    scores, chances = np.array([_whiskers(head) for head in men]), np.zeros(core.shape)
    sample = np.random.default_rng(0).random(core.shape) < 0.25
    for round_index in range(3):
        low, high = np.quantile(scores, [SHAVEN_SHARE, 1 - BEARDED_SHARE * (1 + 0.3 * round_index)])
        bearded = np.r_[scores > high, [False] * len(women)][:, None, None]
        shaven = np.r_[scores < low, [True] * len(women)][:, None, None]
        beard = bearded & ~never & ((chances > 0.6) if round_index else core)
        known = beard | (shaven & sample) | (bearded & never)
        classifier = LogisticRegression(C=0.01, max_iter=300).fit(features[known], beard[known])
        odds = features @ classifier.coef_[0].astype(np.float32) + classifier.intercept_[0]
        chances = 1 / (1 + np.exp(-odds))
        scores = ((chances * core).sum((1, 2)) / (core.sum((1, 2)) + 1))[: len(men)]
    return chances[: len(men)].astype(np.float32)


def complete_labels(work: Path) -> None:
    """Write each set of heads again, with all the labels that the parser learns from."""
    torch.manual_seed(0)
    sets = {name: [with_lenses(with_teeth(head)) for head in read_heads(work, name)] for name in MANUAL_SETS}
    random, patches, lessons = np.random.default_rng(0), Patches(), []
    for name, count in LESSONS.items():
        weights = np.array([rarity(head) for head in sets[name]]) ** 2
        lessons += [sets[name][i] for i in random.choice(len(weights), count, False, weights / weights.sum())]
    probe = _fit_probe(patches, lessons)
    for name in EVERYDAY_SETS:
        sets[name] = [_labelled(patches, probe, head) for head in tqdm(read_heads(work, name), name, mininterval=10)]
    everyone = [head for name in sets if name != "figaro" for head in sets[name]]
    men = [head for head in everyone if may_have_beard(head)]
    women = [head for head in everyone if not head.male][::12]
    bearded = {
        man: with_beard(man, _over_picture(chance, JAW_VIEW, man, cv2.BORDER_CONSTANT))
        for man, chance in zip(men, _beard_chances(men, women), strict=True)
    }
    for name, heads in sets.items():
        write_heads(work, f"{name}.taught", [bearded.get(head, head) for head in heads])
