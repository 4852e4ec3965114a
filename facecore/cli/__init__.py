"""The `facecore` command. Each command imports what only it needs, so that the others start fast."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import facecore
from facecore.aging.options import (
    AGE_RANGE,
    DEFAULT_INFLUENCE,
    FATHER,
    GREY_HAIR_RANGE,
    INFLUENCE_RANGE,
    METHODS,
    MOTHER,
    PARENTS_MODES,
    REAL,
    VARIATION_RANGE,
    WRINKLE_RANGE,
    YEARS_RANGE,
)
from facecore.bench.options import PARTS, REPEATS, REPEATS_RANGE
from facecore.bundle import default_bundle
from facecore.choice import (
    drawing_of,
    everyone,
    numbered_face,
    other_faces,
    sketch_over,
    slot_face,
)
from facecore.cli import gallery
from facecore.cli.age_products import PRODUCTS, Order, check_together, product_tag
from facecore.cli.batch import NO_PHOTOS, Outcome, edit_files, photos_named_by
from facecore.cli.gallery import Photos
from facecore.errors import FacecoreError
from facecore.photo import Rgb
from facecore.pose import options as pose

if TYPE_CHECKING:
    Method = str
    AgeProduct = str
    ParentsMode = str
    Look = str
    Fitter = str
    Product = str
else:
    Method = Literal[tuple(METHODS)]
    AgeProduct, ParentsMode = Literal[tuple(PRODUCTS)], Literal[PARENTS_MODES]
    Look, Fitter, Product = Literal[pose.METHODS], Literal[pose.FITTERS], Literal[tuple(pose.PRODUCTS)]

app = typer.Typer(
    help="Make the face in a photo older or younger, or turn its head.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(gallery.app, name="gallery")


def _ranged(bounds: tuple[float, float], text: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, min=bounds[0], max=bounds[1], help=text)


Out = Annotated[str, typer.Option("-o", "--out", metavar="OUT", help="A file for one photo, or a folder.")]
FaceNumber = Annotated[int, typer.Option(min=1, help="Which face of a group; 1 is the largest.")]
ParentPhoto = Annotated[Path | None, typer.Option(help="A photo of this parent; a family photo will do.")]
ParentAge = Annotated[float | None, _ranged(AGE_RANGE, "The age in that photo, in place of the estimate.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace results that already exist.")]
Data = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of data sets.")]
Models = Annotated[Path, typer.Option(exists=True, file_okay=False, help="The folder of teacher and judge models.")]
Work = Annotated[Path, typer.Option(file_okay=False, help="A folder for labels and checkpoints, kept between runs.")]
Results = Annotated[Path, typer.Option(dir_okay=False, help="The file that keeps the figures, for the Evaluation tab.")]
RESULTS = Path("results.json")


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="GRADIO_SERVER_PORT, or 7860")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also get a public link, through Gradio's relay.")] = False,
    auth: Annotated[
        list[str] | None,
        typer.Option(metavar="USER:PASSWORD", envvar="FACECORE_AUTH", help="Ask for this login; may be repeated."),
    ] = None,
) -> None:
    """Start the app, to be used in a browser."""
    logins = [login.partition(":")[::2] for login in auth or []]
    if not all(user and password for user, password in logins):
        raise FacecoreError("Give --auth as USER:PASSWORD, with neither empty.")
    from facecore.ui.app import build_app, launch_app

    launch_app(build_app(), host=host, port=port, share=share or None, auth=logins or None)


@app.command()
def publish(
    repo: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The model repo for the bundle and its card.")],
    space: Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Also put the app in this Space.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Make any new repo private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would go, and send nothing.")] = False,
) -> None:
    """Upload the bundle in use to the Hugging Face Hub, and the app to a Space that downloads it."""
    from facecore import publish

    uploads = publish.plan(default_bundle(), repo, space)
    listing = (line for upload in uploads for line in upload.listing())
    for line in listing if dry_run else publish.publish(uploads, private=private):
        typer.echo(line)


@app.command()
def age(
    photos: Photos,
    out: Out,
    to: Annotated[float | None, _ranged(AGE_RANGE, "The target age, in years.")] = None,
    years: Annotated[float | None, _ranged(YEARS_RANGE, "Age every face by this, not --to.")] = None,
    make: Annotated[
        AgeProduct, typer.Option(help="One age; decades; a life as WebP or GIF; the methods; the steps.")
    ] = "picture",
    span: Annotated[
        tuple[float, float] | None, typer.Option(help="A strip's or animation's ages.", show_default="2 90")
    ] = None,
    real: Annotated[Path | None, typer.Option(help="For --make compare: the person at the target age.")] = None,
    from_age: Annotated[float | None, _ranged(AGE_RANGE, "The age in the photo, in place of the estimate.")] = None,
    sex: Annotated[Literal["female", "male"] | None, typer.Option(help="In place of the estimate.")] = None,
    face: FaceNumber = 1,
    method: Annotated[Method, typer.Option(help="The whole method, its guided prediction, or plain AGES.")] = "full",
    grey_hair: Annotated[float, _ranged(GREY_HAIR_RANGE, "How far hair greys; 0 leaves it alone.")] = 1.0,
    wrinkles: Annotated[float, _ranged(WRINKLE_RANGE, "How deep wrinkles are.")] = 1.0,
    variation: Annotated[int, _ranged(VARIATION_RANGE, "Each number gives another plausible future.")] = 0,
    father: ParentPhoto = None,
    father_age: ParentAge = None,
    father_face: FaceNumber = 1,
    mother: ParentPhoto = None,
    mother_age: ParentAge = None,
    mother_face: FaceNumber = 1,
    influence: Annotated[float, _ranged(INFLUENCE_RANGE, "How much the parents count.")] = DEFAULT_INFLUENCE,
    parents_mode: Annotated[ParentsMode, typer.Option(help="Pull the guide, or extend the patterns.")] = "guide",
    other: Annotated[list[Path] | None, typer.Option(help="The same person at another age; may be repeated.")] = None,
    other_age: Annotated[list[float] | None, _ranged(AGE_RANGE, "The age in each --other, in order.")] = None,
    sketch: Annotated[Path | None, typer.Option(help="Strokes over the photo: blue smooths, others wrinkle.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make the face in each photo older or younger."""
    flags: dict[str, Any] = {"--to": to, "--years": years, "--span": span, "--real": real, "--sketch": sketch}
    flags |= {"--father": father, "--mother": mother, "--other": other}
    check_together(make, flags | {"--father-age": father_age, "--mother-age": mother_age, "--other-age": other_age})
    order = Order(make, to, span or (), slot_face(REAL, real))
    look: dict[str, Any] = {"method": method, "grey_hair": grey_hair, "wrinkles": wrinkles, "variation": variation}
    guides: dict[str, Any] = {
        "father": slot_face(FATHER, father, father_face, father_age),
        "mother": slot_face(MOTHER, mother, mother_face, mother_age),
        "influence": influence,
        "parents_mode": parents_mode,
        "others": other_faces(other, other_age),
    }
    drawing = drawing_of(sketch)

    def edit(photo: Rgb) -> Any:
        if years is not None:
            return facecore.reage_group(everyone(photo, face, age=from_age, sex=sex), years, **look)
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        return order.make(chosen, look | guides | {"sketch": sketch_over(drawing, photo)})

    tag = product_tag(make, to, years)
    _report(edit_files(photos, out, edit, tag=tag, overwrite=overwrite, save=order.save, suffix=PRODUCTS[make]))


@app.command()
def turn(
    photos: Photos,
    out: Out,
    yaw: Annotated[float, _ranged(pose.YAW_RANGE, "Degrees; positive is the nose to the picture's right.")] = 0,
    pitch: Annotated[float, _ranged(pose.PITCH_RANGE, "Degrees; positive is the nose up.")] = 0,
    make: Annotated[
        Product, typer.Option(help="One view; seven, side by side or zipped; a sweep; a model.")
    ] = "picture",
    face: FaceNumber = 1,
    method: Annotated[Look, typer.Option(help="The whole head, or the face alone as in the paper.")] = "head",
    fitter: Annotated[Fitter, typer.Option(help="What places the landmarks; aam is the paper's.")] = "network",
    mesh: Annotated[bool, typer.Option("--mesh", help="Draw the landmarks and the mesh.")] = False,
    size: Annotated[int, _ranged(pose.SIZE_RANGE, "The side of each view, in pixels.")] = pose.SIZE_PX,
    overwrite: Overwrite = False,
) -> None:
    """Turn the head in each photo."""
    from facecore.pose.exports import Job
    from facecore.pose.refit import fitted

    pose.check_together(make, yaw, pitch, method, mesh)

    def edit(photo: Rgb) -> Job:
        return Job(fitted(numbered_face(photo, face), fitter), yaw, pitch, method, mesh, size)

    tag, save = pose.product_tag(make, yaw), partial(Job.save, product=make)
    _report(edit_files(photos, out, edit, tag=tag, overwrite=overwrite, save=save, suffix=pose.PRODUCTS[make]))


@app.command()
def train(
    data: Data,
    models: Models,
    work: Work,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="The bundle to write.", show_default="WORK/bundle")
    ] = None,
    step: Annotated[list[str] | None, typer.Option(help="Run only this step; may be repeated.")] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Time allowed for each network.")] = None,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Start networks from the bundle's weights.")] = False,
) -> None:
    """Build the trained files from the data sets, resuming where an earlier run stopped."""
    from facecore.training import pipeline

    pipeline.train(data, models, work, out, step or [], minutes, fine_tune)


@app.command()
def evaluate(
    data: Data,
    models: Models,
    work: Work,
    only: Annotated[list[str] | None, typer.Option(help="Run only this protocol; may be repeated.")] = None,
    sheets: Annotated[Path | None, typer.Option(file_okay=False, help="A folder for contact sheets.")] = None,
    results: Results = RESULTS,
) -> None:
    """Print the published figures, measured on held-out data."""
    from facecore.evaluation import report

    report.evaluate(data, models, work, only or [], sheets, results)


@app.command()
def bench(
    photos: Annotated[
        list[str] | None, typer.Argument(metavar="[PHOTO...]", help="Portraits.", show_default="the examples")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(PARTS)}; may be repeated.")] = None,
    repeats: Annotated[int, _ranged(REPEATS_RANGE, "Photos behind a median; slow work takes a quarter.")] = REPEATS,
    mediapipe: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, metavar="PYTHON", help="A Python that has MediaPipe.")
    ] = None,
    results: Results = RESULTS,
) -> None:
    """Time every feature through the library, the command line, the API and the browser."""
    from facecore.bench import report

    named = {argument: photos_named_by(argument) for argument in photos or []}
    if unmatched := [argument for argument, paths in named.items() if not paths]:
        raise FacecoreError(f"{unmatched[0]}: {NO_PHOTOS}")
    report.bench([path for paths in named.values() for path in paths], only or [], repeats, mediapipe, results)


def _report(outcomes: list[Outcome]) -> None:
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


def main() -> None:
    try:
        app()
    except FacecoreError as error:
        sys.exit(f"facecore: {error}")
