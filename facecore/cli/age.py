"""The `facecore age` command."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from facecore.age_arguments import ARGUMENTS, Argument, read_arguments
from facecore.aging.option_kinds import Choice, Colour, Number
from facecore.aging.options import AGE_RANGE, GROUP_OPTIONS, REAL, YEARS_RANGE
from facecore.choice import everyone, numbered_face, slot_face
from facecore.cli.age_group import GroupPlan
from facecore.cli.age_products import PRODUCTS, AgeProduct, check_together, flag_of, product_tag
from facecore.cli.batch import edit_files, print_outcomes
from facecore.cli.parameters import FaceNumber, Out, Overwrite, Photos, ranged
from facecore.errors import FacecoreError
from facecore.photo import cut_out, load_alpha, load_photo
from facecore.signatures import spelt_out

if TYPE_CHECKING:
    Product = str
else:
    Product = Literal[tuple(PRODUCTS)]


def _annotation(argument: Argument) -> Any:
    hint: Any = Path
    settings: dict[str, Any] = {"help": argument.help + " May be repeated." * argument.is_list}
    match kind := argument.kind:
        case Number():
            hint, (least, most) = int if kind.whole else float, kind.limits
            settings |= {"min": least, "max": most if math.isfinite(most) else None}
        case Choice():
            hint = Literal[tuple(kind.labels)]
        case Colour():
            hint, settings["metavar"] = str, "COLOUR"
    return Annotated[(list[hint] if argument.is_list else hint) | None, typer.Option(flag_of(argument), **settings)]


@spelt_out((argument.name, _annotation(argument), argument.default) for argument in ARGUMENTS)
def age(
    photos: Photos,
    out: Out,
    to: Annotated[float | None, ranged(AGE_RANGE, "The target age, in years.")] = None,
    years: Annotated[float | None, ranged(YEARS_RANGE, "Age every face by this, not --to.")] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="FACE=AGE", help="In a group, one face's own target. May be repeated.")
    ] = None,
    leave_out: Annotated[
        list[int] | None, typer.Option(metavar="FACE", help="In a group, a face that stays as it is. May be repeated.")
    ] = None,
    correct: Annotated[
        list[str] | None,
        typer.Option(metavar="FACE=AGE|SEX", help="In a group, in place of a face's estimate. May be repeated."),
    ] = None,
    make: Annotated[
        Product, typer.Option(help="One age; decades; a life as WebP, GIF or MP4; the methods; the steps.")
    ] = "picture",
    span: Annotated[
        tuple[float, float] | None, typer.Option(help="A strip's or animation's ages.", show_default="2 90")
    ] = None,
    real: Annotated[Path | None, typer.Option(help="For --make compare: the person at the target age.")] = None,
    from_age: Annotated[float | None, ranged(AGE_RANGE, "The age in the photo, in place of the estimate.")] = None,
    sex: Annotated[Literal["female", "male"] | None, typer.Option(help="In place of the estimate.")] = None,
    face: FaceNumber = 1,
    at: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="In a video, when --face is counted.")
    ] = None,
    overwrite: Overwrite = False,
    **arguments: Any,
) -> None:
    """Make the face in each photo or video older or younger."""
    of_group = {"--years": years, "--target": target, "--leave-out": leave_out, "--correct": correct}
    check_together(make, {"--to": to, "--span": span, "--real": real, **of_group}, arguments)
    plan = GroupPlan.read(target or (), correct or (), leave_out or ())
    product, options_over = AgeProduct(make, to, span or (), slot_face(REAL, real)), read_arguments(arguments)

    def edit(content: bytes) -> Any:
        if at is not None:
            raise FacecoreError("--at goes with a video, and this is not named as one.")
        photo, alpha = load_photo(content), load_alpha(content)
        if years is not None or target:
            from facecore.aging.outputs.group_photo import aged_group  # slow to import, for --help

            members = plan.members(everyone(photo, face, age=from_age, sex=sex), only_targets=years is None)
            picture, moved, _ = aged_group(
                members, years or 0, alpha, iter, options_over(photo).keywords(GROUP_OPTIONS)
            )
            return cut_out(picture, moved)
        return product.make(numbered_face(photo, face, age=from_age, sex=sex), options_over(photo), alpha)

    def write(content: bytes, path: Path, origin: str) -> None:
        product.save(edit(content), path, origin)

    def write_video(source: Path, path: Path, origin: str) -> None:
        from tqdm import tqdm  # these are slow to import, and a photo has no use for them

        from facecore.video.aging import Subject, age_clip
        from facecore.video.clip import Clip

        if to is None or make != "picture":
            raise FacecoreError("A video takes one person to one age: give --to, without --years, --target or --make.")
        progress = partial(tqdm, desc=typer.format_filename(source.name), unit="frame", leave=False, disable=None)
        age_clip(Clip.open(source), path, to, Subject(face, at, from_age, sex), options_over, progress, origin)

    tag = "group" if target or leave_out else product_tag(make, to, years)
    print_outcomes(
        edit_files(photos, out, write, tag=tag, overwrite=overwrite, suffix=PRODUCTS[make], write_video=write_video)
    )
