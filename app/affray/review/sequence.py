"""The sequence of events: a case's incidents and bookmarks in corrected time, across cameras."""

from collections import defaultdict
from dataclasses import dataclass

from affray.case.records import Mark, MarkKind, Part
from affray.core.timecode import format_time
from affray.review.board import Board
from affray.review.items import Item, mark_item
from affray.review.lanes import Timeline

EVENT_KINDS = (MarkKind.INCIDENT, MarkKind.BOOKMARK)


@dataclass(frozen=True)
class SequenceEvent:
    """An incident or a bookmark, with any views that are linked to it."""

    views: tuple[Mark, ...]  # the earliest first

    @property
    def items(self) -> list[Item]:
        return [mark_item(view) for view in self.views]

    @property
    def start(self) -> Part:
        return self.views[0].parts[0]

    @property
    def words(self) -> str:
        return "\n".join(dict.fromkeys(view.note for view in self.views if view.note))

    @property
    def pictures(self) -> list[Part]:
        return [picture for view in self.views for picture in view.pictures_within]

    @property
    def slow_repeat(self) -> bool:
        return any(view.slow_repeat for view in self.views)

    @property
    def in_sequence(self) -> bool:
        return any(view.in_sequence for view in self.views)


def all_events(board: Board) -> list[SequenceEvent]:
    """The sequence in order of time, and after it those that the reviewer has left out."""
    marks = [it for it in board.inputs.records.marks.values() if it.kind in EVENT_KINDS]
    linked = defaultdict(list)
    for mark in sorted(marks, key=lambda it: (_position(board.timeline, it.parts[0]), it.at)):
        linked[mark.link or mark.id].append(mark)
    events = [SequenceEvent(tuple(views)) for views in linked.values()]
    return sorted(events, key=lambda event: not event.in_sequence)


def sequence_of(board: Board) -> list[SequenceEvent]:
    return [event for event in all_events(board) if event.in_sequence]


def when(board: Board, event: SequenceEvent) -> str:
    recording, _, _, span = event.start
    if clock := board.sources[recording].clock:
        return f"{clock.corrected(span.start):%Y-%m-%d %H:%M:%S}"
    return f"No clock, {format_time(span.start, millis=False)}"


def remarks(event: SequenceEvent) -> list[str]:
    """What the reviewer has asked for."""
    count = len(event.pictures)
    asked = {
        "left out": not event.in_sequence,
        "slow repeat": event.slow_repeat,
        f"{count} picture{'s' * (count != 1)}": count > 0,
    }
    return [words for words, applies in asked.items() if applies]


def _position(timeline: Timeline, part: Part) -> float:
    """By the clock where there is one, since it may jump within a file."""
    if (clock := timeline.slots[part.recording].clock) and timeline.origin is not None:
        return clock.instant(part.span.start) - timeline.origin
    return timeline.position(part.recording, part.span.start)
