"""Cut each training photo down to one head with its surroundings, its mesh and whatever labels it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from facecore.bundle import Bundle, open_bundle
from facecore.face.finder import faces_in
from facecore.face.parts import Part
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.geometry.mesh import Mesh
from facecore.photo import load_photo
from facecore.training import datasets
from facecore.training.packing import decoded, joined, webp
from facecore.training.parsing.manual import UNKNOWN, manual_labels

MANUAL_SETS = ["celebamask", "figaro"]
EVERYDAY_SETS = ["ciplab", "omi", "helen", "sfhq_elderly", "officials", "lfw"]
EVERY_NTH = {"lfw": 5}  # its photos are many and small
FACE_PX, LEAST_FACE_PX = 128, 50
SURROUNDINGS = np.array([[-1.6, -1.4], [1.6, -1.4], [-1.6, 2.4], [1.6, 2.4]])  # face heights
MOST_NEIGHBOURS = 4
LONG_HAIR_AREA, BELOW_CHIN = 1.5, 0.55  # square face heights; face heights


@dataclass(frozen=True, eq=False)
class LabelledHead:
    rgb: np.ndarray
    labels: np.ndarray
    frame: Frame  # from upright face heights to these pixels
    shape: np.ndarray  # the mesh's x and y, in face heights
    neighbours: Sequence[Frame]  # in face heights
    age: float  # the finder's estimate, as is the sex
    male: bool
    file: str


def pack_heads(data: Path, work: Path, bundle: Bundle) -> None:
    for name in MANUAL_SETS + EVERYDAY_SETS:
        if not (work / "heads" / f"{name}.npz").exists():
            records = tqdm(getattr(datasets, name)(data)[:: EVERY_NTH.get(name, 1)], name, unit="photo", mininterval=10)
            heads = Parallel(-1)(delayed(_cut)(data, record, bundle.folder) for record in records)
            write_heads(work, name, [head for head in heads if head])


def _cut(data: Path, record: datasets.Record, bundle_folder: Path) -> LabelledHead | None:
    photo, labels, bundle = load_photo(data / record.file), manual_labels(data, record), open_bundle(bundle_folder)
    if labels is None:
        labels = np.full(photo.shape[:2], UNKNOWN, np.uint8)
    faces, hair_area = faces_in(photo, bundle), np.sum(labels == Part.HAIR)
    if faces:
        face, inverse = faces[0], faces[0].frame.inverse()
        others = [inverse @ neighbour for neighbour in face.neighbours[:MOST_NEIGHBOURS]]
        shape = face.frame.inward(face.landmarks)[:, :2]
        head = LabelledHead(photo, labels, face.frame, shape, others, face.age, face.sex == "male", record.file)
    else:  # hair from behind, with its curls and braids, stands in for long hair that hangs below a face
        scale = np.sqrt(hair_area / LONG_HAIR_AREA)
        frame = Frame(complex(photo.shape[1] / 2, -BELOW_CHIN * scale), complex(scale))
        shape = bundle.model("mesh", Mesh).mean_shape[:, :2]
        head = LabelledHead(photo, labels, frame, shape, [], np.nan, False, record.file)
    return _reduced(head) if head.frame.scale >= LEAST_FACE_PX and labels.shape == photo.shape[:2] else None


def _reduced(head: LabelledHead) -> LabelledHead:
    box = Box.around(head.frame.outward(SURROUNDINGS), 0, head.rgb.shape)
    shape_hw, grid = box.grid(head.frame.scale / FACE_PX)
    labels = cv2.resize(head.labels[box.slices], shape_hw[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(head, rgb=resized(head.rgb[box.slices], shape_hw), labels=labels, frame=grid.inverse() @ head.frame)


def write_heads(work: Path, name: str, heads: list[LabelledHead]) -> None:
    frames = np.zeros((len(heads), 1 + MOST_NEIGHBOURS, 2), complex)
    for row, head in zip(frames, heads, strict=True):
        row[: 1 + len(head.neighbours)] = [(frame.origin, frame.axis) for frame in (head.frame, *head.neighbours)]
    (work / "heads").mkdir(parents=True, exist_ok=True)
    partial = work / "heads" / f"partial-{name}.npz"  # a run stopped here must not leave a file that looks done
    np.savez(
        partial,
        frames=frames,
        shapes=np.array([head.shape for head in heads], np.float16),
        ages=[head.age for head in heads],
        files=[head.file for head in heads],
        male=[head.male for head in heads],
        **joined("rgb", [webp(head.rgb, quality=93) for head in heads]),
        **joined("labels", [cv2.imencode(".png", head.labels)[1].tobytes() for head in heads]),
    )
    partial.replace(work / "heads" / f"{name}.npz")


def read_heads(work: Path, name: str) -> list[LabelledHead]:
    columns = dict(np.load(work / "heads" / f"{name}.npz"))
    pictures = decoded(columns), decoded(columns, "labels", cv2.IMREAD_GRAYSCALE)
    return [
        LabelledHead(
            rgb,
            labels,
            Frame(*frames[0]),
            shape.astype(np.float32),
            [Frame(*frame) for frame in frames[1:] if frame[1]],
            float(age),
            bool(male),
            str(file),
        )
        for rgb, labels, frames, shape, age, male, file in zip(
            *pictures, *(columns[key] for key in ("frames", "shapes", "ages", "male", "files")), strict=True
        )
    ]
