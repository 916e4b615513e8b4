"""What the search command prints and writes."""

from collections.abc import Iterator
from pathlib import Path

import typer

from affray.cli.scan_output import write_document
from affray.core.timecode import format_time
from affray.review.board import Board
from affray.search.results import Hit
from affray.workflows.searching import FilesSearched

SCHEMA = 1


def problems(found: FilesSearched) -> dict[Path, str]:
    """The files that could not be read or scanned in full, and why."""
    files, troubles = set(found.added.recordings.values()), dict(found.added.refused)
    for source in found.board.sources.values():
        recording = source.recording
        problem = recording.failure or (recording.facts and recording.facts.problem)
        if recording.file_id in files and problem:
            troubles[source.path] = problem
    for result in found.results:
        for it in result.unsearched:
            if it.is_fault:
                troubles.setdefault(found.board.sources[it.recording].path, f"{it.reason}.")
    return troubles


def warnings(found: FilesSearched) -> Iterator[str]:
    for path in found.outdated:
        yield f"{path} needed a new scan: an earlier version kept nothing for this search."
    for path, problem in problems(found).items():
        yield f"{path} was not searched in full. {problem}"
    for result in found.results:
        camera = found.board.sources[result.recordings[0]].camera.name
        for reason, seconds in result.unsearched_seconds:
            yield f"{camera}: {format_time(seconds)} was not searched. {reason}."
    if not any(it.searched or it.hits for it in found.results):
        yield "Nothing could be searched, so there is no answer."


def show(found: FilesSearched) -> None:
    for result in found.results:
        for hit in result.hits:
            name = found.board.sources[hit.recording].recording.name
            what = ", ".join(filter(None, [hit.group.lower(), hit.remark]))
            typer.echo("{}  {} to {}  {}".format(name, *map(format_time, hit.span), what).rstrip())
        camera = found.board.sources[result.recordings[0]].camera.name
        counts = "".join(f", {group.lower()}: {count}" for group, count in result.counts)
        searched = format_time(result.searched)
        typer.echo(f"{camera}: searched {searched}. Hits: {len(result.hits)}{counts}")


def write_json(found: FilesSearched, path: Path) -> None:
    board, troubles = found.board, problems(found)
    gaps = [it for result in found.results for it in result.unsearched]
    document = {
        "schema": SCHEMA,
        "hits": [_hit(board, result.kind, it) for result in found.results for it in result.hits],
        "complete": bool(found.results) and not (gaps or troubles),
        "searched": round(sum(result.searched for result in found.results), 3),
        "not_searched": [
            {**_where(board, key), "start": round(start, 3), "end": round(end, 3), "reason": why}
            for key, (start, end), why in gaps
        ],
        "problems": [{"path": str(file), "problem": why} for file, why in troubles.items()],
    }
    write_document(document, path)


def _hit(board: Board, kind: str, hit: Hit) -> dict[str, object]:
    start, end, time = (round(it, 3) for it in (*hit.span, hit.time))
    row = {**_where(board, hit.recording), "start": start, "end": end, "box": hit.box, "time": time}
    if kind == "line":
        row["direction"] = hit.group.lower()
    if hit.before:
        row["change"] = hit.group.split()[0].lower()
        row["before"] = {**_where(board, hit.before.recording), "time": round(hit.before.time, 3)}
    return row


def _where(board: Board, key: str) -> dict[str, object]:
    source = board.sources[key]
    return {"path": str(source.path), "recording": source.recording.track.number}
