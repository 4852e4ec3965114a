"""Run the parts, print each figure as it comes, and keep them in the results file."""

import importlib
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from facecore.bench.inputs import Inputs
from facecore.bench.options import PARTS
from facecore.errors import FacecoreError
from facecore.evaluation.charts import number
from facecore.evaluation.results import Figure, hardware, read, record


def bench(photos: list[Path], only: list[str], repeats: int, mediapipe: Path | None, results: Path) -> None:
    if unknown := set(only) - set(PARTS):
        raise FacecoreError(f"There is no part {', '.join(sorted(unknown))}. They are {', '.join(PARTS)}.")
    parts = [part for part in PARTS if part in only or not only]
    if missing := sorted({tool for part in parts for tool in PARTS[part] if not find_spec(tool)}):
        raise FacecoreError(f'Timing needs {" and ".join(missing)}. Install facecore with its extra: ".[bench]".')
    if results.exists():
        read(results)  # a file that is something else is refused now, not after the first part
    with tempfile.TemporaryDirectory(prefix="facecore-bench-") as folder:
        inputs = Inputs(photos, Path(folder), repeats)
        print(f"{len(inputs.faces)} portraits; {hardware()}", flush=True)
        measured = {part: _run(part, inputs, mediapipe, results, bool(photos)) for part in parts}
    if bounded := [figure for figures in measured.values() for figure in figures if figure.goal]:
        print(f"\n{table(bounded)}")
    if empty := [part for part in parts if not measured[part]]:
        raise FacecoreError(f"Nothing was timed for {', '.join(empty)}; the reason is above.")


def _run(part: str, inputs: Inputs, mediapipe: Path | None, results: Path, own_photos: bool) -> list[Figure]:
    print(f"== {part}", flush=True)
    measure = getattr(importlib.import_module(f"facecore.bench.{part}"), part)  # each imports its own tools
    figures = []
    for outcome in measure(inputs, mediapipe) if part == "peers" else measure(inputs):
        print(outcome, flush=True)
        if isinstance(outcome, Figure):
            figures.append(outcome)
    if figures:
        peer = " --mediapipe PYTHON" if part == "peers" and mediapipe else ""
        command = f"facecore bench{' PHOTOS' * own_photos} --only {part} --repeats {inputs.repeats}{peer}"
        record(results, f"speed-{part}", command, figures)
    return figures


def table(figures: Iterable[Figure]) -> str:
    """Return figures and their bounds in Markdown."""
    rows = ["| Work | Measured | Bound | Met |", "|---|---|---|---|"]
    for figure in figures:
        value = f"{number(figure.value)} {figure.unit}"
        rows.append(f"| {figure.name} | {value} | {figure.goal} | {'Yes' if figure.met else 'No'} |")
    return "\n".join(rows)
