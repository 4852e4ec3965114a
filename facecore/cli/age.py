"""The `facecore age` command."""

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
from facecore.choice import (
    drawing_of,
    everyone,
    numbered_face,
    other_faces,
    sketch_over,
    slot_face,
)
from facecore.cli.age_products import PRODUCTS, AgeProduct, check_together, product_tag
from facecore.cli.batch import edit_files, print_outcomes
from facecore.cli.parameters import FaceNumber, Out, Overwrite, Photos, ranged
from facecore.photo import load_photo

if TYPE_CHECKING:
    Method = str
    Product = str
    ParentsMode = str
else:
    Method, Product, ParentsMode = Literal[tuple(METHODS)], Literal[tuple(PRODUCTS)], Literal[PARENTS_MODES]

ParentPhoto = Annotated[Path | None, typer.Option(help="A photo of this parent; a family photo will do.")]
ParentAge = Annotated[float | None, ranged(AGE_RANGE, "The age in that photo, in place of the estimate.")]


def age(
    photos: Photos,
    out: Out,
    to: Annotated[float | None, ranged(AGE_RANGE, "The target age, in years.")] = None,
    years: Annotated[float | None, ranged(YEARS_RANGE, "Age every face by this, not --to.")] = None,
    make: Annotated[
        Product, typer.Option(help="One age; decades; a life as WebP or GIF; the methods; the steps.")
    ] = "picture",
    span: Annotated[
        tuple[float, float] | None, typer.Option(help="A strip's or animation's ages.", show_default="2 90")
    ] = None,
    real: Annotated[Path | None, typer.Option(help="For --make compare: the person at the target age.")] = None,
    from_age: Annotated[float | None, ranged(AGE_RANGE, "The age in the photo, in place of the estimate.")] = None,
    sex: Annotated[Literal["female", "male"] | None, typer.Option(help="In place of the estimate.")] = None,
    face: FaceNumber = 1,
    method: Annotated[Method, typer.Option(help="The whole method, its guided prediction, or plain AGES.")] = "full",
    grey_hair: Annotated[float, ranged(GREY_HAIR_RANGE, "How far hair greys; 0 leaves it alone.")] = 1.0,
    wrinkles: Annotated[float, ranged(WRINKLE_RANGE, "How deep wrinkles are.")] = 1.0,
    variation: Annotated[int, ranged(VARIATION_RANGE, "Each number gives another plausible future.")] = 0,
    father: ParentPhoto = None,
    father_age: ParentAge = None,
    father_face: FaceNumber = 1,
    mother: ParentPhoto = None,
    mother_age: ParentAge = None,
    mother_face: FaceNumber = 1,
    influence: Annotated[float, ranged(INFLUENCE_RANGE, "How much the parents count.")] = DEFAULT_INFLUENCE,
    parents_mode: Annotated[ParentsMode, typer.Option(help="Pull the guide, or extend the patterns.")] = "guide",
    other: Annotated[list[Path] | None, typer.Option(help="The same person at another age; may be repeated.")] = None,
    other_age: Annotated[list[float] | None, ranged(AGE_RANGE, "The age in each --other, in order.")] = None,
    sketch: Annotated[Path | None, typer.Option(help="Strokes over the photo: blue smooths, others wrinkle.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make the face in each photo older or younger."""
    flags: dict[str, Any] = {"--to": to, "--years": years, "--span": span, "--real": real, "--sketch": sketch}
    flags |= {"--father": father, "--mother": mother, "--other": other}
    check_together(make, flags | {"--father-age": father_age, "--mother-age": mother_age, "--other-age": other_age})
    product = AgeProduct(make, to, span or (), slot_face(REAL, real))
    look: dict[str, Any] = {"method": method, "grey_hair": grey_hair, "wrinkles": wrinkles, "variation": variation}
    guides: dict[str, Any] = {
        "father": slot_face(FATHER, father, father_face, father_age),
        "mother": slot_face(MOTHER, mother, mother_face, mother_age),
        "influence": influence,
        "parents_mode": parents_mode,
        "others": other_faces(other, other_age),
    }
    drawing = drawing_of(sketch)

    def edit(content: bytes) -> Any:
        photo = load_photo(content)
        if years is not None:
            return facecore.reage_group(everyone(photo, face, age=from_age, sex=sex), years, **look)
        chosen = numbered_face(photo, face, age=from_age, sex=sex)
        return product.make(chosen, look | guides | {"sketch": sketch_over(drawing, photo)})

    def write(content: bytes, path: Path, origin: str) -> None:
        product.save(edit(content), path, origin)

    tag = product_tag(make, to, years)
    print_outcomes(edit_files(photos, out, write, tag=tag, overwrite=overwrite, suffix=PRODUCTS[make]))
