"""Correcting one camera's clock from a moment that another camera shows too."""

from dataclasses import replace

from affray.core.errors import AffrayError
from affray.review.lanes import Moment, Timeline


def lined_up_error(timeline: Timeline, trusted: Moment, other: Moment) -> float:
    """The clock error of the `other` camera that gives both moments one corrected time."""
    fixed, moved = (timeline.slots[moment.recording] for moment in (trusted, other))
    if fixed.source.camera.id == moved.source.camera.id:
        raise AffrayError("Choose two different cameras.")
    if not (fixed.clock and moved.clock):
        name = (moved if fixed.clock else fixed).source.recording.name
        raise AffrayError(
            f"{name} has no clock. First give it one, in Camera's name and clock (Ctrl+T)."
        )
    clock = moved.clock
    for _ in range(2):  # a correction that crosses a change to summer time is at first an hour out
        ahead = clock.instant(other.time) - fixed.clock.instant(trusted.time)
        clock = replace(clock, error=clock.error + ahead)
    return round(clock.error, 3)
