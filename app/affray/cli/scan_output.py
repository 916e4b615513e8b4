"""What the scan command prints and writes."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from affray.core.coverage import Stretch
from affray.core.flags import Flag
from affray.core.spreadsheet import write_csv
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.footage.clock import RecorderClock
from affray.workflows.batch import BatchResult, RecordingResult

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
    "cause",
    "recording",
]


def show(batch: BatchResult) -> None:
    count = 0
    for result in batch.recordings:
        flags = _flags(result)
        count += len(flags)
        _echo(f"{result.title}: {_summary(result, len(flags))}")
        for topic, flag in flags:
            times = " to ".join(map(format_time, flag.span))
            _echo(f"  {times}  score {flag.score:.2f}" + f"  {topic}" * (len(result.flags) > 1))
        for event in result.camera_events:
            _echo(f"  {' to '.join(map(format_time, event.span))}  {event.label}")
        for warning in result.warnings:
            _echo(f"  Warning: {warning}")
    for path in batch.skipped:
        _echo(f"{path}: skipped, not footage")
    _echo(
        f"{_count(count, 'flag')} in {_count(len(batch.recordings), 'recording')}. "
        "A flag is only a suggestion, and the model misses some fights."
    )
    if batch.recordings and not (batch.second_opinion or batch.network_trouble):
        _echo("There was no second opinion, which cuts false alarms: see `affray networks`.")


def write_json(batch: BatchResult, path: Path) -> None:
    model = batch.scoring.model
    document = {
        "schema": SCHEMA,
        "model": model and {"name": model.name, "sha256": model.sha256},
        "threshold": batch.scoring.threshold_in_use,
        "second_opinion": batch.second_opinion,
        "skipped": [str(file) for file in batch.skipped],
        "recordings": [_recording(result) for result in batch.recordings],
    }
    write_document(document, path)


def write_document(document: object, path: Path) -> None:
    text = json.dumps(document, indent=2)
    if path == Path("-"):
        typer.echo(text)
    else:
        with Destination(path, overwrite=True).file() as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")


def write_table(batch: BatchResult, path: Path) -> None:
    rows = (row for result in batch.recordings for row in _rows(result))
    with Destination(path, overwrite=True).file() as scratch:
        write_csv(scratch, COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))


def _recording(result: RecordingResult) -> dict[str, object]:
    facts = result.facts
    width, height = facts.size if facts else (None, None)
    clock = facts.clock if facts else None
    return {
        "path": str(result.path),
        "recording": result.number,
        "sha256": result.sha256,
        "camera": result.camera,
        "status": result.status,
        "problem": result.problem,
        "duration": facts and facts.duration,
        "width": width,
        "height": height,
        "recorded_at": clock and recorded_at(clock),
        "utc_offset": clock and (clock.start.isoformat(timespec="seconds")[19:] or None),
        "clock_origin": clock and clock.origin,
        "peak_score": result.peak_score,
        "warnings": list(result.warnings),
        "coverage": [_stretch(stretch) for stretch in result.coverage],
        "flags": [
            {"kind": topic, **flag._asdict(), "second_opinion": result.opinions[topic, flag]}
            for topic, flag in _flags(result)
        ],
        "camera_events": [event._asdict() for event in result.camera_events],
    }


def _stretch(stretch: Stretch) -> dict[str, object]:
    return {name: value for name, value in stretch._asdict().items() if value is not None}


def recorded_at(clock: RecorderClock) -> str:
    """Local time. Where only UTC is known it says so, so that nobody takes it for local time."""
    start = clock.start.replace(tzinfo=None) if clock.utc_offset else clock.start
    return start.isoformat(timespec="seconds")


def _rows(result: RecordingResult) -> Iterator[dict[str, object]]:
    """A row for each flag, and for whatever went unjudged, so that no table looks falsely clean."""
    common = {"path": _printable(str(result.path)), "status": result.status}
    common["recording"] = str(result.number)
    problem = {"problem": _printable(result.problem or "")}
    for topic, flag in _flags(result):
        yield common | {"kind": topic} | flag._asdict() | flag.box._asdict()
    for start, end, state, cause in result.coverage:
        if not state.judged:
            why = {"problem": cause.label, "cause": cause.value} if cause else problem
            yield common | why | {"kind": state.value, "start": start, "end": end}
    if result.status == "unreadable":
        yield common | problem | {"kind": "unreadable"}


def _flags(result: RecordingResult) -> list[tuple[str, Flag]]:
    """Each with its topic, in order of time."""
    flags = [(topic, flag) for topic, flags in result.flags.items() for flag in flags]
    return sorted(flags, key=lambda pair: pair[1].start)


def _summary(result: RecordingResult, flags: int) -> str:
    if result.facts is None:
        return "unreadable"
    seconds: Counter[str] = Counter()
    for stretch in result.coverage:
        seconds[stretch.state.replace("_", " ")] += round(stretch.span.length * 1000)
    parts = ", ".join(f"{format_time(total / 1000)} {state}" for state, total in seconds.items())
    found = "nothing could be judged" if result.peak_score is None else _count(flags, "flag")
    return f"{found} ({result.status}: {parts})"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    """A file's name can hold control characters, or bytes that are no text at all."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _echo(line: str) -> None:
    typer.echo(_printable(line))
