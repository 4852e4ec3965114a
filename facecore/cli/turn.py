"""The `facecore turn` command."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facecore.choice import (
    numbered_face,
)
from facecore.cli.batch import edit_files, print_outcomes
from facecore.cli.parameters import FaceNumber, Out, Overwrite, Photos, ranged
from facecore.photo import Rgb
from facecore.pose import options as pose

if TYPE_CHECKING:
    Method = str
    Fitter = str
    Product = str
else:
    Method, Fitter, Product = Literal[pose.METHODS], Literal[pose.FITTERS], Literal[tuple(pose.PRODUCTS)]


def turn(
    photos: Photos,
    out: Out,
    yaw: Annotated[float, ranged(pose.YAW_RANGE, "Degrees; positive is the nose to the picture's right.")] = 0,
    pitch: Annotated[float, ranged(pose.PITCH_RANGE, "Degrees; positive is the nose up.")] = 0,
    make: Annotated[
        Product, typer.Option(help="One view; seven, side by side or zipped; a sweep; a model.")
    ] = "picture",
    face: FaceNumber = 1,
    method: Annotated[Method, typer.Option(help="The whole head, or the face alone as in the paper.")] = "head",
    fitter: Annotated[Fitter, typer.Option(help="What places the landmarks; aam is the paper's.")] = "network",
    mesh: Annotated[bool, typer.Option("--mesh", help="Draw the landmarks and the mesh.")] = False,
    size: Annotated[int, ranged(pose.SIZE_RANGE, "The side of each view, in pixels.")] = pose.SIZE_PX,
    overwrite: Overwrite = False,
) -> None:
    """Turn the head in each photo."""
    from facecore.pose.exports import TurnRequest
    from facecore.pose.refit import fitted

    pose.check_together(make, yaw, pitch, method, mesh)

    def edit(photo: Rgb) -> TurnRequest:
        return TurnRequest(fitted(numbered_face(photo, face), fitter), yaw, pitch, method, mesh, size)

    tag, save = pose.product_tag(make, yaw), partial(TurnRequest.save, product=make)
    print_outcomes(edit_files(photos, out, edit, tag=tag, overwrite=overwrite, save=save, suffix=pose.PRODUCTS[make]))
