"""CSV files in which text stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Excel reads UTF-8 only behind a byte-order mark."""
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """An apostrophe tells a spreadsheet that what follows is not a formula."""
    formula = isinstance(value, str) and value.lstrip(" \n").startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value
