"""Which frames a search for people looks at, and which stretches it leaves out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from affray.core.coverage import Cause
from affray.core.span import Span, meets, merge, subtract
from affray.footage.index import Index
from affray.review.items import Place
from affray.review.sources import Source
from affray.search.results import BETWEEN_FILES, NOT_READ, Unsearched, unsearched_in

NO_MOVEMENT = "No movement"
BATCH_SECONDS = 15
# These hinder judging an action, but not seeing who is there.
_GOOD_ENOUGH = {Cause.FEW_FRAMES, Cause.REPEATED_FRAMES, Cause.TOO_BRIEF, Cause.AWAITING_OPINION}


class FramePlan(NamedTuple):
    """For one recording."""

    source: Source
    worthwhile: list[Span]  # in all of it, so that batches are the same whatever is asked
    wanted: list[Span]  # those parts that were asked about
    unsearched: list[Unsearched]

    @property
    def seconds(self) -> float:
        return sum(span.length for span in self.wanted)

    def batches(self, index: Index) -> list[dict[int, list[Span]]]:
        """One frame for each second, by number, with the wanted stretches that it stands for."""
        batches: dict[int, dict[int, list[Span]]] = {}
        for start, end in self.worthwhile:
            for second in range(math.floor(start), math.ceil(end)):
                first = second - second % BATCH_SECONDS
                if meets(self.wanted, Span(first, first + BATCH_SECONDS)):
                    piece = Span(max(start, second), min(end, second + 1))
                    frame = index.frame_at(sum(piece) / 2)
                    stands_for = batches.setdefault(first, {}).setdefault(frame, [])
                    stands_for += [piece] * meets(self.wanted, piece)
        return list(batches.values())

    def leaving_out(self, spans: Sequence[Span], reason: str) -> list[Unsearched]:
        return [Unsearched(self.source.id, span, reason) for span in _common(spans, self.wanted)]


def plan_search(sources: dict[str, Source], scope: Sequence[Place]) -> list[FramePlan]:
    asked: dict[str, list[Span]] = {}
    for recording, span in scope:
        asked.setdefault(recording, []).append(span)
    return [_plan(sources[key], merge(spans)) for key, spans in asked.items()]


def _plan(source: Source, asked: list[Span]) -> FramePlan:
    key = source.id
    if source.recording.facts is None:
        return FramePlan(source, [], [], [Unsearched(key, Span(0.0, 0.0), NOT_READ)])
    if source.lost or source.recording.hazard:
        reason = "File missing or changed" if source.lost else "File may crash the decoder"
        return FramePlan(source, [], [], [Unsearched(key, span, reason) for span in asked])
    usable = [it for it in source.coverage if it.state.judged or it.cause in _GOOD_ENOUGH]
    others = [it for it in source.coverage if it.cause not in _GOOD_ENOUGH]
    still = _common(_still(source), [it.span for it in usable if it.state.judged])
    worthwhile = subtract((it.span for it in usable), still)
    unsearched = [gap for span in asked for gap in unsearched_in(Place(key, span), others)]
    beyond = subtract(asked, [Span(0.0, source.duration)])
    unsearched += [Unsearched(key, span, BETWEEN_FILES) for span in beyond]
    unsearched += [Unsearched(key, span, NO_MOVEMENT) for span in _common(still, asked)]
    return FramePlan(source, worthwhile, _common(worthwhile, asked), unsearched)


def _still(source: Source) -> list[Span]:
    """Where a scan saw the view, and saw nothing move. A scan by 0.1.0 noted neither."""
    sights = [result.sight for result in source.results.values()]
    seen = (view.span for sight in sights for view in sight.views)
    return subtract(seen, (span for sight in sights for span in sight.movement))


def _common(spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    return subtract(spans, subtract(spans, others))
