"""Run one edit over many files: what is read, where each result goes, and what failed."""

import glob
import itertools
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from facecore.errors import FacecoreError
from facecore.photo import READ_SUFFIXES, WRITE_SUFFIXES, Rgb, is_marked, load_photo, save_photo

KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")  # the rest are slow to write or hard to open
NO_PHOTOS = "No photos found here. Check the path."
MAX_THREADS = 8  # each holds a full-size photo and its result


@dataclass(frozen=True)
class Outcome:
    """What became of one photo, or of an argument that named none. With nothing set, Ctrl+C came first."""

    source: Path
    written: Path | None = None
    problem: str | None = None
    in_the_way: Path | None = None  # a file that already has the result's name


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
    unmatched = [Outcome(Path(name), problem=NO_PHOTOS) for name in found if not found[name]]
    sources: dict[Path, tuple[Path, Path]] = {}  # each once, with the subfolder in which a pattern found it
    for argument, paths in found.items():
        base = base_folder(argument)
        for path in paths:
            sources.setdefault(path.absolute(), (path, path.parent.relative_to(base)))
    jobs, stopping = _destinations(dict(sources.values()), out, tag, suffix), threading.Event()

    def run(source: Path) -> Outcome:
        if stopping.is_set():
            return Outcome(source)
        if os.path.lexists(jobs[source]) and not overwrite:
            return Outcome(source, in_the_way=jobs[source])
        try:
            save(edit(load_photo(source)), jobs[source])
        except FacecoreError as error:
            return Outcome(source, problem=str(error))
        return Outcome(source, written=jobs[source])

    if len(jobs) <= 1:
        return unmatched + [run(source) for source in jobs]

    from joblib import Parallel, cpu_count, delayed  # slow to import, and one photo has no use for them
    from tqdm import tqdm

    in_threads = Parallel(min(cpu_count(), MAX_THREADS), prefer="threads", return_as="generator")
    # The photos under way must finish: Python aborts if it exits while a thread is inside OpenCV.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: stopping.set())
    try:
        return unmatched + list(
            tqdm(in_threads(delayed(run)(source) for source in jobs), total=len(jobs), unit="photo")
        )
    finally:
        signal.signal(signal.SIGINT, on_interrupt)


def print_outcomes(outcomes: list[Outcome]) -> None:
    """Print the files written, then the failures on standard error."""
    for outcome in outcomes:
        if outcome.written:
            typer.echo(typer.format_filename(outcome.written))
    if blocked := [typer.format_filename(outcome.in_the_way) for outcome in outcomes if outcome.in_the_way]:
        which = (
            f"{blocked[0]} and {len(blocked) - 1} more already exist" if blocked[1:] else f"{blocked[0]} already exists"
        )
        typer.echo(f"{which}. Add --overwrite to replace {'them' if blocked[1:] else 'it'}.", err=True)
    failures = [outcome for outcome in outcomes if outcome.problem]
    if failures and len(outcomes) > 1:
        typer.echo(f"{len(failures)} of {len(outcomes)} failed:", err=True)
    for failure in failures:
        typer.echo(f"{typer.format_filename(failure.source)}: {failure.problem}", err=True)
    if left := sum(outcome == Outcome(outcome.source) for outcome in outcomes):
        typer.echo(f"Interrupted with {left} of {len(outcomes)} to go. The same command carries on.", err=True)
        raise typer.Exit(130)
    if failures or blocked:
        raise typer.Exit(1)


def base_folder(argument: str) -> Path:
    """Return the folder itself, a file's folder, or the part of a pattern that is a real folder."""
    named = Path(argument).expanduser()
    return next((folder for folder in (named, *named.parents) if folder.is_dir()), named)


def photos_named_by(argument: str) -> list[Path]:
    """A path that exists is taken literally, even if it looks like a pattern."""
    named, base = Path(argument).expanduser(), base_folder(argument)
    if named.exists() and not named.is_dir():
        return [named]
    pattern = "*" if named == base else str(named.relative_to(base))
    # Path.glob would take in hidden files.
    matches = (base / match for match in glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207
    return sorted(path for path in matches if path.suffix.lower() in READ_SUFFIXES and path.is_file())


def _destinations(sources: dict[Path, Path], out: str, tag: str, fixed_suffix: str | None) -> dict[Path, Path]:
    target = Path(out).expanduser()
    if not target.is_dir() and not out.endswith(("/", os.sep)):
        if len(sources) == 1 and target.suffix:
            if target.suffix.lower() not in (suffixes := [fixed_suffix] if fixed_suffix else WRITE_SUFFIXES):
                raise FacecoreError(f"Cannot write {out}: end its name in {', '.join(suffixes)}; or in / for a folder.")
            return dict.fromkeys(sources, target)
        if len(sources) > 1 and (target.suffix.lower() in (*READ_SUFFIXES, fixed_suffix) or target.exists()):
            raise FacecoreError(f"{len(sources)} photos cannot go into the one file {out}. Give -o a folder.")

    beginnings = {source: target / subfolder / source.stem for source, subfolder in sources.items()}
    begun = {beginning.resolve() for beginning in beginnings.values()}
    destinations = {}
    taken: set[str] = set()  # folded, since file systems may ignore case
    for source, beginning in beginnings.items():
        if _is_earlier_result(source, begun):
            continue
        suffix = fixed_suffix or (source.suffix.lower() if source.suffix.lower() in KEPT_SUFFIXES else ".jpg")
        names = (f"{beginning}-{tag}{f'-{copy}' if copy > 1 else ''}{suffix}" for copy in itertools.count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        destinations[source] = Path(name)
    return destinations


def _is_earlier_result(photo: Path, begun: set[Path]) -> bool:
    """Say whether facecore made this file of another of the photos, whose results' paths begin so."""
    folder, name = photo.parent.resolve(), photo.name
    return any(folder / name[:at] in begun for at, sign in enumerate(name) if sign == "-") and is_marked(photo)
