"""Build the detail bank: unwrap old faces, cut out all but skin, and screen every patch."""

from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from facecore.aging.skin.detail import BANK_FACE_PX, BASE_BLUR, LEVELS_PER_LOG, PATCH_PX, DetailBank, patches
from facecore.aging.zones import crease_zone
from facecore.bundle import Bundle
from facecore.face.finder import describe
from facecore.face.parsing import Parsing
from facecore.face.texture import Texture
from facecore.geometry.atlas import NECK_BOTTOM, atlas_of
from facecore.geometry.filters import blur, grown, local_mean, log_levels, luminance
from facecore.geometry.mesh import Mesh
from facecore.photo import load_photo
from facecore.training.glasses import edge_features, wears_glasses
from facecore.training.labels import Label
from facecore.training.packing import joined
from facecore.training.textures import near_frontal

DONOR_SETS = ["sfhq_elderly", "officials"]
YOUNGEST_DONOR = 56
CREASE_DEPTH = 0.075  # root mean square of log brightness, to which every donor is brought
LEAST_CREASING = 0.024  # on forehead and cheeks; a donor with less has been retouched, or only smiles
PLAIN_PATCHES = [1, 1, 1, 3, 3, 5], [1, 2, 3, 1, 3, 2]
BRIGHTEST = 0.16  # log brightness; sparkle above this belongs to the donor's lamp
# The share of a patch that must be skin: less where hair and collars always intrude.
LEAST_SKIN = np.outer([0.45, 0.9, 0.9, 1, 1, 1, 0.8, 0.7, 0.45], [0.45, 0.8, 0.85, 0.8, 0.45])
MOST_BRISTLE = 0.75  # fine contrast over coarse: beardedness and stray hair have more than creases do
MOST_TINT = 0.09  # departure from the colour of the skin nearby: frames, jewellery, make-up
MOST_DEPTH = 2.4  # times the usual
LINED_SHARE, LEAST_CHOICE = 0.45, 5  # at each place, only the more lined of each sex's patches are kept
GLASSES_ROWS = slice(2, 4)


def build_bank(data: Path, work: Path, bundle: Bundle) -> None:
    labels = (label for name in DONOR_SETS for label in near_frontal(data, work, name, bundle.model("mesh", Mesh)))
    glasses = np.load(work / "textures" / "glasses.npz")["classifier"]
    donors = [
        _donor(data, label, glasses, bundle)
        for label in tqdm(labels, "bank", disable=None)
        if label.record.age >= YOUNGEST_DONOR
    ]
    layers, lines, female = (
        np.array(part, kind) for part, kind in zip(zip(*donors, strict=True), (object, float, bool), strict=True)
    )
    usable = np.zeros(lines.shape, bool)
    for sex in (female, ~female):
        rank = (-lines[sex]).argsort(0).argsort(0)
        usable[sex] = (lines[sex] > 0) & (rank < np.maximum(LINED_SHARE * (lines[sex] > 0).sum(0), LEAST_CHOICE))
    kept = usable.any((1, 2))
    bank = DetailBank(**joined("layers", list(layers[kept])), usable=usable[kept], female=female[kept])
    bundle.write_model("bank", bank, DONOR_SETS)


def _donor(data: Path, label: Label, glasses: np.ndarray, bundle: Bundle) -> tuple[bytes, np.ndarray, bool]:
    """Return the layer, how lined each patch is (0 if it failed screening), and whether the donor is a woman."""
    assert label.mesh is not None
    atlas = atlas_of(bundle.model("mesh", Mesh), BANK_FACE_PX, NECK_BOTTOM)
    face = describe(load_photo(data / label.record.file), label.mesh, bundle)
    points = atlas.with_rim(label.mesh)
    texture = Texture.of(face.photo, points, Parsing.of(face, bundle), atlas)
    zone, visible = crease_zone(atlas), blur(grown(texture.visible, -0.012 * BANK_FACE_PX), 0.01 * BANK_FACE_PX)
    weight = zone * visible

    def rms(plane: np.ndarray) -> np.ndarray:
        return np.sqrt(patches(plane**2 * weight).sum(-1) / (patches(weight).sum(-1) + 1))

    def relief(levels: np.ndarray) -> np.ndarray:
        return levels - local_mean(levels, weight**2, BASE_BLUR * BANK_FACE_PX)

    detail = relief(log_levels(luminance(texture.rgb)))
    gain = CREASE_DEPTH / np.sqrt(np.average(detail**2, weights=weight * atlas.face_weight + 1e-9))
    red, _, blue = cv2.split(blur(log_levels(texture.rgb), 1.5))
    tint, soft = relief(red - blue), blur(detail, 1.6)
    tint -= soft * np.sum(tint * soft * weight) / np.sum(soft**2 * weight + 1e-9)  # creases are redder: that is skin
    usable = (
        (patches(weight).sum(-1) > LEAST_SKIN * patches(zone).sum(-1))
        & (rms(detail - soft) < MOST_BRISTLE * rms(soft))
        & (rms(tint) < MOST_TINT)
        & (rms(detail) * gain < MOST_DEPTH * CREASE_DEPTH)
    )
    if wears_glasses(edge_features(cv2.resize(texture.rgb, None, fx=0.5, fy=0.5)), glasses):
        usable[GLASSES_ROWS] = False
    if np.median(rms(soft - blur(detail, 5))[PLAIN_PATCHES]) < LEAST_CREASING:
        usable[:] = False
    detail = np.where(detail > 0, BRIGHTEST * np.tanh(detail * gain / BRIGHTEST), detail * gain) * weight
    # A spoilt patch is replaced by its twin on the other side, and dropped if that is spoilt too.
    own = blur(np.kron(usable | ~usable[:, ::-1], np.ones((PATCH_PX,) * 2)).astype(np.float32), 4)
    detail, usable = own * detail + (1 - own) * detail[:, ::-1], usable | usable[:, ::-1]
    lines = rms(blur(detail, 1.0) - blur(detail, 4.0))
    levels = np.clip(detail * LEVELS_PER_LOG + 128.5, 0, 255).astype(np.uint8)
    sex = label.record.sex or face.sex
    return (
        cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes(),
        (lines + lines[:, ::-1]) * usable,
        sex == "female",
    )
