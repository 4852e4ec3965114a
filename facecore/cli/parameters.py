"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Photos = Annotated[list[str], typer.Argument(metavar="PHOTO...", help="Files, folders or patterns such as '**/*.jpg'.")]
Out = Annotated[str, typer.Option("-o", "--out", metavar="OUT", help="A file for one photo, or a folder.")]
FaceNumber = Annotated[int, typer.Option(min=1, help="Which face of a group; 1 is the largest.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace results that already exist.")]
Data = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of data sets.")]
Models = Annotated[Path, typer.Option(exists=True, file_okay=False, help="The folder of teacher and judge models.")]
Work = Annotated[Path, typer.Option(file_okay=False, help="A folder for labels and checkpoints, kept between runs.")]
Results = Annotated[Path, typer.Option(dir_okay=False, help="The file that keeps the figures, for the Evaluation tab.")]
RESULTS = Path("results.json")


def ranged(bounds: tuple[float, float], text: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, min=bounds[0], max=bounds[1], help=text)
