"""The `facecore evaluate` command."""

from pathlib import Path
from typing import Annotated

import typer

from facecore.cli.parameters import RESULTS, Data, Models, Results, Work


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
