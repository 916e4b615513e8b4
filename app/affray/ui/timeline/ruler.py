"""Where the ruler's ticks fall, and what they say."""

import math
from collections.abc import Callable
from datetime import datetime

from affray.core.span import Span
from affray.core.timecode import format_time

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_STEPS = (
    *(0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30),
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR for hours in (1, 2, 3, 6, 12)),
)


def ticks(
    shown: Span, most: int, read: Callable[[float], datetime | float]
) -> list[tuple[float, str]]:
    """At most about `most` moments at which `read`, a clock or a time, gives a round figure."""
    wanted = shown.length / max(most, 1)
    step = next((step for step in _STEPS if step >= wanted), math.ceil(wanted / _DAY) * _DAY)
    middle = sum(shown) / 2
    origin = middle - _seconds(read(middle))
    first, last = (math.ceil((edge - origin) / step) for edge in shown)
    moments = (origin + count * step for count in range(first, last))
    # Read slightly late, so that rounding cannot turn a whole second into the one before.
    return [(moment, _words(read(moment + 1e-4), step)) for moment in moments]


def _seconds(reading: datetime | float) -> float:
    if not isinstance(reading, datetime):
        return reading
    return (reading - reading.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()


def _words(reading: datetime | float, step: float) -> str:
    if not isinstance(reading, datetime):
        return format_time(reading)[:-1] if step < 1 else format_time(reading, millis=False)
    if step >= _DAY or _seconds(reading) < 0.01:
        return f"{reading:%a} {reading.day} {reading:%b}"
    if step < 1:
        return f"{reading:%H:%M:%S.%f}"[:-4]
    return f"{reading:%H:%M:%S}" if step < _MINUTE else f"{reading:%H:%M}"
