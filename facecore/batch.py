"""Run one edit over many files: what is read, where each result goes, and what failed."""

import glob
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facecore.errors import FacecoreError
from facecore.photo import READ_SUFFIXES, Rgb, encoding_for, load_photo, save_photo

KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")  # the rest are slow to write or hard to open
MAX_THREADS = 8  # each holds a full-size photo and its result


@dataclass(frozen=True)
class Outcome:
    """What became of one photo, or of an argument that named none."""

    source: Path
    written: Path | None = None
    problem: str | None = None


def edit_files(
    arguments: list[str],
    out: str,
    edit: Callable[[Rgb], Any],
    *,
    tag: str,
    overwrite: bool,
    save: Callable[[Any, Path], None] = save_photo,
    suffix: str | None = None,
) -> list[Outcome]:
    """Edit every photo that the files, folders and patterns name, carrying on past those that fail.

    `out` is a file for one photo, or a folder in which each result is named after its photo and `tag`.
    A result that is not a picture comes with the way to `save` it and its `suffix`.
    """
    found = {argument: photos_named_by(argument) for argument in arguments}
    unmatched = [
        Outcome(Path(name), problem="No photos found here. Check the path.") for name in found if not found[name]
    ]
    sources = list({path.absolute(): path for paths in found.values() for path in paths}.values())
    jobs = _destinations(sources, out, tag, suffix)

    def run(source: Path) -> Outcome:
        try:
            if os.path.lexists(jobs[source]) and not overwrite:
                raise FacecoreError(f"{jobs[source]} already exists. Add --overwrite to replace it.")
            save(edit(load_photo(source)), jobs[source])
        except FacecoreError as error:
            return Outcome(source, problem=str(error))
        return Outcome(source, written=jobs[source])

    if len(jobs) <= 1:
        return unmatched + [run(source) for source in jobs]

    from joblib import Parallel, cpu_count, delayed  # slow to import, and one photo has no use for them
    from tqdm import tqdm

    in_threads = Parallel(min(cpu_count(), MAX_THREADS), prefer="threads", return_as="generator")
    outcomes = in_threads(delayed(run)(source) for source in jobs)
    return unmatched + list(tqdm(outcomes, total=len(jobs), unit="photo"))


def photos_named_by(argument: str) -> list[Path]:
    """A path that exists is taken literally, even if it looks like a pattern."""
    named = Path(argument).expanduser()
    if named.exists() and not named.is_dir():
        return [named]
    pattern = Path(glob.escape(str(named)), "*") if named.is_dir() else named
    matches = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207  Path.glob refuses absolute patterns
    return sorted(path for path in matches if path.suffix.lower() in READ_SUFFIXES and path.is_file())


def _destinations(sources: list[Path], out: str, tag: str, fixed_suffix: str | None) -> dict[Path, Path]:
    target = Path(out).expanduser()
    if not target.is_dir() and not out.endswith(("/", os.sep)):
        if len(sources) == 1 and target.suffix:
            if fixed_suffix is None:
                encoding_for(target)
            elif target.suffix.lower() != fixed_suffix:
                raise FacecoreError(f"Cannot write {out}: end its name in {fixed_suffix}.")
            return {sources[0]: target}
        if len(sources) > 1 and (target.suffix.lower() in (*READ_SUFFIXES, fixed_suffix) or target.exists()):
            raise FacecoreError(f"{len(sources)} photos cannot go into the one file {out}. Give -o a folder.")

    destinations = {}
    taken: set[str] = set()  # folded, since file systems may ignore case
    for source in sources:
        suffix = fixed_suffix or (source.suffix.lower() if source.suffix.lower() in KEPT_SUFFIXES else ".jpg")
        names = (f"{source.stem}-{tag}{f'-{copy}' if copy > 1 else ''}{suffix}" for copy in itertools.count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        destinations[source] = target / name
    # When results go beside their photos, those of an earlier run of this edit are not photos to edit.
    results = {destination.resolve() for destination in destinations.values()}
    return {source: destination for source, destination in destinations.items() if source.resolve() not in results}
