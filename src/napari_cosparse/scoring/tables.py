"""CSV that spreadsheets open as it is meant."""

import csv
from collections.abc import Iterable
from pathlib import Path


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would run as a formula stays text."""

    def cell(value: object) -> object:
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{value}"
        return f"{value:.6g}" if isinstance(value, float) else value

    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        csv.writer(file).writerows(map(cell, row) for row in rows)
