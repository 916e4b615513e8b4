"""What in a camera's scanned footage deserves an alert. An event may run through many files."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from affray.case.records import Presence, Scoring
from affray.core.coverage import State, Stretch
from affray.core.flags import Flag, find_flags
from affray.core.sight import Sight, View
from affray.core.span import Span
from affray.review.items import Place, flag_item, joined
from affray.review.lanes import SLACK, Lane, Slot
from affray.review.sources import Source
from affray.review.tampering import camera_events

UNREADABLE = "unreadable"
_DAMAGE = 2.0  # seconds of a file that must be lost, for an alert


class LaneEvent(NamedTuple):
    kind: str
    message: str
    parts: Sequence[Place]  # in order
    flag: Flag | None = None  # its first part, if a detector found it


def events_in(lane: Lane, ready: Set[str], scorings: Mapping[str, Scoring]) -> Iterator[LaneEvent]:
    """Only the `ready` recordings count. Verdicts are ignored, since they would split a flag."""
    for scoring in scorings.values():
        yield from _flags(lane, ready, scoring)
    for run in _runs(lane, ready):
        yield from _tampering(run)
        yield from _unreadable(run)


def _flags(lane: Lane, ready: Set[str], scoring: Scoring) -> Iterator[LaneEvent]:
    topic, join = scoring.id, scoring.topic.join_seconds
    sources = {slot.source.id: slot.source for slot in lane.slots}
    flags = {
        key: find_flags(it.curves[topic], scoring.threshold_in_use, join) if key in ready else []
        for key, it in sources.items()
    }
    items = {key: [flag_item(sources[key], topic, it) for it in flags[key]] for key in sources}
    for item in joined(lane, items, join):
        first = next(it for it in flags[item.recording] if it.start == item.start)
        message = f"Possible {scoring.topic.noun}."
        yield LaneEvent(topic, message, item.parts, first._replace(score=item.rank))


def _runs(lane: Lane, ready: Set[str]) -> list[list[Slot]]:
    """Recordings that follow one another without a break."""
    runs: list[list[Slot]] = []
    for slot in lane.slots:
        if slot.source.id in ready:
            if not runs or abs(runs[-1][-1].gap_to(slot)) > SLACK:
                runs.append([])
            runs[-1].append(slot)
    return runs


def _tampering(run: Sequence[Slot]) -> Iterator[LaneEvent]:
    """A stream's files are each too short to show it, so they are judged as one recording."""
    coverage, sights, spans = [], [], {}
    end = 0.0
    for source in (slot.source for slot in run):
        start, end = end, end + source.duration
        spans[source.id] = Span(start, end)
        coverage += [Stretch(it.start + start, it.end + start, *it[2:]) for it in source.coverage]
        views = next(iter(source.results.values())).sight.views
        moved = (
            View(Span(it.span.start + start, it.span.end + start + 0.01), it.layout) for it in views
        )
        sights.append(Sight(tuple(moved)))
    for event in camera_events(coverage, Sight.join(sights).views):
        parts = [
            Place(key, Span(max(event.start - it.start, 0), min(event.end, it.end) - it.start))
            for key, it in spans.items()
            if it.overlap(event.span) > 0
        ]
        yield LaneEvent(event.kind, f"{event.label}.", parts)


def _unreadable(run: Sequence[Slot]) -> Iterator[LaneEvent]:
    """Files in a row that could not be scanned are one event."""
    rows: list[list[Source]] = [[]]
    for source in (slot.source for slot in run):
        changed = source.recording.presence is Presence.CHANGED  # it will be taken in again
        if not changed and (not source.finished or source.seconds(State.UNREADABLE) >= _DAMAGE):
            rows[-1].append(source)
        else:
            rows.append([])
    for row in filter(None, rows):
        parts = [Place(it.id, Span(0.0, it.duration)) for it in row]
        problem = row[0].recording.failure or row[0].problem
        yield LaneEvent(UNREADABLE, f"Some footage could not be scanned. {problem}", parts)
