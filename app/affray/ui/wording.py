"""The words and symbols by which the window names things."""

from datetime import datetime
from typing import NamedTuple

from PySide6.QtGui import QColor

from affray.case.records import MarkKind
from affray.core.coverage import Cause, State
from affray.core.timecode import format_time
from affray.export.exhibit import stamp
from affray.review import tampering
from affray.review.board import Board
from affray.review.items import Item
from affray.review.sources import Source
from affray.ui import theme


class KindStyle(NamedTuple):
    name: str
    symbol: str
    colour: QColor


KINDS = {
    MarkKind.UNREVIEWED: KindStyle("Flag", "flag", theme.AMBER),
    MarkKind.INCIDENT: KindStyle("Incident", "exclamation-thick", theme.RED),
    MarkKind.FALSE_ALARM: KindStyle("False alarm", "close-thick", theme.GREEN),
    MarkKind.UNSURE: KindStyle("Unsure", "help", theme.VIOLET),
    MarkKind.BOOKMARK: KindStyle("Bookmark", "bookmark", theme.ACCENT),
}
STATES = {
    State.ANALYSED: "Analysed",
    State.IDLE: "Idle",
    State.NOT_ANALYSED: "Not analysed",
    State.TOO_POOR: "Too poor",
    State.UNREADABLE: "Unreadable",
    State.NOT_RECORDED: "Not recorded",
}
CLOCK_ORIGINS = {
    "stream": "the stream",
    "name": "the file's name",
    "burnt-in": "the picture",
    "computer": "the computer that recorded the stream",
}


def coverage(state: State, cause: Cause | None) -> str:
    return f"{STATES[state]}: {cause.label.lower()}" if cause else STATES[state]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def length(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if 0 < seconds < 0.95 else f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def date_and_time(clock: datetime, *, millis: bool = False) -> str:
    text = stamp(clock.replace(tzinfo=None))
    return text if millis else text[:-4]


def when(source: Source, time: float) -> str:
    """A moment by the corrected clock, or without one by its time in the file."""
    if source.clock:
        clock = source.clock.corrected(time)
        return f"{clock.day} {clock:%b %H:%M:%S}"
    return format_time(time, millis=False)


class ItemWords(NamedTuple):
    kind: str
    topic: str  # empty if it is the case's only one
    when: str
    length: str
    camera: str
    remark: str
    stages: str


def describe(board: Board, item: Item) -> ItemWords:
    source = board.sources[item.recording]
    suggested = item.kind is MarkKind.UNREVIEWED and item.key not in board.items
    remarks = ["Linked" if item.link else "", item.note, reason(item)]
    return ItemWords(
        kind="Hit" if item.is_hit else "Moment" if suggested else KINDS[item.kind].name,
        topic=topic_name(board, item.topic) if _needs_topic(board, item) else "",
        when=when(source, item.start),
        length=length(item.length),
        camera=source.camera.name,
        remark="  ·  ".join(filter(None, remarks)),
        stages=stages(item),
    )


def topic_name(board: Board, topic: str) -> str:
    return (
        "Tampering" if topic == tampering.TOPIC else board.scorings[topic].topic.noun.capitalize()
    )


def _needs_topic(board: Board, item: Item) -> bool:
    return bool(item.topic) and list(board.scorings) != [item.topic]


def stages(item: Item) -> str:
    """Which stages gave a flag its score."""
    return "" if item.score is None else item.opinion.label


def reason(item: Item) -> str:
    """Why a flag has moved in the queue, or why a moment is on offer."""
    return f"{'↑' if item.nudge > 0 else '↓'} {item.reason}" if item.nudge else item.reason


def trouble(source: Source) -> str | None:
    """What is wrong with a recording, beyond its waiting to be scanned."""
    recording = source.recording
    intact = not source.lost and not source.spans(State.UNREADABLE)
    return None if intact and not recording.failure else source.problem
