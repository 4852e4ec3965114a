"""The `facecore bench` command."""

from pathlib import Path
from typing import Annotated

import typer

from facecore.bench.options import PARTS, REPEATS, REPEATS_RANGE
from facecore.cli.inputs import find_inputs
from facecore.cli.parameters import RESULTS, Results, ranged
from facecore.errors import FacecoreError


def bench(
    photos: Annotated[
        list[str] | None, typer.Argument(metavar="[PHOTO...]", help="Portraits.", show_default="the examples")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(PARTS)}; may be repeated.")] = None,
    repeats: Annotated[int, ranged(REPEATS_RANGE, "Photos behind a median; slow work takes a quarter.")] = REPEATS,
    mediapipe: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, metavar="PYTHON", help="A Python that has MediaPipe.")
    ] = None,
    results: Results = RESULTS,
) -> None:
    """Time every feature through the library, the command line, the API and the browser."""
    from facecore.bench import report

    inputs = find_inputs(photos or [])
    if inputs.problems:
        raise FacecoreError("\n".join(f"{path}: {problem}" for path, problem in inputs.problems.items()))
    report.bench(list(inputs.bases), only or [], repeats, mediapipe, results)
