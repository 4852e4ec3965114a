"""The `facecore train` command."""

from pathlib import Path
from typing import Annotated

import typer

from facecore.cli.parameters import Data, Models, Work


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
