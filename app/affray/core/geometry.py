"""Places in the picture."""

from typing import NamedTuple

Point = tuple[float, float]
"""Shares of the picture's width and height."""


class Box(NamedTuple):
    """A rectangle in pixels as shown: after rotation and pixel shape."""

    x: int
    y: int
    width: int
    height: int


class Zone(NamedTuple):
    """A polygon whose corners are shares of the picture's width and height.

    Motion in an ignored zone raises no flag. If any zone includes, only motion in one counts.
    """

    corners: tuple[tuple[float, float], ...]
    include: bool
