"""The gallery file: a zip of an index, the aligned crops and, to open quickly, their templates."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import JpegImagePlugin
from pydantic import BaseModel, Field

from facecore.errors import FacecoreError, reason_for
from facecore.face.face import AGE_RANGE
from facecore.files import written_whole
from facecore.recognition.entry import MOST_CORNER_PX, VERSIONS, Entry
from facecore.recognition.interface import CROP, Template
from facecore.recognition.names import checked_name
from facecore.recognition.options import METHODS

FORMAT, FORMAT_VERSION = "facecore-gallery", 1
INDEX, CROPS, TEMPLATES = "gallery.json", "crops.bin", "templates.bin"
MOST_CROP_BYTES = 100_000  # pure noise takes 70,000
MOST_INDEX_BYTES_PER_PHOTO = 1500
MOST_FILE_BYTES_PER_PHOTO = 200_000  # a crop with every version's histograms
DAMAGED = "This gallery file is damaged or cut short. Copy or download it again."
FOREIGN = "This is not a facecore gallery file."
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, RuntimeError, SyntaxError)

People = Mapping[str, Sequence[Entry]]
Coordinate = Annotated[float, Field(ge=-MOST_CORNER_PX, le=MOST_CORNER_PX)]


class PhotoRecord(BaseModel):
    name: str
    age: Annotated[float, Field(ge=AGE_RANGE[0], le=AGE_RANGE[1])]
    sex: Literal["female", "male"]
    yaw: Annotated[float, Field(ge=-90, le=90)]
    crop_bytes: Annotated[int, Field(gt=0, le=MOST_CROP_BYTES)]
    templates: Annotated[list[str], Field(max_length=len(VERSIONS))]  # their versions, in the order stored
    corners: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=4, max_length=4)] | None = None


class Settings(BaseModel):
    """None leaves the choice to the program that opens the file."""

    method: str | None
    views: bool | None
    aged: bool


class Index(BaseModel):
    format: str = FORMAT
    version: int = FORMAT_VERSION
    settings: Settings
    templates_by: str
    photos: list[PhotoRecord]


@dataclass(frozen=True)
class TemplateMaker:
    """What made a set of templates. Those of any other maker mean nothing."""

    method: str
    fingerprint: str
    code_type: np.dtype

    @property
    def record(self) -> np.dtype:
        return np.dtype([("code", self.code_type), ("mean", "<f8"), ("spread", "<f8")])


def write(path: Path, people: People, settings: Settings, maker: TemplateMaker | None) -> None:
    """Write the file whole or not at all, for its owner's eyes only. Without a maker it holds no templates."""
    rows = [
        (name, entry, dict(entry.templates.get(maker.method, {})) if maker else {})
        for name, entries in people.items()
        for entry in entries
    ]
    photos = [
        PhotoRecord.model_construct(
            name=name,
            age=entry.age,
            sex=entry.sex,
            yaw=entry.yaw,
            crop_bytes=len(entry.jpeg),
            templates=[*made],
            corners=entry.corners,
        )
        for name, entry, made in rows
    ]
    index = Index(settings=settings, templates_by=maker.fingerprint if maker else "", photos=photos)
    with written_whole(Path(os.path.realpath(path)), private=True) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(INDEX, index.model_dump_json())
        with archive.open(CROPS, "w", force_zip64=True) as crops:
            crops.writelines(entry.jpeg for _, entry, _ in rows)
        if maker:
            with archive.open(TEMPLATES, "w", force_zip64=True) as stored:
                stored.writelines(np.array([*made.values()], maker.record).tobytes() for *_, made in rows)


@dataclass(frozen=True)
class GalleryFile:
    archive: zipfile.ZipFile
    index: Index

    def people(self, maker: TemplateMaker) -> dict[str, tuple[Entry, ...]]:
        """Read the crops, and the templates if they are this maker's."""
        photos = self.index.photos
        with self._member(CROPS, sum(photo.crop_bytes for photo in photos)) as crops:
            entries = [
                Entry(_checked_crop(crops.read(photo.crop_bytes)), photo.age, photo.sex, photo.yaw, photo.corners)
                for photo in photos
            ]
        if self.index.templates_by == maker.fingerprint:
            size = maker.record.itemsize
            with self._member(TEMPLATES, size * sum(len(photo.templates) for photo in photos)) as stored:
                for photo, entry in zip(photos, entries, strict=True):
                    records = np.frombuffer(stored.read(size * len(photo.templates)), maker.record)
                    entry.templates[maker.method] = dict(zip(photo.templates, _checked_templates(records), strict=True))
        people: dict[str, list[Entry]] = {}
        for photo, entry in zip(photos, entries, strict=True):
            people.setdefault(checked_name(photo.name), []).append(entry)
        return {name: tuple(theirs) for name, theirs in people.items()}

    def _member(self, name: str, size: int) -> io.BufferedIOBase:
        """The size is checked first, so that nothing unpacks beyond it and the checksum at its end is reached."""
        if self.archive.getinfo(name).file_size != size:
            raise FacecoreError(DAMAGED)
        return self.archive.open(name)  # type: ignore[return-value]


@contextmanager
def opened(path: Path, most_people: int, most_photos: int) -> Iterator[GalleryFile]:
    """Yield a file whose index is sound and within the limits. Whatever is wrong with the rest raises, too."""
    too_large = FacecoreError(
        f"This gallery file is too large: the limit here is {most_people:,} people and {most_photos:,} photos."
    )
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise FacecoreError(f"Cannot read {path}: {reason_for(error)}. Check the path.") from error
    with file:
        if os.fstat(file.fileno()).st_size > MOST_FILE_BYTES_PER_PHOTO * most_photos:
            raise too_large
        if not file.read(30 + len(INDEX)).endswith(INDEX.encode()):  # the first member's name follows 30 bytes
            raise FacecoreError(FOREIGN)
        try:
            with zipfile.ZipFile(file) as archive:
                if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in archive.infolist()):
                    raise FacecoreError(DAMAGED)  # the other methods unpack without bound
                if (size := archive.getinfo(INDEX).file_size) > MOST_INDEX_BYTES_PER_PHOTO * most_photos:
                    raise too_large
                with archive.open(INDEX) as text:
                    index = _checked_index(json.loads(text.read(size)))
                if len(index.photos) > most_photos or len({photo.name for photo in index.photos}) > most_people:
                    raise too_large
                yield GalleryFile(archive, index)
        except _READ_ERRORS as error:
            raise FacecoreError(DAMAGED) from error


def _checked_index(parsed: object) -> Index:
    if not isinstance(parsed, dict) or parsed.get("format") != FORMAT:
        raise FacecoreError(FOREIGN)
    if parsed.get("version") != FORMAT_VERSION:
        raise FacecoreError(f"This gallery file is not of version {FORMAT_VERSION}. Open it with a newer facecore.")
    index = Index.model_validate(parsed)
    if index.settings.method not in METHODS:
        index.settings.method = None
    return index


def _checked_crop(jpeg: bytes) -> bytes:
    if JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)).size != (CROP.side_px,) * 2:
        raise FacecoreError(DAMAGED)
    return jpeg


def _checked_templates(records: np.ndarray) -> list[Template]:
    codes, means, spreads = records["code"], records["mean"].tolist(), records["spread"].tolist()
    finite = codes.dtype.kind != "f" or np.isfinite(codes).all()
    if not (finite and all(abs(mean) < np.inf for mean in means) and all(spread > 0 for spread in spreads)):
        raise FacecoreError(DAMAGED)
    return list(map(Template, codes, means, spreads))
