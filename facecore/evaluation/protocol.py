"""What every protocol is handed."""

from dataclasses import dataclass
from pathlib import Path

from facecore.evaluation.judges import Judges


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    judges: Judges
    sheets: Path | None  # where contact sheets go, if they are wanted
