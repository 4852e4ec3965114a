"""A measured figure beside its goal."""

from dataclasses import dataclass
from pathlib import Path

from facecore.evaluation.judges import Judges


@dataclass(frozen=True)
class Bench:
    """What every protocol is handed."""

    data: Path
    work: Path
    judges: Judges
    sheets: Path | None  # where contact sheets go, if they are wanted


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    count: int  # of the cases behind it
    least: float | None = None
    most: float | None = None

    def __str__(self) -> str:
        bounds = [f"{sign} {bound:.4g}" for sign, bound in ((">=", self.least), ("<=", self.most)) if bound is not None]
        met = (self.least is None or self.value >= self.least) and (self.most is None or self.value <= self.most)
        goal = f"{'met' if met else 'MISSED'}: {', '.join(bounds)}" if bounds else ""
        return f"{self.name:<72}{self.value:>8.4g}  n={self.count:<6}{goal}"
