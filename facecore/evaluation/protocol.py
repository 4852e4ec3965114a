"""What every protocol is handed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facecore.evaluation.judges import Judges
from facecore.evaluation.results import Figure


@dataclass(frozen=True)
class Lab:
    data: Path
    work: Path
    judges: Judges
    sheets: Path | None  # where contact sheets go, if they are wanted


def percent(
    name: str, hits: Sequence[bool] | np.ndarray, least: float | None = None, most: float | None = None
) -> Figure:
    return Figure(f"{name}, %", 100 * float(np.mean(hits)), len(hits), least, most)
