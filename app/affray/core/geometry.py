"""Places in the picture."""

from bisect import bisect_right
from typing import NamedTuple

Point = tuple[float, float]
"""Shares of the picture's width and height."""


class Box(NamedTuple):
    """A rectangle in pixels as shown: after rotation and pixel shape."""

    x: int
    y: int
    width: int
    height: int


TimedBoxes = tuple[tuple[float, Box], ...]  # where something is at some rising times


def box_along(trail: TimedBoxes, time: float) -> Box:
    """It moves evenly from each box to the next, and waits at both ends."""
    after = bisect_right(trail, time, key=lambda step: step[0])
    if after in (0, len(trail)):
        return trail[max(after - 1, 0)][1]
    (start, one), (end, other) = trail[after - 1 : after + 1]
    share = (time - start) / (end - start)
    return Box(*(round(a + (b - a) * share) for a, b in zip(one, other, strict=True)))


class Zone(NamedTuple):
    """A polygon whose corners are shares of the picture's width and height.

    Motion in an ignored zone raises no flag. If any zone includes, only motion in one counts.
    """

    corners: tuple[tuple[float, float], ...]
    include: bool
