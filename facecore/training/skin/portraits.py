"""Faces of every age, each cut from its photo with its mesh and its parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from facecore.aging.skin.complexion import COMPLEXION_FACE_PX, Complexion
from facecore.bundle import Bundle, open_bundle
from facecore.errors import FacecoreError
from facecore.face.finder import faces_in
from facecore.face.parsing import Parsing
from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, Part
from facecore.geometry.align import Frame
from facecore.geometry.atlas import NECK_BOTTOM, atlas_of
from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.geometry.mesh import Mesh
from facecore.photo import load_photo
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.packing import joined, split_files

SHARP_SETS = ["sfhq_elderly", "officials", "ciplab", "omi", "helen", "aged_pairs"]
SETS = [*SHARP_SETS, "utkface", "fairface"]
FACE_PX, LEAST_FACE_PX, SHARP_FACE_PX = 480, 120, 200
MOST_YAW, MOST_PITCH, MOST_FACES = 40, 28, 3
SURROUNDINGS = np.array([[-1, -1.2], [1, -1.2], [-1, 1.3], [1, 1.3]])  # face heights
OLD_AGE, YOUNGER_PER_SET = 60, 1200  # of the two large sets, every old face is taken, and this many of the rest
WIDEST_BAND = 30  # years; within a wider one, our own estimate is taken


@dataclass(frozen=True, eq=False)
class Portrait:
    source: str  # the photo, within the data folder
    rgb: np.ndarray
    landmarks: np.ndarray
    parsing: Parsing
    face_px: float  # in the photo itself
    age: float  # as the set gives it, or else estimated
    estimated_age: float
    female: bool
    mesh: Mesh

    def complexion_at(self, face_px: int) -> Complexion:
        atlas = atlas_of(self.mesh, face_px, NECK_BOTTOM)
        return Complexion.of(self.rgb, atlas.with_rim(self.landmarks), self.parsing, atlas)

    @cached_property
    def complexion(self) -> Complexion:
        return self.complexion_at(COMPLEXION_FACE_PX)

    def share_of(self, *parts: Part) -> float:
        """Return the area of some parts beside the face's."""
        return float(self.parsing.chance(*parts).sum() / self.parsing.chance(*FACE_PARTS, *GLASSES_PARTS).sum())

    @property
    def is_sharp(self) -> bool:
        return self.face_px >= SHARP_FACE_PX


def pack_portraits(data: Path, work: Path, bundle: Bundle) -> None:
    for name in SETS:
        if not (work / "portraits" / f"{name}.npz").exists():
            records = tqdm(_chosen(getattr(datasets, name)(data), name), name, unit="photo", mininterval=10)
            cut = Parallel(-1)(delayed(_cut)(data, record, bundle.folder) for record in records)
            write_portraits(work, name, [row for rows in cut for row in rows])


def _chosen(records: list[Record], name: str) -> list[Record]:
    if name in SHARP_SETS:
        return records
    younger = [record for record in records if record.age < OLD_AGE]
    some = np.random.default_rng(0).permutation(len(younger))[:YOUNGER_PER_SET]
    return [record for record in records if record.age >= OLD_AGE] + [younger[index] for index in some]


def _cut(data: Path, record: Record, bundle_folder: Path) -> list[dict[str, Any]]:
    photo, bundle, rows = load_photo(data / record.file), open_bundle(bundle_folder), []
    for face in faces_in(photo, bundle)[: 1 if record.ages else MOST_FACES]:
        if face.frame.scale >= LEAST_FACE_PX and abs(face.yaw) <= MOST_YAW and abs(face.pitch) <= MOST_PITCH:
            box = Box.around(face.frame.outward(SURROUNDINGS), 0, photo.shape)
            shape_hw, grid = box.grid(face.frame.scale / FACE_PX)
            parsing = Parsing.of(face, bundle).inside(grid)
            rows.append(
                {
                    "source": record.file,
                    "rgb": cv2.imencode(".jpg", resized(photo[box.slices], shape_hw)[..., ::-1])[1].tobytes(),
                    "landmarks": grid.inward(face.landmarks).astype(np.float32),
                    "chances": cv2.imencode(".png", cv2.convertScaleAbs(np.vstack(list(parsing.chances)), alpha=255))[
                        1
                    ].tobytes(),
                    "frame": (parsing.frame.origin, parsing.frame.axis),
                    "face_px": face.frame.scale,
                    "age": record.age if record.ages and np.ptp(record.ages) <= WIDEST_BAND else face.age,
                    "estimated_age": face.age,
                    "female": (record.sex or face.sex) == "female",
                }
            )
    return rows


def write_portraits(work: Path, name: str, rows: list[dict[str, Any]]) -> None:
    columns: dict[str, Any] = {key: [row[key] for row in rows] for key in rows[0]}
    files = joined("rgb", columns.pop("rgb")) | joined("chances", columns.pop("chances"))
    (work / "portraits").mkdir(parents=True, exist_ok=True)
    np.savez(partial := work / "portraits" / f"partial-{name}.npz", **files, **columns)
    partial.replace(work / "portraits" / f"{name}.npz")  # a run stopped here must not leave a file that looks done


def read_portraits(work: Path, names: list[str], bundle: Bundle, youngest: float = 0) -> Iterator[Portrait]:
    for name in names:
        if not (file := work / "portraits" / f"{name}.npz").exists():
            raise FacecoreError(f"{work} has no portraits. Run `facecore train` with `--step portraits` first.")
        columns = dict(np.load(file))
        pictures = zip(split_files(columns, "rgb"), split_files(columns, "chances"), strict=True)
        for index, (rgb, chances) in enumerate(pictures):
            if columns["age"][index] >= youngest:
                planes = np.array(np.vsplit(np.asarray(cv2.imdecode(chances, cv2.IMREAD_GRAYSCALE)), len(Part)))
                yield Portrait(
                    rgb=np.asarray(cv2.imdecode(rgb, cv2.IMREAD_COLOR_RGB)),
                    landmarks=columns["landmarks"][index],
                    parsing=Parsing(planes / np.float32(255), Frame(*columns["frame"][index])),
                    mesh=bundle.model("mesh", Mesh),
                    **{
                        key: columns[key][index].item()
                        for key in ("source", "face_px", "age", "estimated_age", "female")
                    },
                )
