"""Build the detail bank: unwrap old faces, cut out all but skin, and bring their creases to one depth.

donors.csv names the regions of each face that are clean, sharp and well lined. It is model-labelled.
"""

import dataclasses
from pathlib import Path

import cv2
import numpy as np

from facecore.aging.skin.complexion import COMPLEXION_FACE_PX, TONE_FACE, Complexion, valleys
from facecore.aging.skin.detail import (
    BANK_FACE_PX,
    COLUMNS,
    CREPE_LEVELS,
    LEVELS_PER_LOG,
    REGIONS,
    ROWS,
    DetailBank,
    detail_ratio,
)
from facecore.aging.zones import soft_region
from facecore.bundle import Bundle
from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, resized
from facecore.training.datasets import read_table
from facecore.training.packing import joined
from facecore.training.skin.crepe import crepe, drawn_out, lie_of
from facecore.training.skin.portraits import SHARP_SETS, Portrait, read_portraits

PHOTOGRAPHS = ["officials", "ciplab", "helen"]
YOUNGEST_DONOR, LINED_AGE = 45, 40
LINE_DEPTH = 0.006  # log brightness: the mean of the finer valleys, as on real faces of 75 in a usual light
EVENING_REACH, EVENING = 0.2, 0.6  # face heights; how far both sides' creases are brought to one depth
DARKEST, BRIGHTEST = 0.45, 0.18  # log brightness; beyond these is the donor's lamp
# Combing along the lines takes out a donor's spots and stubble, which on another face are dirt. Face heights; share.
COMB_REACH, COMB_LENGTH, COMBED_SHARE = 0.022, 0.016, 0.8
HAIR_CLEARANCE = 0.025  # face heights; nearer, hair's shadow passes for a crease


def build_bank(work: Path, bundle: Bundle) -> None:
    listed = {row["file"]: row["regions"].split() for row in read_table(Path(__file__).parent, "donors.csv")}
    old = [one for one in read_portraits(work, SHARP_SETS, bundle, YOUNGEST_DONOR) if one.source in listed]
    donors = {one.source: one for one in sorted(old, key=lambda one: one.estimated_age)}.values()  # a photo's oldest
    usable = np.zeros((len(donors), ROWS, COLUMNS), bool)
    for patches, donor in zip(usable, donors, strict=True):
        for region in listed[donor.source]:
            patches[REGIONS[region]] = True
    bank = DetailBank(
        **joined("layers", [_layer(donor) for donor in donors]),
        usable=usable,
        female=np.array([donor.female for donor in donors]),
        smiles=np.array([donor.complexion.smile for donor in donors]),
        depth_weights=fit_depth([one.complexion for one in read_portraits(work, PHOTOGRAPHS, bundle, LINED_AGE)]),
        crepe=np.zeros(0),
    )
    lines = crepe(np.array([bank.layer(donor) for donor in range(len(donors))]), np.random.default_rng(0))
    bank = dataclasses.replace(bank, crepe=np.rint(lines * CREPE_LEVELS).clip(-127, 127).astype(np.int8))
    bundle.write_model("donors", bank, SHARP_SETS)


def _layer(donor: Portrait) -> bytes:
    skin = donor.complexion_at(BANK_FACE_PX)
    seen = np.maximum(skin.seen, soft_region(skin.atlas, [*regions.EYES, regions.LIPS], 0.03, 0.005))
    weight = skin.lined * blur(grown(seen, -HAIR_CLEARANCE * BANK_FACE_PX), HAIR_CLEARANCE * BANK_FACE_PX / 2)
    detail = detail_ratio(skin.brightness, BANK_FACE_PX) * weight
    detail += COMBED_SHARE * (drawn_out(detail, lie_of(detail[None], COMB_REACH)[0], COMB_LENGTH) - detail)
    small_hw = [side * COMPLEXION_FACE_PX // BANK_FACE_PX for side in detail.shape]
    lines, where = valleys(resized(detail, tuple(small_hw)))[0], resized(weight, tuple(small_hw)) ** 2 + 1e-9
    near, overall = local_mean(lines, where, EVENING_REACH * COMPLEXION_FACE_PX), np.average(lines, weights=where)
    detail *= resized(LINE_DEPTH / (near**EVENING * overall ** (1 - EVENING)), detail.shape)
    most = np.where(detail > 0, BRIGHTEST, DARKEST)
    levels = np.clip(most * np.tanh(detail / most) * LEVELS_PER_LOG + 128.5, 0, 255).astype(np.uint8)
    return cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def fit_depth(skins: list[Complexion]) -> np.ndarray:
    """Regress the log depth of real lines on the light, place by place, so that each place's own depth drops out."""
    coarse_hw = skins[0].tone.shape
    measures = np.array([skin.light_measures[:, *TONE_FACE] for skin in skins])
    seen = np.array([resized(skin.lined, coarse_hw)[TONE_FACE] for skin in skins])[:, None] > 0.9
    lines = [local_mean(skin.valleys[0], skin.lined**2 + 1e-9, 0.04 * COMPLEXION_FACE_PX) for skin in skins]
    table = np.concatenate([measures, np.log([resized(one, coarse_hw)[None, *TONE_FACE] + 3e-4 for one in lines])], 1)
    table -= (table * seen).sum(0) / (seen.sum(0) + 1e-9)
    rows = np.moveaxis(table, 1, -1)[seen[:, 0]]
    weights = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0]
    return np.r_[weights, -weights @ measures.mean((0, 2, 3))]
