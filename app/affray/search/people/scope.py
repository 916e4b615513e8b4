"""The footage that all the cameras have of a range of time."""

from collections.abc import Iterable
from itertools import pairwise

from affray.core.span import Span, merge
from affray.review.items import Place
from affray.review.lanes import SLACK, Moment, Slot, Timeline


def places_around(
    timeline: Timeline, moment: Moment, offsets: Span, slots: Iterable[Slot]
) -> tuple[Place, ...]:
    """The parts of some recordings that lie from so many seconds to so many after a moment.

    One that cannot be placed against that moment, for want of a clock, is taken whole.
    A place runs on past its recording's end where the camera has no file.
    """
    own = timeline.slots[moment.recording]
    gaps = {
        slot.source.id: gap
        for lane in timeline.lanes.values()
        for slot, later in pairwise(it for it in lane.slots if it.source.duration)
        if slot.clock and later.clock and (gap := slot.gap_to(later)) > SLACK
    }
    places = []
    for slot in slots:
        whole = Span(0.0, slot.source.duration + gaps.get(slot.source.id, 0.0))
        if own.clock and slot.clock:
            now = own.clock.instant(moment.time)
            pieces = pairwise([*(start for start, _ in slot.clock.pieces), whole.end])
            shifts = [(Span(*it), now - slot.clock.instant(it[0]) + it[0]) for it in pieces]
        elif slot.source.camera.id == own.source.camera.id:
            shifts = [(whole, own.offset + moment.time - slot.offset)]
        else:
            shifts = []
        spans = merge(
            Span(max(piece.start, offsets.start + shift), min(piece.end, offsets.end + shift))
            for piece, shift in shifts
            if piece.overlap(Span(offsets.start + shift, offsets.end + shift))
        )
        places += [Place(slot.source.id, it) for it in (spans if shifts and whole.end else [whole])]
    return tuple(places)


def seconds_between(timeline: Timeline, first: Moment, last: Moment) -> float:
    """For two moments of one camera. Its clock may jump between them."""
    start, end = (timeline.slots[it.recording].clock for it in (first, last))
    if start and end:
        return end.instant(last.time) - start.instant(first.time)
    return timeline.position(*last) - timeline.position(*first)
