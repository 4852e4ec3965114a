"""The results file: every measured figure, with the command, machine and bundle behind it.

`facecore evaluate` and `facecore bench` write it a section at a time, and the Evaluation tab shows it. Every figure
that has a name is listed in the tab's table. The figures that share a `chart` title are drawn together:

- Times beside a peer's: a text `x` names the work and makes a bar, and `series` says who did it.
  `Figure("Turn, 512 px", 21, 20, unit="ms", chart="Library", series="facecore", x="Turn")`.
  A peer's figure has the same `chart` and `x`, and its own `series`.
- Time against pixels, faces or people: a numeric `x` makes a point on the line of its `series`, and `x_unit` names the
  axis. `Figure("Age, 12 MP", 410, 5, unit="ms", chart="Time against pixels", series="Age", x=12, x_unit="Megapixels")`.

A chart has one `unit`. Sections whose names start with "speed" are drawn on logarithmic axes, so their `x` and `value`
must be positive, and a chart may take figures from several of them.
"""

import platform
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.dataclasses import dataclass

from facecore.bundle import ASSETS, default_bundle
from facecore.errors import FacecoreError
from facecore.files import write_whole

PUBLISHED = ASSETS / "results.json"
IDEAL = "Ideal"  # the series of a line that shows what was asked for
_KEEP_NAN = ConfigDict(ser_json_inf_nan="strings")  # a protocol with no cases left measures NaN, which JSON lacks


@dataclass(frozen=True, config=_KEEP_NAN)
class Figure:
    name: str
    value: float
    count: int  # of the cases behind it
    least: float | None = None
    most: float | None = None
    unit: str = ""
    chart: str = ""
    series: str = ""
    x: float | str | None = None
    x_unit: str = ""
    variant: str = ""  # of a series: the same colour, in another kind of line
    baseline: bool = False  # drawn in grey
    tag: str = ""  # written beside a point of a line

    @property
    def goal(self) -> str:
        bounds = ((">=", self.least), ("<=", self.most))
        return ", ".join(f"{sign} {bound:.4g}" for sign, bound in bounds if bound is not None)

    @property
    def met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (self.most is None or self.value <= self.most)

    def __str__(self) -> str:
        verdict = f"{'met' if self.met else 'MISSED'}: {self.goal}" if self.goal else ""
        return f"{self.name:<72}{self.value:>8.4g} {self.unit:<3} n={self.count:<6}{verdict}"


class Section(BaseModel):
    model_config = _KEEP_NAN

    command: str  # with placeholders for the folders
    date: date
    hardware: str
    bundle: str
    figures: list[Figure]


class Results(BaseModel):
    model_config = _KEEP_NAN

    format_version: Literal[1]
    sections: dict[str, Section]


def read(path: Path) -> Results:
    try:
        return Results.model_validate_json(path.read_bytes())
    except OSError as error:
        raise FacecoreError(f"Cannot read the results file {path.name}: {error.strerror}.") from error
    except ValidationError as error:
        raise FacecoreError(f"{path.name} is damaged, or is not a results file of this version of facecore.") from error


def record(path: Path, section: str, command: str, figures: list[Figure]) -> None:
    """Replace one section and keep the others. A file that holds anything else is left as it is."""
    results = read(path) if path.exists() else Results(format_version=1, sections={})
    results.sections[section] = Section(
        command=command, date=date.today(), hardware=hardware(), bundle=bundle_id(), figures=figures
    )
    write_whole(path, (results.model_dump_json(indent=1, exclude_defaults=True) + "\n").encode())


def bundle_id() -> str:
    return default_bundle().digest()[:8]


def hardware() -> str:
    from joblib import cpu_count  # slow to import; unlike the standard library's, it obeys a container's quota

    return f"{cpu_count()} {platform.machine()} cores, {platform.system()}, Python {platform.python_version()}"
