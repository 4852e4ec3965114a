"""The `facecore gallery` commands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from facecore.cli.batch import NO_PHOTOS, base_folder, photos_named_by
from facecore.cli.parameters import Photos
from facecore.errors import FacecoreError
from facecore.photo import written_whole
from facecore.recognition.names import checked_name, name_from_path
from facecore.recognition.options import METHODS, MOST_PEOPLE

if TYPE_CHECKING:
    from facecore.recognition.gallery import Gallery

    Recogniser = str
else:
    Recogniser = Literal[METHODS]

app = typer.Typer(
    help="Keep a gallery of people who agreed to it, and find faces in it. A match is no evidence of identity.",
    no_args_is_help=True,
)

File = Annotated[Path, typer.Argument(metavar="GALLERY", dir_okay=False, help="The gallery's file.")]
Method = Annotated[Recogniser | None, typer.Option(show_default="the gallery's, or the best at hand")]
Views = Annotated[bool | None, typer.Option("--views/--no-views", help="Use six synthetic views of each photo.")]
Aged = Annotated[bool | None, typer.Option("--aged/--no-aged", help="Use older versions of each photo.")]


@app.command()
def add(
    file: File,
    photos: Photos,
    name: Annotated[str | None, typer.Option(help="Whom they all show.", show_default="subfolder or file name")] = None,
    method: Method = None,
    views: Views = None,
    aged: Aged = None,
) -> None:
    """Enrol photos, making the gallery if there is none. The settings given are kept."""
    from tqdm import tqdm

    from facecore.recognition.gallery import Gallery
    from facecore.recognition.intake import enrol_photo

    name = None if name is None else checked_name(name)
    found, problems = _find(photos)
    if name is None:
        _check_unambiguous(found)
    with _alone_with(file):
        gallery = _ready(Gallery.load(file) if file.exists() else Gallery(), method, views, aged)
        added = 0
        try:
            for path, inside in tqdm(found.items(), unit="photo", disable=None):
                if problem := enrol_photo(gallery, name or name_from_path(inside), path):
                    problems[path] = problem
                added += problem is None
        finally:  # an interrupted run keeps what it had done
            if len(gallery):
                gallery.save(file)
    typer.echo(f"Photos added: {added}. People in the gallery: {len(gallery)}.")
    _report(problems)


@app.command()
def identify(
    file: File,
    photos: Photos,
    top: Annotated[int, typer.Option(min=1, max=MOST_PEOPLE, help="How many people to list for each face.")] = 3,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write the results to this file.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a CSV file that already exists.")] = False,
    method: Method = None,
    views: Views = None,
    aged: Aged = None,
) -> None:
    """Look for every face of each photo in the gallery."""
    from facecore.face.finder import require_faces
    from facecore.recognition.gallery import Gallery
    from facecore.recognition.table import as_csv, rows_of

    if csv and csv.exists() and not overwrite:
        raise FacecoreError(f"{csv} already exists. Add --overwrite to replace it.")
    gallery = _ready(Gallery.load(file), method, views, aged)
    if not len(gallery):
        raise FacecoreError("The gallery is empty. Enrol someone with `facecore gallery add`.")
    found, problems = _find(photos)
    rows = []
    for path in found:
        try:
            results = [gallery.identify(face, top) for face in require_faces(path)]
        except FacecoreError as error:
            problems[path] = str(error)
            continue
        rows += rows_of(shown := typer.format_filename(path), results)
        for number, matches in enumerate(results, 1):
            typer.echo(f"{shown}, face {number}: {matches[0].name if matches[0].accepted else 'no match'}")
            for match in matches:
                typer.echo(f"  {match.score:6.2f} (threshold {match.threshold:.2f})  {match.name}, {match.view}")
    if csv:
        with written_whole(csv) as partial_file:
            partial_file.write_bytes(as_csv(rows))
    _report(problems)


@app.command("list")
def list_people(file: File) -> None:
    """Print each person's number of photos and name."""
    from facecore.recognition.gallery import Gallery

    for name, entries in Gallery.load(file).people.items():
        typer.echo(f"{len(entries)}\t{name}")


@app.command()
def rename(file: File, old: str, new: str) -> None:
    """Change a person's name."""
    with _edited(file) as gallery:
        gallery.rename(old, new)


@app.command()
def remove(file: File, name: str) -> None:
    """Remove a person with all their photos."""
    with _edited(file) as gallery:
        gallery.remove(name)


def _ready(gallery: "Gallery", method: str | None, views: bool | None, aged: bool | None) -> "Gallery":
    """Return the gallery with the settings that were given in place of its own, and its templates made."""
    from tqdm import tqdm

    from facecore.recognition.methods import status_line

    given = {"method": method, "views": views, "aged": aged}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    settings = gallery.settings.model_copy(update=changes)
    gallery = gallery.using(method or gallery.method, settings.views, settings.aged)  # a stand-in for SFace stays one
    gallery.settings = settings
    typer.echo(status_line(gallery.method), err=True)
    gallery.prepare(partial(tqdm, desc="templates", unit="photo", disable=None))
    return gallery


def _find(arguments: list[str]) -> tuple[dict[Path, Path], dict[Path, str]]:
    """Return each photo with its place in the folder or pattern that named it, and the arguments that named none."""
    found: dict[Path, Path] = {}
    problems = {}
    for argument in arguments:
        root, base = Path(argument).expanduser(), base_folder(argument)
        subfolders = sorted(path for path in root.glob("[!.]*") if path.is_dir()) if root.is_dir() else []
        paths = [path for place in (argument, *subfolders) for path in photos_named_by(str(place))]
        found |= {path: path.relative_to(base) for path in paths}
        if not paths:
            problems[root] = NO_PHOTOS
    return found, problems


def _check_unambiguous(found: dict[Path, Path]) -> None:
    """Refuse `Ada/1.jpg Bob/1.jpg`, which would put two people under the name 1."""
    first: dict[str, Path] = {}
    for path, inside in found.items():
        if not inside.parent.name and first.setdefault(name := name_from_path(inside), path).parent != path.parent:
            raise FacecoreError(
                f"{first[name]} and {path} would both be enrolled as {name}. To name people by their folders, give "
                "the folder that holds those. If these show one person, add --name."
            )


@contextmanager
def _alone_with(file: Path) -> Iterator[None]:
    """Wait for other commands that change the file: the later to save would undo the other's work."""
    from filelock import FileLock

    real = file.resolve()
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        raise FacecoreError(f"Cannot write {file}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _edited(file: Path) -> Iterator["Gallery"]:
    from facecore.recognition.gallery import Gallery

    with _alone_with(file):
        gallery = Gallery.load(file)
        yield gallery
        gallery.save(file)


def _report(problems: dict[Path, str]) -> None:
    for path, problem in problems.items():
        typer.echo(f"Skipped {typer.format_filename(path)}: {problem}", err=True)
    if problems:
        sys.exit(1)
