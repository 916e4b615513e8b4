"""CSV files in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    path.write_bytes(csv_bytes(columns, rows))


def csv_bytes(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Excel reads UTF-8 only behind a byte-order mark."""
    writer = csv.writer(text := io.StringIO(newline=""))
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _cell(value: object) -> object:
    """An apostrophe tells a spreadsheet that what follows is not a formula."""
    formula = isinstance(value, str) and value.lstrip(" \n").startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value
