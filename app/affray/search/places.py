"""Area, Change and Line searches of one camera's recordings, from what their scan stored."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from affray.case.case import Case
from affray.core.coverage import Cause
from affray.core.progress import Progress, silent
from affray.core.span import Span, meets, merge, subtract
from affray.review.board import Board
from affray.review.items import Place
from affray.search.area import LULL, moving_cells, stirs_in, stretches
from affray.search.changes import ChangeFinder, PlaceChange, quiet_moment
from affray.search.crossings import crossings
from affray.search.lane_reader import LaneReader, in_pixels, moved
from affray.search.query import PlaceQuery
from affray.search.results import Hit, SearchResult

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
        lane = LaneReader(case, list(group), query, progress)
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


def _area(lane: LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    """Movement that runs on into the next file gives a hit in each, and its length is the whole."""
    found = []
    for slot, chunks in groupby(lane.chunks(), key=lambda chunk: chunk[0]):
        (spans, _, boxes), times = stretches([stirs_in(it.movement, query) for *_, it in chunks])
        for span, box, time in zip(spans.tolist(), boxes.tolist(), times.tolist(), strict=True):
            hit = Hit(slot.source.id, Span(*span), in_pixels(box, slot), time)
            found.append((moved(hit.span, slot.offset), hit))
    wholes = merge((span for span, _ in found), LULL)
    long = [span for span in wholes if span.length >= (query.seconds or 0.0)]
    return (hit for span, hit in found if meets(long, span))


def _line(lane: LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    chunks = []
    for slot, _, (_, paths, _) in lane.chunks():
        chunks.append(paths._replace(times=paths.times + slot.offset))
        lane.doubt((moved(span, slot.offset) for span in paths.unfollowed), "Too much moves")
    times, spans, boxes, forward = crossings(chunks, *query.corners)
    spans = spans.clip(times[:, None] - _LONGEST_CROSSING, times[:, None] + _LONGEST_CROSSING)
    kept = query.admits(boxes[:, 3] - boxes[:, 1])
    for span, box, time, way in zip(
        *(it[kept].tolist() for it in (spans, boxes, times, forward)), strict=True
    ):
        yield lane.hit(span, box, time, FORWARD if way else BACK)


def _changes(lane: LaneReader, query: PlaceQuery) -> Iterator[Hit]:
    finder, stirring, end = ChangeFinder(query.corners, query.stay), list[Span](), 0.0
    hidden, seen = list[Span](), list[Span]()
    for slot, coverage, (movement, _, scenery) in lane.chunks():
        finder.add(scenery, slot.offset, merge(it.span for it in coverage if it.cause in _BLIND))
        end = slot.offset + max((it.end for it in coverage), default=0.0)
        seen += (moved(it.span, slot.offset) for it in coverage if it.state.judged)
        shares, spans = moving_cells(movement, query.corners), movement.spans + slot.offset
        stirring += _runs(spans[shares > 0], 0.3)
        hidden += _runs(spans[shares >= 0.3], 1.5)
    # A picture before or after must not come from footage that the search has not seen.
    stirring += subtract([Span(lane.slots[0].offset, end)], seen)
    stirring, hidden = merge(stirring, 0.3), merge(hidden, 1.5)
    lane.doubt((it for it in hidden if it.length > _NEVER_STILL), "The place is never still")
    for change in finder.finish(end, hidden[-1] if hidden else None):
        if change.alteration:
            yield _change_hit(lane, change, stirring)
        else:
            lane.doubt([change.span], "The whole view changes")


def _change_hit(lane: LaneReader, change: PlaceChange, stirring: Sequence[Span]) -> Hit:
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
