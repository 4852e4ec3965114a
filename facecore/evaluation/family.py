"""Do the parents' photos pull a result towards them, and towards nobody else? On TSKinFace, which has no ages."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from facecore.aging.ager import age_study
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry.align import Window
from facecore.photo import load_photo

FAMILIES = 60  # of each kind: with a son, and with a daughter
YEARS_ON, YOUNGEST_TARGET = 25, 35


def family_heads(data: Path) -> Iterator[tuple[Face, ...]]:
    """Yield child, father and mother, each cut out of the family's photo. A family with a face missed is left out."""
    source = data / "tskinface/TSKinFace_source"
    for kind, child, sex in (("FMS", "S", "male"), ("FMD", "D", "female")):
        marks: dict[str, dict[str, complex]] = {}
        for line in next((source / f"{kind}_information").glob("*Eye*")).read_text().splitlines():
            if len(fields := line.split()) == 6:
                x1, y1, x2, y2 = map(float, fields[2:])
                marks.setdefault(fields[0].replace("\\", "/"), {})[fields[1]] = complex(x1 + x2, y1 + y2) / 2
        for file in [file for file in marks if (source / file).exists() and len(marks[file]) == 3][:FAMILIES]:
            faces = find_faces(load_photo(source / file))
            three = [
                next((f for f in faces if abs(f.frame.origin - marks[file][role]) < 0.4 * f.frame.scale), None)
                for role in (child, "F", "M")
            ]
            heads = [_alone(face) for face in three if face]
            if len(heads) == 3 and heads[0] and heads[1] and heads[2]:
                yield heads[0].replace(sex=sex), heads[1], heads[2]


def _alone(face: Face) -> Face | None:
    """The judges read a picture's largest face, so the neighbours are cropped away."""
    window = Window(1.7, round(min(1.7 * face.frame.scale, 512)))
    return next(iter(find_faces(window.crop(face.photo, face.frame, cv2.BORDER_REPLICATE))), None)


def parent_figures(lab: Lab, families: list[tuple[Face, ...]]) -> Iterator[Figure]:
    families = [family for family in families if max(abs(face.yaw) for face in family) < 45]
    identities = np.array([[lab.judges.judge(face.photo).identity for face in family] for family in families])
    own, strangers, nearest, true_ratios, false_ratios = [], [], [], [], []
    for index, (child, father, mother) in enumerate(tqdm(families, "families", leave=False, disable=None)):
        age = min(max(child.age + YEARS_ON, YOUNGEST_TARGET), 90)
        guided = age_study(child, age, father=father, mother=mother)
        without, with_parents = (lab.judges.judge(s.picture).identity for s in (age_study(child, age), guided))
        gains = (identities[:, 1:] @ (with_parents - without)).mean(1)
        own.append(gains[index])
        strangers.append(np.delete(gains, index).mean())
        nearest.append(np.argmax(identities[index] @ with_parents) == 0)
        _, other_father, other_mother = families[index - 1]
        true_ratios.append(sum(guided.parent_ratios.values()))
        false_ratios.append(
            sum(age_study(child, child.age, father=other_father, mother=other_mother).parent_ratios.values())
        )
    count = len(families)
    yield Figure("Median gain of similarity to the given parents", float(np.median(own)), count, 0.04)
    yield Figure("Median gain of similarity to other couples", float(np.median(strangers)), count, most=0.005)
    yield Figure("Results nearer to the child than to either parent, %", 100 * float(np.mean(nearest)), count, 50)
    yield Figure("Median sum of impact ratios, true parents", float(np.median(true_ratios)), count)
    yield Figure("Median sum of impact ratios, strangers", float(np.median(false_ratios)), count)
    yield Figure(
        "Families in which the true parents' sum is higher, %",
        100 * float(np.mean(np.greater(true_ratios, false_ratios))),
        count,
    )


def parents(lab: Lab) -> Iterator[Figure]:
    return parent_figures(lab, list(family_heads(lab.data)))
