"""The `facecore gallery` commands."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facecore.cli.destinations import check_replaceable
from facecore.cli.inputs import Inputs, find_inputs
from facecore.cli.parameters import Photos
from facecore.errors import FacecoreError, message_for, reason_for
from facecore.files import write_whole
from facecore.recognition.names import checked_name, name_from_path
from facecore.recognition.options import METHODS, MOST_PEOPLE, STRICTNESSES, USUAL_STRICTNESS

if TYPE_CHECKING:
    from facecore.recognition.gallery import Gallery

    Recogniser = str
    Strictness = str
else:
    Recogniser, Strictness = Literal[METHODS], Literal[STRICTNESSES]

app = typer.Typer(
    help="Keep a gallery of people who agreed to it, and find faces in it. A match is no evidence of identity.",
    no_args_is_help=True,
)

NOT_A_PHOTO = "Its name does not end as a photo's does. If it is one, give it by itself."

File = Annotated[Path, typer.Argument(metavar="GALLERY", dir_okay=False, help="The gallery's file.")]
Method = Annotated[Recogniser | None, typer.Option(show_default="the gallery's, or else SFace if it can be had")]
Views = Annotated[bool | None, typer.Option("--views/--no-views", help="Use six synthetic views of each photo.")]
Aged = Annotated[bool | None, typer.Option("--aged/--no-aged", help="Use older versions of each photo.")]


@app.callback()
def _once_only() -> None:
    logging.getLogger("facecore.recognition.download").setLevel(logging.ERROR)  # the status line says the same


@app.command()
def add(
    file: File,
    photos: Photos,
    name: Annotated[str | None, typer.Option(help="Whom they all show.", show_default="from each path")] = None,
    method: Method = None,
    views: Views = None,
    aged: Aged = None,
) -> None:
    """Enrol photos, making the gallery if there is none. The settings given are kept."""
    from tqdm import tqdm

    from facecore.recognition.gallery import Gallery
    from facecore.recognition.intake import Intake

    inputs = find_inputs(photos, subfolders=True)
    names = _names_from_paths(inputs, photos) if name is None else dict.fromkeys(inputs.bases, checked_name(name))
    with _alone_with(file):
        gallery = _ready(
            Gallery.load(file, method, views, aged) if os.path.exists(file) else Gallery(method, views, bool(aged))
        )
        intake = Intake(gallery, names_are_typed=name is not None)
        try:
            for path in tqdm(names, unit="photo", disable=None):
                with _skipping(path, inputs):
                    intake.enrol(typer.format_filename(path), names[path], path)
        finally:  # an interrupted run keeps what it had done
            if len(gallery):
                gallery.save(file)
    for person, count in intake.added.items():
        typer.echo(f"+{count}\t{person}")
    typer.echo(f"Photos added: {intake.added.total()}. People in the gallery: {len(gallery)}.")
    for doubt in intake.doubts:
        typer.echo(doubt, err=True)
    _print_skipped(inputs)


@app.command()
def identify(
    file: File,
    photos: Photos,
    top: Annotated[int, typer.Option(min=1, max=MOST_PEOPLE, help="How many people to list for each face.")] = 3,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write the results to this file.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier CSV of results.")] = False,
    method: Method = None,
    views: Views = None,
    aged: Aged = None,
    strictness: Annotated[Strictness, typer.Option(help="How alike a face must be to be named.")] = USUAL_STRICTNESS,
) -> None:
    """Look for every face of each photo in the gallery."""
    from facecore.face.finder import require_faces
    from facecore.recognition.gallery import Gallery
    from facecore.recognition.table import as_csv, is_results_csv, rows_of

    if csv:
        check_replaceable(csv, is_results_csv)
        if os.path.lexists(csv) and not overwrite:
            raise FacecoreError(f"{csv} already exists. Add --overwrite to replace it.")
    gallery = _ready(Gallery.load(file, method, views, aged))
    if not len(gallery):
        raise FacecoreError("The gallery is empty. Enrol someone with `facecore gallery add`.")
    inputs, rows = find_inputs(photos, subfolders=True), []
    for path in inputs.bases:
        results = []
        with _skipping(path, inputs):
            results = gallery.identify_all(require_faces(path), top, strictness)
        rows += rows_of(shown := typer.format_filename(path), results)
        for number, matches in enumerate(results, 1):
            typer.echo(f"{shown}, face {number}: {matches[0].answer}")
            for match in matches:
                typer.echo(f"  {match.score:6.2f} (threshold {match.threshold:.2f})  {match.name}, {match.view}")
    if csv:
        write_whole(csv, as_csv(rows))
    _print_skipped(inputs)


@app.command("list")
def list_people(file: File) -> None:
    """Print each person's number of photos and name."""
    from facecore.recognition.gallery import Gallery

    for name, entries in Gallery.load(file, download=False).people.items():
        typer.echo(f"{len(entries)}\t{name}")


@app.command()
def rename(file: File, old: str, new: str) -> None:
    """Change a person's name."""
    with _edited(file) as gallery:
        gallery.rename(old, new)


@app.command()
def merge(file: File, name: str, into: str) -> None:
    """Move all of a person's photos to another name in the gallery."""
    with _edited(file) as gallery:
        gallery.merge_people(name, into)


@app.command()
def remove(
    file: File,
    name: str,
    photo: Annotated[int | None, typer.Option(min=1, help="Remove only this photo; 1 is the first enrolled.")] = None,
) -> None:
    """Remove a person with all their photos, or one photo."""
    with _edited(file) as gallery:
        gallery.remove(name, photo)


def _ready(gallery: "Gallery") -> "Gallery":
    """Say which recogniser the gallery uses, and return it with its templates made."""
    from tqdm import tqdm

    from facecore.recognition.methods import status_line

    typer.echo(status_line(gallery.method), err=True)
    gallery.prepare(partial(tqdm, desc="templates", unit="photo", disable=None))
    return gallery


def _names_from_paths(inputs: Inputs, arguments: list[str]) -> dict[Path, str]:
    """Refuse `Ada/front.jpg Bob/front.jpg`, which would put two people under one name."""
    names: dict[Path, str] = {}
    first: dict[str, Path] = {}
    gave_this_folder = Path() in map(Path, arguments)
    for path, base in inputs.bases.items():
        folder = Path(os.path.abspath(base)) if base.parts or gave_this_folder else None  # noqa: PTH100
        name = names[path] = name_from_path(path.relative_to(base), folder)
        is_files_own = path.parent == base and name == name_from_path(Path(path.name))
        if is_files_own and first.setdefault(name, path).parent != path.parent:
            raise FacecoreError(
                f"{first[name]} and {path} would both be enrolled as {name}. To name people by their folders, give "
                "the folder that holds those. If these show one person, add --name."
            )
    return names


@contextmanager
def _skipping(photo: Path, inputs: Inputs) -> Iterator[None]:
    """Note why a photo failed, and carry on with the next."""
    try:
        yield
    except Exception as error:  # each library has its own error for a lack of memory
        inputs.problems[photo] = message_for(error)


@contextmanager
def _alone_with(file: Path) -> Iterator[None]:
    """Wait for other commands that change the file: the later to save would undo the other's work."""
    from filelock import FileLock

    real = Path(os.path.realpath(file))
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        raise FacecoreError(f"Cannot write {file}: {reason_for(error)}.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _edited(file: Path) -> Iterator["Gallery"]:
    from facecore.recognition.gallery import Gallery

    with _alone_with(file):
        gallery = Gallery.load(file, download=False)
        yield gallery
        gallery.save(file)


def _print_skipped(inputs: Inputs) -> None:
    """A file that is no photo is listed, but is no failure."""
    for path, problem in (dict.fromkeys(inputs.not_photos, NOT_A_PHOTO) | inputs.problems).items():
        typer.echo(f"Skipped {typer.format_filename(path)}: {problem}", err=True)
    if inputs.problems:
        sys.exit(1)
