"""What each data set holds, and which part of it may be trained on."""

import csv
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from facecore.errors import FacecoreError

Split = Literal["train", "test"]
LFW_PHOTOS_PER_PERSON = 4  # a few people hold hundreds
OFFICIALS_AGE_SLACK = 8  # years; the set records only an upper bound
POINTING_TRAINING_PEOPLE = 10
CELEBAMASK_TEST_PHOTOS = 1000


@dataclass(frozen=True)
class Record:
    """One photo, with whatever its data set knows of it."""

    file: str  # relative to the data folder
    ages: tuple[float, float] | None = None  # youngest and oldest possible
    sex: str | None = None
    group: str = ""  # for reporting only
    person: str = ""
    yaw: float | None = None
    pitch: float | None = None
    weight: float | None = None  # from 0, very thin, to 100

    @property
    def age(self) -> float:
        return float(np.mean(self.ages)) if self.ages else np.nan


def matching_files(data: Path, pattern: str) -> list[Path]:
    files = sorted(file.relative_to(data) for file in data.glob(pattern))
    if not files:
        raise FacecoreError(f"{data} has no {pattern}. docs/training.md lists what the data folder holds.")
    return files


def read_table(data: Path, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((data / matching_files(data, name)[0]).read_text().splitlines()))


def _odd_trains(number: str, split: Split) -> bool:
    return int(number) % 2 == (split == "train")


def _fifth_tests(number: str, split: Split) -> bool:
    return (int(number) % 5 > 0) == (split == "train")


def fairface(data: Path, split: Split = "train") -> list[Record]:
    present = {
        file.as_posix() for file in matching_files(data, f"fairface/{'train' if split == 'train' else 'val'}/*.jpg")
    }
    records = []
    for row in read_table(data, "fairface_labels.csv"):
        if (file := f"fairface/{row['file']}") in present:
            low, high = [*map(float, re.findall(r"\d+", row["age"])), 90.0][:2]  # "more than 70" has one number
            records.append(Record(file, (low, high), row["gender"].lower(), row["race"]))
    return records


def utkface(data: Path) -> list[Record]:
    names = ((file, re.match(r"(\d+)_([01])_\d_", file.name)) for file in matching_files(data, "utkface/*.jpg"))
    return [
        Record(file.as_posix(), (min(float(name[1]), 100),) * 2, "female" if name[2] == "1" else "male")
        for file, name in names
        if name
    ]


def lfw(data: Path, split: Split = "train") -> list[Record]:
    """A third of the people, chosen by a hash of the name, are set aside from all training."""
    return [
        Record(file.as_posix(), person=file.parent.name)
        for file in matching_files(data, "lfw/*/*.jpg")
        if (zlib.crc32(file.parent.name.encode()) % 3 > 0) == (split == "train")
        and int(file.stem[-4:]) <= LFW_PHOTOS_PER_PERSON
    ]


def helen(data: Path, split: Split = "train") -> list[Record]:
    return [Record(file.as_posix()) for file in matching_files(data, f"helen/{split}set/*.jpg")]


def faker(data: Path) -> list[Record]:
    return [Record(file.as_posix(), sex=file.parent.name) for file in matching_files(data, "faker/*/*.jpg")]


def sfhq_elderly(data: Path) -> list[Record]:
    return [Record(file.as_posix(), (60, 95)) for file in matching_files(data, "sfhq_elderly/*.jpg")]


def officials(data: Path, split: Split = "train") -> list[Record]:
    return [
        Record(f"officials/{row['file']}", (oldest - OFFICIALS_AGE_SLACK, oldest), row["sex"])
        for row in read_table(data, "officials/labels.csv")
        if _odd_trains(row["file"][:3], split) and (oldest := float(row["age_at_most"]))
    ]


def london(data: Path, split: Split = "train", view: str = "*") -> list[Record]:
    people = {row["face_id"]: row for row in read_table(data, "london/london_info.csv")}
    records = []
    for file in matching_files(data, f"london/{view}/*.jpg"):
        row = people[file.name[:3]]
        if _odd_trains(row["face_id"], split):
            ages = None if row["face_age"] == "NA" else (float(row["face_age"]),) * 2
            records.append(Record(file.as_posix(), ages, row["face_gender"], row["face_eth"], row["face_id"]))
    return records


def pointing04(data: Path, split: Split = "train") -> list[Record]:
    """The set's positive pan is the nose to the picture's left, the opposite of our yaw."""
    names = (
        (f, re.match(r"person(\d\d)\d+([+-]\d+)([+-]\d+)", f.name)) for f in matching_files(data, "pointing04/*/*.jpg")
    )
    return [
        Record(file.as_posix(), person=name[1], yaw=-float(name[3]), pitch=float(name[2]))
        for file, name in names
        if name and (int(name[1]) <= POINTING_TRAINING_PEOPLE) == (split == "train")
    ]


def fgnet(data: Path) -> list[Record]:
    sexes = {row["subject"]: "female" if row["sex"] == "F" else "male" for row in read_table(data, "fgnet/sex.csv")}
    return [
        Record(file.as_posix(), (float(file.name[4:6]),) * 2, sexes[file.name[:3]], person=file.name[:3])
        for file in matching_files(data, "fgnet/images/*.JPG")
    ]


def faceless_scenes(data: Path, split: Split = "train") -> list[Record]:
    return [Record(f"scenes/{row['file']}") for row in read_table(data, "faceless_scenes.csv") if row["split"] == split]


def celebamask(data: Path, split: Split = "train") -> list[Record]:
    files = matching_files(data, "celebamask/images/*.jpg")
    return [Record(f.as_posix()) for f in files if (int(f.stem) >= CELEBAMASK_TEST_PHOTOS) == (split == "train")]


def figaro(data: Path, split: Split = "train") -> list[Record]:
    return [Record(file.as_posix()) for file in matching_files(data, f"figaro/{split}/images/*.jpg")]


def ciplab(data: Path, split: Split = "train") -> list[Record]:
    return [
        Record(file.as_posix()) for file in matching_files(data, "ciplab/*.jpg") if _fifth_tests(file.stem[-5:], split)
    ]


def omi(data: Path, split: Split = "train") -> list[Record]:
    """Ages and builds are the means of people's ratings."""
    ratings = {row["file"]: row for row in read_table(data, "omi_labels.csv")}
    return [
        Record(file.as_posix(), (float(ratings[file.name]["age"]),) * 2, weight=float(ratings[file.name]["weight"]))
        for file in matching_files(data, "omi/*.jpg")
        if _fifth_tests(file.stem, split)
    ]


def aged_pairs(data: Path) -> list[Record]:
    """Ten synthetic people, each at the ages that another aging model was asked for."""
    return [
        Record(file.as_posix(), (float(file.name[:2]),) * 2, person=file.stem[3:])
        for file in matching_files(data, "aged_pairs/*.png")
    ]


def manual_points(data: Path, record: Record) -> np.ndarray:
    """Return the 68 points that people placed on an FG-NET or HELEN photo."""
    photo = data / record.file
    is_fgnet = record.file.startswith("fgnet")
    file = data / f"fgnet/points/{photo.stem.lower()}.pts" if is_fgnet else photo.with_suffix(".pts")
    return np.loadtxt(file, comments=["version", "n_points", "{", "}"])


@dataclass(frozen=True)
class Source:
    """How the teachers read a data set."""

    read: Callable[[Path], list[Record]]
    detect_px: int  # YuNet sees the photo at this size
    most_faces: int = 1


SOURCES = {
    "helen": Source(helen, 480, most_faces=6),
    "officials": Source(officials, 160),
    "london": Source(london, 160),
    "faker": Source(faker, 160),
    "sfhq_elderly": Source(sfhq_elderly, 160),
    "pointing04": Source(pointing04, 192),
    "lfw": Source(lfw, 144),
    "utkface": Source(utkface, 80),
    "fairface": Source(fairface, 80),
    "scenes": Source(faceless_scenes, 400, most_faces=12),
    "fgnet": Source(fgnet, 112),
    "helen_test": Source(lambda data: helen(data, "test"), 400, most_faces=6),
    "pointing04_test": Source(lambda data: pointing04(data, "test"), 192),
}
