"""Planning a compilation from a case's sequence of events, and exporting it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from affray.case.records import Mark
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.core.spreadsheet import write_csv
from affray.core.timecode import format_time
from affray.export import gate
from affray.export.clips import with_leads
from affray.export.compilation import SLOWING, Chapter, Cited, Compilation, TraceRow
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN, Excerpt, Exhibit, Style, describe, merged
from affray.export.passages import Passage, passages_of
from affray.export.redaction import RedactionMode
from affray.export.tables import source_labels
from affray.export.titles import Card
from affray.review.board import Board
from affray.review.continuity import is_named
from affray.review.sequence import SequenceEvent, sequence_of
from affray.review.session import Review
from affray.workflows.exporting import (
    case_exhibit,
    check_sources,
    logged_export,
    logged_frames,
    source_paths,
)


class Compiled(NamedTuple):
    """The SHA-256 of each file."""

    video: str
    table: str


def table_beside(video: Path) -> Path:
    return video.with_suffix(".frames.csv")


def plan_compilation(review: Review, style: Style = PLAIN) -> Compilation:
    """Events whose file changed and was added again have a card, and no footage."""
    board = review.refresh()
    if not (events := sequence_of(board)):
        raise AffrayError(
            "There is nothing to compile: the sequence of events has no incident or bookmark."
        )
    exhibit = cache(partial(case_exhibit, review, redacted=style.redacted, pointers=style.pointers))
    labels = source_labels(board)
    chapters = [
        chapter
        for number, event in enumerate(events, 1)
        for chapter in _chapters(event, number, len(events), board, exhibit, style, labels)
    ]
    excerpts = [it for chapter in chapters if chapter.passage for it in chapter.passage.excerpts]
    if not excerpts:
        raise AffrayError("There is nothing to compile: no event has footage that can be read.")
    keys = {excerpt.exhibit.recording for excerpt in excerpts}
    sources = {key: Cited(labels[key], board.sources[key].recording.sha256) for key in keys}
    opening = Chapter(_opening(board, len(events), excerpts))
    return Compilation((opening, *chapters), sources, style.sound)


def export_compilation(
    review: Review, plan: Compilation, to: Destination, progress: Progress = silent
) -> Compiled:
    """Write the video, and its table of frames beside it."""
    to.check([".mp4"], source_paths(review))
    table = replace(to, path=table_beside(to.path))
    table.check([".csv"], source_paths(review))
    gate.check(plan.excerpts)
    check_sources(review, sorted(plan.sources), part(progress, 0, 0.1))
    # A source that was still waiting for its intake hash has one now.
    hashed = {
        key: cited._replace(sha256=review.case.recording(key).sha256)
        for key, cited in plan.sources.items()
    }
    plan = replace(plan, sources=hashed)
    with (
        logged_export(review, "compilation", to.path) as logged,
        to.file() as video,
        table.file() as rows,
    ):
        write_csv(rows, TraceRow._fields, plan.write(video, part(progress, 0.1, 1)))
        logged.update(sha256=sha256(video), table_sha256=sha256(rows), **_details(plan))
    return Compiled(logged["sha256"], logged["table_sha256"])


def _details(plan: Compilation) -> dict[str, object]:
    excerpts = plan.excerpts
    return {
        "frames": logged_frames(merged(excerpts)),
        "redacted": any(excerpt.masks for excerpt in excerpts),
        "pointers": plan.has_pointers,
        "redaction": excerpts[0].mode,
        "sound": plan.keeps_sound or not plan.has_sound,
        "muted": plan.keeps_sound and any(excerpt.muted for excerpt in excerpts),
    }


def _chapters(
    event: SequenceEvent,
    number: int,
    total: int,
    board: Board,
    exhibit: Callable[[str], Exhibit],
    style: Style,
    labels: Mapping[str, str],
) -> Iterator[Chapter]:
    def is_replaced(mark: Mark) -> bool:
        return any(piece.recording in board.inputs.records.replaced for piece in mark.parts)

    def excerpts(mark: Mark) -> list[Excerpt]:
        found = [Excerpt(exhibit(piece.recording), piece.frames) for piece in mark.parts]
        if any(it.frames.stop > len(it.exhibit.index.times) for it in found):
            raise AffrayError(f"Event {number} names frames that its recording does not have.")
        return found

    above = f"Event {number} of {total}"
    views = [excerpts(mark) for mark in event.views if not is_replaced(mark)]
    passages = passages_of([with_leads(it, style) for it in views], event.words, board.timeline)
    if not passages:
        why = "Its footage is damaged, or its file has changed since it was marked."
        yield Chapter(Card(above, "No footage", event.words, (why,)), number)
    for passage in passages:
        details = tuple(_sources_of(passage, labels))
        yield Chapter(Card(above, _when(passage), event.words, details), number, passage)
    for passage in passages_of(views, event.words, board.timeline) if event.slow_repeat else ():
        details = (f"The same frames at 1/{SLOWING} speed, without sound. None is added.",)
        yield Chapter(Card(above, "Slow repeat", "", details), number, passage.slowed(SLOWING))


def _when(passage: Passage) -> str:
    first = min(passage.views, key=lambda view: view[0].start)[0].excerpt
    if not (clock := first.exhibit.clock):
        return f"No clock: {format_time(first.span.start, millis=False)} into the file"
    return f"{clock.corrected(first.span.start):%Y-%m-%d  %H:%M:%S %Z}".strip()


def _sources_of(passage: Passage, labels: Mapping[str, str]) -> Iterator[str]:
    for excerpt in passage.excerpts:
        exhibit = excerpt.exhibit
        source = f"{labels[exhibit.recording]} is {exhibit.index.name}"
        yield f"{exhibit.camera}: {source}, {describe(excerpt.span)}"
    if len(passage.views) > 1:
        yield "The views are lined up by their corrected clocks."
    if passage.heard is not None and len(passage.views) > 1:
        yield f"Any sound is from {passage.views[passage.heard][0].excerpt.exhibit.camera}."


def _opening(board: Board, events: int, excerpts: Sequence[Excerpt]) -> Card:
    details, mode = board.details, excerpts[0].mode
    lines = [
        f"Compiled by {details.reviewer}" * is_named(details),
        f"{events} event{'s' * (events != 1)} in order of corrected time. The rest is cut.",
        "Each caption gives the clock, the time in the file, the source and its frame number.",
        "Pictures are scaled to fit. The words on the cards are the reviewer's.",
        "Parts of the picture are filled in black." * any(it.masks for it in excerpts),
        "Pointers and labels were added by the reviewer." * any(it.pointers for it in excerpts),
        "UNREDACTED: the case's redactions are left off." * (mode is RedactionMode.IGNORED),
    ]
    above = "  ·  ".join(filter(None, ["CCTV compilation", details.reference]))
    return Card(above, details.title, "", tuple(filter(None, lines)))
