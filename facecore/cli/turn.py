"""The `facecore turn` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facecore.choice import numbered_face
from facecore.cli.batch import edit_files, print_outcomes
from facecore.cli.parameters import FaceNumber, Out, Overwrite, Photos, ranged
from facecore.photo import load_alpha
from facecore.pose import options as pose

if TYPE_CHECKING:
    Method = str
    Fitter = str
    Product = str
    Framing = str
else:
    Method, Fitter, Product = Literal[pose.METHODS], Literal[pose.FITTERS], Literal[tuple(pose.PRODUCTS)]
    Framing = Literal[pose.FRAMES]


def turn(
    photos: Photos,
    out: Out,
    yaw: Annotated[float, ranged(pose.YAW_RANGE, "Degrees; positive is the nose to the picture's right.")] = 0,
    pitch: Annotated[float, ranged(pose.PITCH_RANGE, "Degrees; positive is the nose up.")] = 0,
    make: Annotated[
        Product, typer.Option(help="One view; seven, side by side or zipped; a sweep as WebP or MP4; a model.")
    ] = "picture",
    frame: Annotated[Framing, typer.Option(help="A square round the head, or the whole photo.")] = "portrait",
    face: FaceNumber = 1,
    method: Annotated[Method, typer.Option(help="The whole head, or the face alone as in the paper.")] = "head",
    fitter: Annotated[Fitter, typer.Option(help="What places the landmarks; aam is the paper's.")] = "network",
    mesh: Annotated[bool, typer.Option("--mesh", help="Draw the landmarks and the mesh.")] = False,
    size: Annotated[
        int | None, ranged(pose.SIZE_RANGE, f"The longer side in pixels: {pose.SIZE_PX}, or the whole photo's own.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn the head in each photo."""
    from facecore.pose.exports import TurnRequest
    from facecore.pose.refit import fitted

    pose.check_together(make, yaw, pitch, method, mesh, frame)

    def write(content: bytes, path: Path, origin: str) -> None:
        chosen = fitted(numbered_face(content, face), fitter)
        job = TurnRequest(chosen, yaw, pitch, method, mesh, size, frame, alpha=load_alpha(content))
        job.save(path, make, origin)
        if caution := job.caution(make):
            typer.echo(f"{typer.format_filename(path)}: {caution}", err=True)

    tag = pose.product_tag(make, yaw, pitch)
    print_outcomes(edit_files(photos, out, write, tag=tag, overwrite=overwrite, suffix=pose.PRODUCTS[make]))
