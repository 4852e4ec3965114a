"""The photos that files, folders and patterns name."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from facecore.errors import FacecoreError, reason_for
from facecore.photo import READ_SUFFIXES, VIDEO_SUFFIXES

NO_PHOTOS = "No photos found here. Check the path."
ANY_DEPTH = "**"


@dataclass
class Inputs:
    """What a command's arguments came to."""

    bases: dict[Path, Path] = field(default_factory=dict)  # each photo, once, with the folder that it was sought in
    problems: dict[Path, str] = field(default_factory=dict)  # arguments that named nothing, and unreadable folders
    not_photos: list[Path] = field(default_factory=list)  # files that were passed over for their suffix


def typed_path(argument: str) -> Path:
    """Return a path as it was typed. Windows shells, and quotes, leave `~/` to the program; `~me.jpg` is a name."""
    if not argument:
        raise FacecoreError("An argument is empty where a path should be. For the current folder, give a dot.")
    path = Path(argument)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def find_inputs(arguments: Iterable[str], *, subfolders: bool = False) -> Inputs:
    """A path that exists is taken literally, even if it looks like a pattern. Hidden files are taken only so."""
    inputs, seen = Inputs(), set()
    for named in map(typed_path, arguments):
        base = next((folder for folder in (named, *named.parents) if os.path.isdir(folder)), named.parent)
        if named == base:
            pattern: tuple[str, ...] = (ANY_DEPTH,) if subfolders else ("*",)
        else:
            pattern = named.relative_to(base).parts
        if named != base and (os.path.lexists(named) or not re.search(r"[*?[]", "".join(pattern))):
            photos = [named] if _exists(named, inputs.problems) else []
        else:
            files = sorted(_matching(base, pattern, inputs.problems))
            suffixes = VIDEO_SUFFIXES if named != base and is_video(named) else READ_SUFFIXES
            photos = [file for file in files if file.suffix.lower() in suffixes]
            inputs.not_photos += [file for file in files if file.suffix.lower() not in suffixes]
        if not photos:
            inputs.problems.setdefault(named, NO_PHOTOS)
        for photo in photos:
            if (place := (os.path.realpath(photo.parent), photo.name)) not in seen:
                seen.add(place)
                inputs.bases[photo] = base
    return inputs


def _exists(file: Path, problems: dict[Path, str]) -> bool:
    try:
        return bool(file.stat())
    except OSError as error:
        problems[file] = f"{reason_for(error)}. Check the path."
        return False


def _matching(
    folder: Path, pattern: tuple[str, ...], problems: dict[Path, str], above: tuple[str, ...] = ()
) -> Iterator[Path]:
    """Yield the files that fit a pattern. `glob` would go round a loop of links, and hide an unreadable folder."""
    if (real := os.path.realpath(folder)) in above:
        return
    wanted, rest = pattern[0], pattern[1:]
    if wanted == ANY_DEPTH:
        yield from _matching(folder, rest or ("*",), problems, above)
        rest = pattern
    try:
        names = fnmatch.filter(os.listdir(folder), wanted)
    except OSError as error:
        problems[folder] = f"Cannot read this folder: {reason_for(error)}."
        return
    for path in (folder / name for name in names if wanted.startswith(".") or not name.startswith(".")):
        if os.path.isdir(path):
            yield from _matching(path, rest, problems, (*above, real)) if rest else ()
        elif not rest and (os.path.isfile(path) or not os.path.exists(path)):  # a broken link is reported when read
            yield path
