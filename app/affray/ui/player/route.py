"""Which stretches playing passes through, and which it jumps."""

from bisect import bisect_right
from functools import lru_cache

from affray.core.coverage import State
from affray.core.span import Span, merge, subtract
from affray.review.lanes import Moment, Timeline
from affray.review.sources import Source

LAST_INSTANT = 0.001  # this long before a span's end, its last frame is on show
_LULL = 2.0  # a shorter stillness is not worth a jump


def onward(
    timeline: Timeline, moment: Moment, direction: int, motion_only: bool = False
) -> Moment | None:
    """The first moment to play from this one, running on into the camera's other recordings."""
    slot = timeline.slots[moment.recording]
    if (time := _within(slot.source, moment.time, direction, motion_only)) is not None:
        return Moment(moment.recording, time)
    slots = timeline.by_camera[slot.source.camera.id][::direction]
    for source, *_ in slots[slots.index(slot) + 1 :]:
        edge = 0.0 if direction > 0 else source.duration
        if (time := _within(source, edge, direction, motion_only)) is not None:
            return Moment(source.id, time)
    return None


def _within(source: Source, time: float, direction: int, motion_only: bool) -> float | None:
    if source.status == "waiting":  # its length is not known yet, so playing waits at its start
        return 0.0
    spans = _playable(source, motion_only)
    after = bisect_right(spans, time, key=lambda span: span.start)
    if after and spans[after - 1].holds(time):
        return time
    if direction > 0:
        return spans[after].start if after < len(spans) else None
    return spans[after - 1].end - LAST_INSTANT if after else None


@lru_cache(maxsize=4)
def _playable(source: Source, motion_only: bool) -> list[Span]:
    """What has not been judged counts as moving: skipping it could hide a fight."""
    if not motion_only:
        return subtract([Span(0.0, source.duration)], source.spans(State.NOT_RECORDED))
    moving = [Span(*span) for curve in source.curves.values() for span in curve.spans.tolist()]
    return merge([*moving, *source.unanalysed, *source.spans(State.TOO_POOR)], _LULL)
