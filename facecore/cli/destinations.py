"""Where each photo's result goes, and which files a result may replace."""

import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from facecore.cli.inputs import is_video, typed_path
from facecore.errors import FacecoreError
from facecore.marks import marked_origin
from facecore.photo import READ_SUFFIXES, WRITE_SUFFIXES, read_photo_file

KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")  # the rest are slow to write or hard to open


def one_file(out: str, photos: int, fixed_suffix: str | None) -> Path | None:
    """Return the file that `out` names, or None if it is a folder."""
    target = typed_path(out)
    if os.path.isdir(target) or out.endswith(("/", os.sep)):
        return None
    if photos == 1 and target.suffix:
        if target.suffix.lower() not in (suffixes := [fixed_suffix] if fixed_suffix else WRITE_SUFFIXES):
            raise FacecoreError(f"Cannot write {out}: end its name in {', '.join(suffixes)}; or in / for a folder.")
        return target
    if photos > 1 and (target.suffix.lower() in (*READ_SUFFIXES, ".mp4", fixed_suffix) or os.path.exists(target)):
        raise FacecoreError(f"{photos} photos cannot go into the one file {out}. Give -o a folder.")
    return None


def check_replaceable(path: Path, is_result: Callable[[Path], bool]) -> None:
    """Refuse to write over anything but a result or an empty file, whatever the options say."""
    if os.path.exists(path) and not (path.is_file() and (path.stat().st_size == 0 or is_result(path))):
        raise FacecoreError(f"{path} is not a result, so it is never replaced. Move it, or choose another name.")


def is_marked(path: Path) -> bool:
    return marked_origin(path) is not None


def origin_of(photo: Path, content: bytes) -> str:
    """Return what a result records of its photo: enough to know it again after a move, or after an edit."""
    return f"{_place_of(photo)}-{_digest(content)}"


def in_folder(bases: dict[Path, Path], folder: Path, tag: str, fixed_suffix: str | None) -> dict[Path, Path]:
    """Name each result after its photo. Photos of one name are numbered, and keep their numbers from run to run."""
    beginnings = {photo: folder / photo.parent.relative_to(base) / photo.stem for photo, base in bases.items()}
    begun = {Path(os.path.realpath(path.parent), path.name) for path in beginnings.values()}
    plain = {
        photo: Path(f"{beginning}-{tag}{fixed_suffix or _result_suffix(photo)}")
        for photo, beginning in beginnings.items()
        if not _is_earlier_result(photo, begun)
    }
    namesakes, recorded, content_of = Counter(map(_folded, plain.values())), cache(_recorded), cache(_content_of)
    choices = {photo: list(_numbered(name, namesakes[_folded(name)])) for photo, name in plain.items()}
    # In order of right: the same path, the same content, a free name in the photo's own format, any free name.
    claims: list[Callable[[Path, str], bool]] = [
        lambda photo, origin: origin.startswith(_place_of(photo)),
        lambda photo, origin: bool(origin) and origin.endswith(f"-{content_of(photo)}"),
        lambda photo, origin: not origin and photo.suffix.lower() == plain[photo].suffix,
        lambda photo, origin: not origin,
    ]
    chosen: dict[Path, Path] = {}
    taken: set[str] = set()
    for claim, photo in itertools.product(claims, plain):
        free = (name for name in choices[photo] if _folded(name) not in taken and claim(photo, recorded(name)))
        if photo not in chosen and (name := next(free, None)):
            chosen[photo] = name
            taken.add(_folded(name))
    return {photo: chosen[photo] for photo in plain}


def _numbered(name: Path, spare: int) -> Iterator[Path]:
    """Yield the name, then the name with -2, -3 and so on, until `spare` of them were free."""
    for number in itertools.count(1):
        if not spare:
            return
        yield (numbered := name.with_stem(f"{name.stem}-{number}") if number > 1 else name)
        spare -= not os.path.lexists(numbered)


def _result_suffix(photo: Path) -> str:
    if is_video(photo):
        return ".mp4"
    return photo.suffix.lower() if photo.suffix.lower() in KEPT_SUFFIXES else ".jpg"


def _is_earlier_result(photo: Path, begun: set[Path]) -> bool:
    """Say whether facecore made this file of another of the photos, whose results' paths begin so."""
    folder, name = os.path.realpath(photo.parent), photo.name
    return any(Path(folder, name[:at]) in begun for at, sign in enumerate(name) if sign == "-") and is_marked(photo)


def _folded(name: Path) -> str:
    return str(name).casefold()  # file systems may ignore case


def _recorded(result: Path) -> str:
    return marked_origin(result) or ""


def _place_of(photo: Path) -> str:
    return _digest(os.fsencode(os.path.realpath(photo)))


def _content_of(photo: Path) -> str | None:
    try:
        return _digest(read_photo_file(photo))
    except FacecoreError:
        return None  # it fails again, and is reported, when its turn comes


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
