"""Area, Change and Line searches of one camera's recordings, from what their scan stored."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from affray.case.case import Case
from affray.core.coverage import Cause, Stretch
from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.core.span import Span, meets, merge, subtract
from affray.detect.traces.stored import Traces
from affray.review.board import Board
from affray.review.items import Place
from affray.review.lanes import SLACK, Moment, Slot
from affray.search.area import Stirs, moving_cells, stirs_in, stretches
from affray.search.changes import ChangeFinder, PlaceChange, quiet_moment
from affray.search.crossings import crossings
from affray.search.query import PlaceQuery, spans_in_hours
from affray.search.results import BETWEEN_FILES, Hit, SearchResult, Unsearched
from affray.search.traced import traced_chunks, unsearched

FORWARD, BACK = "Forward", "Back"
_CAVEATS = {
    "area": "Very small or faint movement can be missed.",
    "change": "A thing that is small for its box, or as bright as its background, can be missed.",
    "line": "People who hide each other can be counted as one.",
}
_BLIND = (Cause.NO_PICTURE, Cause.BLURRED)
_LONGEST_CROSSING = 2.0  # seconds of a hit, on each side of the moment of crossing
_LONG_UNSEEN = 15.0  # seconds
_NEVER_STILL = 30.0  # seconds for which a place must be busy to be listed as not searched


def search_place(
    case: Case,
    board: Board,
    recordings: Collection[str],
    query: PlaceQuery,
    progress: Progress = silent,
) -> SearchResult:
    """The recordings must be of one camera. Nothing is decoded."""
    wanted, hits, scope, left_out = set(recordings), [], [], []
    slots = [slot for key, slot in board.timeline.slots.items() if key in wanted]
    search = {"area": _area, "change": _changes, "line": _line}[query.kind]
    for _, group in groupby(sorted(slots, key=lambda it: it.lane), key=lambda it: it.lane):
        lane = _LaneReader(case, list(group), query, progress)
        hits += [hit for hit in search(lane, query) if meets(lane.scope[hit.recording], hit.span)]
        scope += [
            Place(key, span)
            for key, spans in lane.scope.items()
            for span in spans or [Span(0.0, 0.0)]
        ]
        left_out += lane.left_out()
    hits.sort(key=lambda hit: board.timeline.position(hit.recording, hit.span.start))
    facts = next(filter(None, (slot.source.recording.facts for slot in slots)), None)
    question = query.in_words(facts.size if facts else (100, 100))
    return SearchResult(query.kind, question, query, scope, hits, left_out, _CAVEATS[query.kind])


class _LaneReader:
    """Reads recordings that follow one another, and notes what cannot be searched."""

    def __init__(
        self, case: Case, slots: Sequence[Slot], query: PlaceQuery, progress: Progress
    ) -> None:
        self._case, self._hours, self._progress = case, query.hours, progress
        self.slots = slots
        self.scope = {slot.source.id: self._asked_of(slot) for slot in slots}
        self._read = [slot for slot in slots if slot.source.recording.facts]
        self._claims: dict[str, list[Stretch]] = {slot.source.id: [] for slot in slots}
        self._doubts: dict[str, list[Span]] = {}  # by reason, on the axis

    def chunks(self) -> Iterator[tuple[Slot, list[Stretch], Traces]]:
        for done, slot in enumerate(self._read):
            for coverage, traces in traced_chunks(self._case, slot.source):
                self._progress(done / len(self._read), "Searching")
                self._claims[slot.source.id] += coverage
                yield slot, coverage, traces

    def doubt(self, spans: Iterable[Span], reason: str) -> None:
        """These stretches of the axis were scanned, but cannot answer this question."""
        self._doubts.setdefault(reason, []).extend(spans)

    def slot_at(self, position: float) -> Slot:
        after = bisect_right(self._read, position, key=lambda slot: slot.offset)
        return self._read[max(after - 1, 0)]

    def moment(self, position: float) -> Moment:
        slot = self.slot_at(position)
        last = max(slot.source.duration - 0.05, 0.0)
        return Moment(slot.source.id, min(max(position - slot.offset, 0.0), last))

    def hit(self, span: Sequence[float], box: Sequence[float], position: float, group: str) -> Hit:
        """From places on the axis, and shares of the picture. It lies in one recording."""
        slot, (key, time) = self.slot_at(position), self.moment(position)
        start, end = span[0] - slot.offset, span[1] - slot.offset
        span = Span(min(max(start, 0.0), time), min(max(end, time + 0.05), slot.source.duration))
        return Hit(key, span, _in_pixels(box, slot), time, group)

    def left_out(self) -> list[Unsearched]:
        """Once all chunks have been read."""
        found = []
        doubts = {reason: merge(spans) for reason, spans in self._doubts.items()}
        for slot in self.slots:
            key, scope = slot.source.id, self.scope[slot.source.id]
            if self._hours and slot.source.recording.facts and not slot.clock:
                found.append(Unsearched(key, scope[0], "Its time of day is not known"))
                continue
            own = unsearched(slot.source, self._claims[key], scope)
            for reason, spans in doubts.items():
                if meets(spans, slot.span):
                    open_ = subtract(scope, (it.span for it in own))
                    sure = subtract(open_, (_moved(span, -slot.offset) for span in spans))
                    own += [Unsearched(key, span, reason) for span in subtract(open_, sure)]
            found += sorted(own)
        return found + list(self._between_files())

    def _between_files(self) -> Iterator[Unsearched]:
        for slot, later in pairwise(self._read):
            if slot.clock and later.clock and (gap := slot.gap_to(later)) > SLACK:
                end = slot.source.duration
                spans = [Span(0.0, end + gap)]
                if self._hours:
                    spans = spans_in_hours(slot.clock, end + gap, self._hours)
                for span in subtract(spans, [Span(0.0, end)]):
                    yield Unsearched(slot.source.id, span, BETWEEN_FILES)

    def _asked_of(self, slot: Slot) -> list[Span]:
        if self._hours and slot.clock:
            return spans_in_hours(slot.clock, slot.source.duration, self._hours)
        return [Span(0.0, slot.source.duration)]


def _area(lane: _LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    """Movement that runs on into the next file gives a hit in each."""
    for slot, chunks in groupby(lane.chunks(), key=lambda chunk: chunk[0]):
        parts: list[Stirs] = [stirs_in(traces.movement, query) for *_, traces in chunks]
        (spans, _, boxes), times = stretches(parts)
        for (start, end), box, time in zip(
            spans.tolist(), boxes.tolist(), times.tolist(), strict=True
        ):
            at_join = start < SLACK or end > slot.source.duration - SLACK
            if end - start >= (query.seconds or 0.0) or (at_join and len(lane.slots) > 1):
                yield Hit(slot.source.id, Span(start, end), _in_pixels(box, slot), time)


def _line(lane: _LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    chunks = []
    for slot, _, (_, paths, _) in lane.chunks():
        chunks.append(paths._replace(times=paths.times + slot.offset))
        lane.doubt((_moved(span, slot.offset) for span in paths.shaken), "The camera moves")
    times, spans, boxes, forward = crossings(chunks, *query.corners)
    spans = spans.clip(times[:, None] - _LONGEST_CROSSING, times[:, None] + _LONGEST_CROSSING)
    kept = query.admits(boxes[:, 3] - boxes[:, 1])
    for span, box, time, way in zip(
        *(it[kept].tolist() for it in (spans, boxes, times, forward)), strict=True
    ):
        yield lane.hit(span, box, time, FORWARD if way else BACK)


def _changes(lane: _LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    finder, stirring, end = ChangeFinder(query.corners, query.stay), list[Span](), 0.0
    hidden = list[Span]()
    for slot, coverage, (movement, _, scenery) in lane.chunks():
        finder.add(scenery, slot.offset, merge(it.span for it in coverage if it.cause in _BLIND))
        end = slot.offset + max((it.end for it in coverage), default=0.0)
        shares, spans = moving_cells(movement, query.corners), movement.spans + slot.offset
        stirring += _runs(spans[shares > 0], 0.3)
        hidden += _runs(spans[shares >= 0.3], 1.5)
    stirring, hidden = merge(stirring, 0.3), merge(hidden, 1.5)
    lane.doubt((it for it in hidden if it.length > _NEVER_STILL), "The place is never still")
    for change in finder.finish(end, hidden[-1] if hidden else None):
        if change.alteration:
            yield _change_hit(lane, change, stirring)
        else:
            lane.doubt([change.span], "The whole view changes")


def _change_hit(lane: _LaneReader, change: PlaceChange, stirring: Sequence[Span]) -> Hit:
    """The change may have come at any time between its two pictures."""
    hit = lane.hit(change.span, change.box, sum(change.span) / 2, str(change.alteration))
    slot = lane.slot_at(sum(change.span) / 2)
    earlier = quiet_moment(stirring, change.old, last=True)
    later = quiet_moment(
        stirring, Span(change.new.start, min(change.new.end, slot.span.end)), last=False
    )
    before, time = lane.moment(earlier), min(later, slot.span.end - 0.05) - slot.offset
    unseen = change.span.start - lane.slot_at(earlier).offset - before.time
    remark = f"or up to {_roughly(unseen)} earlier" if unseen > _LONG_UNSEEN else ""
    return hit._replace(time=time, before=before, remark=remark)


def _runs(spans: np.ndarray, gap: float) -> list[Span]:
    """As `merge`, for rising spans of shape (n, 2)."""
    if not len(spans):
        return []
    breaks = np.flatnonzero(spans[1:, 0] - spans[:-1, 1] > gap)
    starts, ends = spans[[0, *breaks + 1], 0], spans[[*breaks, -1], 1]
    return list(map(Span, starts.tolist(), ends.tolist()))


def _roughly(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{np.ceil(seconds / 60):,.0f} min"


def _moved(span: Span, seconds: float) -> Span:
    return Span(span.start + seconds, span.end + seconds)


def _in_pixels(box: Sequence[float], slot: Slot) -> Box:
    assert slot.source.recording.facts
    width, height = slot.source.recording.facts.size
    left, top = (
        min(max(round(box[0] * width), 0), width - 1),
        min(max(round(box[1] * height), 0), height - 1),
    )
    right, bottom = min(round(box[2] * width), width), min(round(box[3] * height), height)
    return Box(left, top, max(right - left, 1), max(bottom - top, 1))
