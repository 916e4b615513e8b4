"""Finding footage in which frames keep coming, but a new picture only every second or slower."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np

from affray.core.sight import GRID, Jump, Sight
from affray.core.span import Span, subtract

SHORTEST = 0.7  # seconds between two pictures; quicker repeats show within one window
LONGEST = 65.0
SLACK = 0.2  # of an interval: a recorder's new pictures come as regularly as this
SAME_PLACE = 0.8  # the share of their cells that two jumps have in common
CLOCK_HEIGHT = 0.17  # of the grid


def slideshows(sight: Sight, duration: float) -> list[Span]:
    """Where the picture jumps at regular intervals, and nothing is seen to move in between."""
    holds = [Span(a.time, b.time) for a, b in pairwise(sight.jumps) if _shows_news(a, b)]
    holds = [
        hold for hold in holds if SHORTEST <= hold.length <= LONGEST and not _moves(sight, hold)
    ]
    regular = [hold for pair in pairwise(holds) if _keep_time(*pair) for hold in pair]
    if len(holds) == 1 and _reach(holds[0]).overlap(Span(0.0, duration)) >= duration:
        regular = holds  # a recording with room for no more
    return subtract(map(_reach, regular), sight.movement)


def _shows_news(one: Jump, other: Jump) -> bool:
    """A lamp changes the same place each time, and a clock one line of text each second."""
    either, both = one.changed | other.changed, one.changed & other.changed
    if both.sum() >= SAME_PLACE * either.sum():
        return False
    height = np.ptp(np.flatnonzero(either.any(axis=1))) + 1
    return bool(height > CLOCK_HEIGHT * GRID[1] or abs(other.time - one.time - 1) > SLACK)


def _moves(sight: Sight, span: Span) -> bool:
    first = bisect_right(sight.movement, span.start, key=lambda moving: moving.end)
    return any(moving.start < span.end for moving in sight.movement[first : first + 1])


def _keep_time(one: Span, other: Span) -> bool:
    return one.end == other.start and abs(one.length - other.length) <= SLACK * one.length + 0.1


def _reach(hold: Span) -> Span:
    """The pictures before and after it were held too."""
    more = (1 + SLACK) * hold.length
    return Span(hold.start - more, hold.end + more)
