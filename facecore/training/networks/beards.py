"""Mark beards, which no set of masks does.

`beards.csv` says which of some men have a beard, a moustache or neither; it is model-labelled. A linear classifier of
DINOv2's patches learns from them where the whiskers are, and then from the other men of whom it is sure.
"""

import csv
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from facecore.geometry import regions
from facecore.geometry.align import Frame, resample
from facecore.geometry.warp import pixel_places
from facecore.training.networks.patches import PATCH_PX, Patches
from facecore.training.parsing.completion import may_have_beard, with_beard
from facecore.training.parsing.heads import LabelledHead

VIEW, PATCHES_WH, LAYER = Frame(-0.5 - 0.1j, 1 / 13), (13, 11), 8  # from patches to face heights
EVERY_NTH_WOMAN, ROUNDS = 12, 3
SURELY = 0.1, 0.8  # mean chance over the chin and upper lip: shaven, and bearded
SHAVEN_SAMPLE, BEARD_WEIGHT = 0.25, 1.5


def _zones(head: LabelledHead) -> list[np.ndarray]:
    """Return the patches that any beard covers, that any moustache does, and that neither does."""
    shape, (x, y) = head.shape, VIEW.outward(pixel_places(PATCHES_WH[::-1])).transpose(2, 0, 1)
    beard, lips = (regions.region_mask(VIEW.inward(shape), [o], x.shape) for o in (regions.BEARD, regions.LIPS))
    (chin_x, chin_y), mouth = shape[regions.CHIN], shape[regions.LIPS]
    chin = (beard > 0.6) & (lips < 0.1) & (np.abs(x - chin_x) < 0.13) & (y > chin_y - 0.11)
    corner, top = shape[regions.MOUTH_CORNERS].T, mouth[mouth[:, 1].argmin()]
    lip_y = np.interp(x, [corner[0, 0], top[0], corner[0, 1]], [corner[1, 0] - 0.03, top[1], corner[1, 1] - 0.03])
    moustache = (np.abs(y - lip_y + 0.025) < 0.04) & (x > corner[0, 0] + 0.02) & (x < corner[0, 1] - 0.02)
    bare = regions.region_mask(VIEW.inward(shape), [regions.NOSE, *regions.CHEEKS], x.shape) > 0.7
    return [chin, moustache, ((y < 0.03) | (y > chin_y + 0.3) | bare) & ~moustache]


def _features(patches: Patches, head: LabelledHead) -> np.ndarray:
    size_wh = PATCHES_WH[0] * PATCH_PX, PATCHES_WH[1] * PATCH_PX
    rgb = resample(head.rgb, head.frame @ VIEW @ Frame.coarser(PATCH_PX).inverse(), size_wh)
    features = patches.of(torch.as_tensor(rgb).permute(2, 0, 1)[None].float(), PATCHES_WH[::-1])
    return features[0].permute(1, 2, 0).cpu().numpy()


def _chances(heads: list[LabelledHead], features: np.ndarray) -> np.ndarray:
    with Path(__file__).with_name("beards.csv").open() as table:
        listed = {row["file"]: row["whiskers"] for row in csv.DictReader(table)}
    given = kinds = np.array([listed.get(head.file, "" if head.male else "none") for head in heads], "U9")
    chin, moustache, never = np.array([_zones(head) for head in heads]).transpose(1, 0, 2, 3)
    sample, chances = np.random.default_rng(0).random(chin.shape) < SHAVEN_SAMPLE, np.zeros(chin.shape)
    for _ in range(ROUNDS):
        bearded, moustached, shaven = (kinds[:, None, None] == kind for kind in ("beard", "moustache", "none"))
        whiskers = (bearded & (chin | (~never & (chances > 0.75)))) | ((bearded | moustached) & moustache)
        known = whiskers | (shaven & (sample | moustache)) | (never & (bearded | moustached) & sample)
        classifier = LogisticRegression(C=0.01, max_iter=300, class_weight={0: 1, 1: BEARD_WEIGHT})
        classifier.fit(features[known], whiskers[known])
        chances = 1 / (1 + np.exp(-features @ classifier.coef_[0].astype(np.float32) - classifier.intercept_[0]))
        scores = np.array([(chances * zone).sum((1, 2)) / (zone.sum((1, 2)) + 1e-6) for zone in (chin, moustache)])
        guessed = np.select([scores.max(0) < SURELY[0], scores.min(0) > SURELY[1]], ["none", "beard"], "")
        kinds = np.where(given == "", guessed, given)
    return (chances * (kinds != "none")[:, None, None]).astype(np.float32)


def with_beards(everyone: list[LabelledHead]) -> dict[LabelledHead, LabelledHead]:
    """Return each man's head with his beard marked."""
    men, patches = [head for head in everyone if may_have_beard(head)], Patches(LAYER)
    heads = men + [head for head in everyone if not head.male][::EVERY_NTH_WOMAN]
    chances = _chances(heads, np.array([_features(patches, head) for head in tqdm(heads, "beards", mininterval=10)]))
    return {
        man: with_beard(man, resample(chance, (man.frame @ VIEW).inverse(), man.rgb.shape[1::-1], cv2.BORDER_CONSTANT))
        for man, chance in zip(men, chances, strict=False)
    }
