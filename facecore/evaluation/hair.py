"""How well hair is found and greyed, against people's masks on photos that the parser never saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from tqdm import tqdm

from facecore.aging.ager import reage
from facecore.bundle import default_bundle
from facecore.evaluation.protocol import Lab, percent
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.face.masks import fitted_mask
from facecore.face.parsing import Parsing
from facecore.face.parts import BODY_PARTS, FACE_PARTS, Part
from facecore.geometry.filters import grown, luminance
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.parsing.manual import NOT_HAIR, manual_labels

FROM_AGE, TO_AGE = 30, 80
GREYED_LEVELS, LABEL_ERROR_PX = 12, 4
DARK_HAIR_LEVEL = 80  # its median brightness
LEAST_AREA_PX = 500
SPOILT_HAT = 0.05


@dataclass(frozen=True)
class Greyed:
    """Shares for one photo; NaN where it has none of the thing."""

    hat: float
    spill: float  # of the greyed pixels, those outside the hair and skin
    dark_hair: float

    @classmethod
    def of(cls, face: Face, labels: np.ndarray, hairline: float | None) -> "Greyed":
        start = face.replace(age=FROM_AGE)
        on, off = (reage(start, TO_AGE, grey_hair=amount, hairline=hairline) for amount in (1, 0))
        greyed, own = (
            cv2.absdiff(on, off).max(2) > GREYED_LEVELS,
            np.isin(labels, [*FACE_PARTS, *BODY_PARTS, Part.HAIR]),
        )
        if (labels == NOT_HAIR).any():  # Figaro marks no skin, so the mesh stands in for it
            outline = cv2.convexHull(np.rint(face.landmarks[:, :2]).astype(np.int32))
            own |= cv2.fillConvexPoly(np.zeros_like(labels), outline, 1) > 0
        hat, outside, hair = (
            grown(area.view(np.uint8), -LABEL_ERROR_PX) > 0
            for area in (labels == Part.HEADWEAR, ~own, labels == Part.HAIR)
        )
        is_dark = hair.any() and np.median(luminance(face.photo)[hair]) < DARK_HAIR_LEVEL
        return cls(_share(greyed, hat), _share(outside, greyed), _share(greyed, hair & is_dark))


def _share(hits: np.ndarray, among: np.ndarray) -> float:
    return float(hits[among].mean()) if among.sum() >= LEAST_AREA_PX else np.nan


def _labelled_faces(lab: Lab, records: list[Record], name: str) -> Iterator[tuple[Face | None, np.ndarray]]:
    for record in tqdm(records, name, leave=False, disable=None):
        faces, labels = find_faces(lab.data / record.file), manual_labels(lab.data, record)
        assert labels is not None
        yield faces[0] if faces else None, labels


def overlaps(face: Face | None, labels: np.ndarray) -> list[float]:
    """Return the intersection over union of hair and of skin. The masks count a beard as skin."""
    found = []
    for wanted, parts in ((Part.HAIR, [Part.HAIR]), (Part.SKIN, [Part.SKIN, Part.BEARD])):
        truth, guess = labels == wanted, np.zeros(labels.shape, bool)
        if face:
            parsing = face.prepared(Parsing.of, default_bundle())
            guess = fitted_mask(parsing, face.photo, face.frame.scale, *parts) > 0.5
        found.append(np.sum(truth & guess) / np.sum(truth | guess) if truth.any() else np.nan)
    return found


def _greying_figures(name: str, shares: list[Greyed], most_spill: float, least_greyed: float) -> Iterator[Figure]:
    hats, spills, hair = (each[~np.isnan(each)] for each in np.array([list(vars(one).values()) for one in shares]).T)
    if len(hats):
        yield percent(f"{name}: hats with over 5% of their pixels greyed", hats > SPOILT_HAT, most=10)
    title = f"{name}: greyed pixels outside the hair and skin, worst tenth, %"
    yield Figure(title, 100 * np.quantile(spills, 0.9), len(spills), most=most_spill)
    yield Figure(f"{name}: dark hair greyed, worst tenth, %", 100 * np.quantile(hair, 0.1), len(hair), least_greyed)


def _both_hairlines(name: str, shares: list[list[Greyed]], most_spill: float, least_greyed: float) -> Iterator[Figure]:
    """Scalp that a receding hairline bares counts as hair that was missed, so each figure is also given without it."""
    for title, column in zip((name, f"{name}, hairline kept"), zip(*shares, strict=True), strict=True):
        yield from _greying_figures(title, list(column), most_spill, least_greyed)


def celebamask(lab: Lab) -> Iterator[Figure]:
    ious, shares = [], []
    for face, labels in _labelled_faces(lab, datasets.celebamask(lab.data, "test"), "CelebAMask"):
        ious.append(overlaps(face, labels))
        if face:
            shares.append([Greyed.of(face, labels, hairline) for hairline in (None, 0)])
    for name, least, column in zip(("hair", "skin"), (0.91, 0.95), np.array(ious).T, strict=True):
        yield Figure(f"CelebAMask median IoU, {name}", np.nanmedian(column), int(np.isfinite(column).sum()), least)
    yield from _both_hairlines("CelebAMask", shares, 2, 93)


def figaro(lab: Lab) -> Iterator[Figure]:
    labelled = _labelled_faces(lab, datasets.figaro(lab.data, "test"), "Figaro")
    shares = [[Greyed.of(face, labels, hairline) for hairline in (None, 0)] for face, labels in labelled if face]
    return _both_hairlines("Figaro", shares, 4, 88)
