"""Reading the traces of a lane's recordings on one axis, and noting what cannot be searched."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from affray.case.case import Case
from affray.core.coverage import Stretch
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.core.span import Span, meets, merge, subtract
from affray.detect.traces.stored import Traces
from affray.review.lanes import SLACK, Moment, Slot
from affray.search.query import PlaceQuery, spans_in_hours
from affray.search.results import BETWEEN_FILES, Hit, Unsearched
from affray.search.traced import traced_chunks, unsearched

_INSTANT = 0.05  # seconds


class LaneReader:
    def __init__(
        self, case: Case, slots: Sequence[Slot], query: PlaceQuery, progress: Progress
    ) -> None:
        self._case, self._hours, self._progress = case, query.hours, progress
        self.slots = slots
        self.scope = {slot.source.id: self._asked_of(slot) for slot in slots}
        self._read = [slot for slot in slots if slot.source.recording.facts]
        self._offsets = [slot.offset for slot in self._read]
        self._claims: dict[str, list[Stretch]] = {slot.source.id: [] for slot in slots}
        self._doubts: dict[str, list[Span]] = {}  # by reason, on the axis
        for slot in slots:
            turned = (it.span for it in slot.source.camera_events if it.kind == "turned")
            self.doubt((moved(it, slot.offset) for it in turned), "The camera is turned away")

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
        after = bisect_right(self._offsets, position)
        return self._read[max(after - 1, 0)]

    def moment(self, position: float) -> Moment:
        slot = self.slot_at(position)
        return Moment(slot.source.id, _time_in(slot, position))

    def hit(self, span: Sequence[float], box: Sequence[float], position: float, group: str) -> Hit:
        """From places on the axis, and shares of the picture. It lies in one recording."""
        time = _time_in(slot := self.slot_at(position), position)
        start, end = span[0] - slot.offset, span[1] - slot.offset
        span = Span(
            min(max(start, 0.0), time), min(max(end, time + _INSTANT), slot.source.duration)
        )
        return Hit(slot.source.id, span, in_pixels(box, slot), time, group)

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
                    rest = subtract(scope, (it.span for it in own))
                    sure = subtract(rest, (moved(span, -slot.offset) for span in spans))
                    own += [Unsearched(key, span, reason) for span in subtract(rest, sure)]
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


def _time_in(slot: Slot, position: float) -> float:
    return max(min(position - slot.offset, slot.source.duration - _INSTANT), 0.0)


def moved(span: Span, seconds: float) -> Span:
    return Span(span.start + seconds, span.end + seconds)


def in_pixels(box: Sequence[float], slot: Slot) -> Box:
    assert slot.source.recording.facts
    width, height = slot.source.recording.facts.size
    left, top = (
        min(max(round(box[0] * width), 0), width - 1),
        min(max(round(box[1] * height), 0), height - 1),
    )
    right, bottom = min(round(box[2] * width), width), min(round(box[3] * height), height)
    return Box(left, top, max(right - left, 1), max(bottom - top, 1))
