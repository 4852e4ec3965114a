"""Results as rows, and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from facecore.recognition.gallery import Match

FIRST_COLUMNS = ("photo", "face", "rank", "name", "score", "threshold", "accepted", "view")  # in every release's CSV
COLUMNS = (*FIRST_COLUMNS, "possible", "left", "top", "right", "bottom", "recogniser")
FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")  # a spreadsheet would run a cell that starts so


def rows_of(photo: str, matches_by_face: Sequence[Sequence[Match]]) -> list[dict[str, Any]]:
    """Faces are numbered from 1, largest first."""
    cells = (
        (
            photo,
            face,
            rank,
            match.name,
            round(match.score, 3),
            round(match.threshold, 3),
            match.accepted,
            match.view,
            match.possible,
            *map(round, match.box),
            match.method,
        )
        for face, matches in enumerate(matches_by_face, 1)
        for rank, match in enumerate(matches, 1)
    )
    return [dict(zip(COLUMNS, row, strict=True)) for row in cells]


def as_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str] = COLUMNS) -> bytes:
    """The byte-order mark is what makes Excel read UTF-8."""
    writer = csv.DictWriter(text := io.StringIO(), columns)
    writer.writeheader()
    writer.writerows({column: _as_text(cell) for column, cell in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def is_results_csv(path: Path) -> bool:
    """Say whether a file begins with the header of `as_csv`."""
    with path.open("rb") as file:
        return file.read(len(header := as_csv([], FIRST_COLUMNS).rstrip())) == header


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
