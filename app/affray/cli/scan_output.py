"""What the scan command prints and writes."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from affray.core.flags import find_flags
from affray.core.spreadsheet import write_csv
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.scan.findings import Batch, Findings

SCHEMA = 1
COLUMNS = [
    "path",
    "status",
    "kind",
    "start",
    "end",
    "score",
    "x",
    "y",
    "width",
    "height",
    "problem",
]


def show(batch: Batch, skipped: Sequence[Path]) -> None:
    count = 0
    for findings in batch.findings:
        flags = find_flags(findings.curve, batch.threshold)
        count += len(flags)
        _echo(f"{findings.path}: {_summary(findings, len(flags))}")
        for flag in flags:
            _echo(f"  {format_time(flag.start)} to {format_time(flag.end)}  score {flag.score:.2f}")
        for warning in findings.warnings:
            _echo(f"  Warning: {warning}")
    for path in skipped:
        _echo(f"{path}: skipped, not footage")
    _echo(
        f"{_count(count, 'flag')} in {_count(len(batch.findings), 'recording')}. "
        "A flag is only a suggestion, and the model misses some fights."
    )


def write_json(batch: Batch, skipped: Sequence[Path], path: Path) -> None:
    document = {
        "schema": SCHEMA,
        "model": {"name": batch.model.name, "sha256": batch.model.sha256},
        "threshold": batch.threshold,
        "skipped": [str(file) for file in skipped],
        "recordings": [_recording(findings, batch.threshold) for findings in batch.findings],
    }
    text = json.dumps(document, indent=2)
    if path == Path("-"):
        typer.echo(text)
    else:
        with Destination(path, overwrite=True).file() as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")


def write_table(batch: Batch, path: Path) -> None:
    rows = (row for findings in batch.findings for row in _rows(findings, batch.threshold))
    with Destination(path, overwrite=True).file() as scratch:
        write_csv(scratch, COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))


def _recording(findings: Findings, threshold: float) -> dict[str, object]:
    width, height = findings.size or (None, None)
    clock = findings.clock
    return {
        "path": str(findings.path),
        "sha256": findings.sha256,
        "status": findings.status,
        "problem": findings.problem,
        "duration": findings.duration,
        "width": width,
        "height": height,
        "recorded_at": clock and clock.start.isoformat(timespec="seconds"),
        "clock_origin": clock and clock.origin,
        "peak_score": findings.peak_score,
        "warnings": list(findings.warnings),
        "coverage": [stretch._asdict() for stretch in findings.coverage],
        "flags": [
            {"kind": "violence", **flag._asdict()} for flag in find_flags(findings.curve, threshold)
        ],
    }


def _rows(findings: Findings, threshold: float) -> Iterator[dict[str, object]]:
    """A row for each flag, and for whatever went unjudged, so that no table looks falsely clean."""
    common = {"path": _printable(str(findings.path)), "status": findings.status}
    problem = {"problem": _printable(findings.problem or "")}
    for flag in find_flags(findings.curve, threshold):
        yield common | {"kind": "violence"} | flag._asdict() | flag.box._asdict()
    for start, end, state in findings.coverage:
        if not state.judged:
            yield common | problem | {"kind": state.value, "start": start, "end": end}
    if findings.status == "unreadable":
        yield common | problem | {"kind": "unreadable"}


def _summary(findings: Findings, flags: int) -> str:
    if findings.duration is None:
        return "unreadable"
    seconds: Counter[str] = Counter()
    for stretch in findings.coverage:
        seconds[stretch.state.replace("_", " ")] += round(stretch.span.length * 1000)
    parts = ", ".join(f"{format_time(total / 1000)} {state}" for state, total in seconds.items())
    found = "nothing could be judged" if findings.peak_score is None else _count(flags, "flag")
    return f"{found} ({findings.status}: {parts})"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    """A file's name can hold control characters, or bytes that are no text at all."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _echo(line: str) -> None:
    typer.echo(_printable(line))
