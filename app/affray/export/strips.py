"""The report's timelines: one for each camera, and all to one scale."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from affray.case.records import Mark, MarkKind
from affray.core.span import Span, merge
from affray.core.timecode import format_time
from affray.export.tables import MarkLabel
from affray.review.board import Board
from affray.review.lanes import Lane

TICKS = 5
FINEST = 1 / 1000  # of a timeline: bars that lie closer are drawn as one


@dataclass(frozen=True)
class Strip:
    """One camera's timeline. Positions are shares of its length."""

    camera: str
    seconds: float  # its length
    clock_error: float | None  # None if the camera has no clock
    ticks: list[str]  # evenly spaced, from end to end
    bars: dict[str, list[Span]]  # by coverage state, by kind of item, and `watched`
    numbers: list[tuple[float, str]]  # of the incidents


def camera_strips(board: Board, marks: Mapping[MarkLabel, Mark]) -> list[Strip]:
    """Cameras that recorded at about the same time also share their start.

    Those far apart do not, since one axis over both would shrink each to a sliver.
    """
    lanes = list(board.timeline.lanes.values())
    longest = max((_extent(lane).length for lane in lanes), default=0.0)
    periods = merge((_extent(lane) for lane in lanes if _has_clock(lane)), longest)
    length = max([longest, *(period.length for period in periods)]) or 1.0
    strips = []
    for lane in lanes:
        start = _extent(lane).start
        if _has_clock(lane) and _extent(lane).length:
            start = periods[bisect_right(periods, start, key=lambda it: it.start) - 1].start
        strips.append(_strip(board, marks, lane, Span(start, start + length)))
    return strips


def _extent(lane: Lane) -> Span:
    return Span(lane.slots[0].offset, max(slot.span.end for slot in lane.slots))


def _has_clock(lane: Lane) -> bool:
    return any(slot.clock for slot in lane.slots)


def _strip(board: Board, marks: Mapping[MarkLabel, Mark], lane: Lane, axis: Span) -> Strip:
    offsets = {slot.source.id: slot.offset - axis.start for slot in lane.slots}

    def placed(recording: str, span: Span) -> Span:
        return Span(*((offsets[recording] + time) / axis.length for time in span))

    bars: dict[str, list[Span]] = defaultdict(list)
    for source in (slot.source for slot in lane.slots):
        for stretch in source.coverage:
            bars[stretch.state].append(placed(source.id, stretch.span))
        bars["watched"] += [placed(source.id, span) for span in source.watched]
        for item in board.by_recording.get(source.id, ()):
            bars[item.kind] += [placed(*it) for it in item.parts if it.recording == source.id]
    numbers = sorted(
        (placed(mark.parts[0].recording, mark.parts[0].span).start, name.label.split()[-1])
        for name, mark in marks.items()
        if mark.kind is MarkKind.INCIDENT and mark.parts[0].recording in offsets
    )
    ticks = [_tick(lane, axis.start, axis.length * step / (TICKS - 1)) for step in range(TICKS)]
    merged = {kind: merge(spans, FINEST) for kind, spans in bars.items()}
    error = lane.camera.clock_error if _has_clock(lane) else None
    return Strip(lane.name, axis.length, error, ticks, merged, numbers)


def _tick(lane: Lane, first: float, elapsed: float) -> str:
    """The corrected clock by the last recording to have started, or else the time elapsed."""
    read = [slot for slot in lane.slots if slot.source.duration] or lane.slots
    started = [slot for slot in read if slot.offset <= first + elapsed] or read[:1]
    if not (clock := started[-1].clock):
        return format_time(elapsed, millis=False)
    moment = clock.corrected(first + elapsed - started[-1].offset)
    return f"{moment:%H:%M:%S %Z}".strip() + f"\n{moment:%Y-%m-%d}"
