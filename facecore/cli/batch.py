"""Run one edit over many files, and say what was written and what failed."""

import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer

from facecore.cli.destinations import check_replaceable, in_folder, is_marked, one_file, origin_of
from facecore.cli.inputs import find_inputs, is_video, typed_path
from facecore.errors import message_for
from facecore.photo import read_photo_file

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
    write: Callable[[bytes, Path, str], None],
    *,
    tag: str,
    overwrite: bool,
    suffix: str | None = None,
    write_video: Callable[[Path, Path, str], None] | None = None,
) -> list[Outcome]:
    """Edit every photo that the files, folders and patterns name, carrying on past those that fail.

    `out` is a file for one photo, or a folder in which each result is named after its photo and `tag`. A result that
    is not a picture has a `suffix` of its own. `write` takes a photo's content, the result's path and its origin;
    `write_video` takes a video's path in place of the content.
    """
    inputs, stopping = find_inputs(arguments), threading.Event()
    unmatched = [Outcome(path, problem=problem) for path, problem in inputs.problems.items()]
    videos = [source for source in inputs.bases if write_video and is_video(source)]
    file = one_file(out, len(inputs.bases), ".mp4" if videos else suffix)
    jobs = dict.fromkeys(inputs.bases, file) if file else in_folder(inputs.bases, typed_path(out), tag, suffix)

    def run(source: Path) -> Outcome:
        if stopping.is_set():
            return Outcome(source)
        try:
            # -o may name the photo itself, to edit it in place.
            check_replaceable(jobs[source], lambda old: is_marked(old) or (old == file and old.samefile(source)))
            if os.path.lexists(jobs[source]) and not overwrite:
                return Outcome(source, in_the_way=jobs[source])
            content = read_photo_file(source)
            origin = "" if file else origin_of(source, content)
            if write_video and source in videos:
                write_video(source, jobs[source], origin)
            else:
                write(content, jobs[source], origin)
        except Exception as error:  # each library has its own error for a lack of memory, and none may end the batch
            return Outcome(source, problem=message_for(error))
        return Outcome(source, written=jobs[source])

    photos = [source for source in jobs if source not in videos]
    outcomes = unmatched + (_in_threads(run, photos, stopping) if photos[1:] else [run(photo) for photo in photos])
    return outcomes + [run(video) for video in videos if video in jobs]  # one keeps the cores busy by itself


def _in_threads(run: Callable[[Path], Outcome], photos: list[Path], stopping: threading.Event) -> list[Outcome]:
    from joblib import Parallel, cpu_count, delayed  # slow to import, and one photo has no use for them
    from tqdm import tqdm

    in_threads = Parallel(min(cpu_count(), MAX_THREADS), prefer="threads", return_as="generator")
    # The photos under way must finish: Python aborts if it exits while a thread is inside OpenCV.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: stopping.set())
    try:
        return list(tqdm(in_threads(delayed(run)(photo) for photo in photos), total=len(photos), unit="photo"))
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
