"""A question about a place in one camera's picture."""

from dataclasses import dataclass
from datetime import time
from typing import Literal

import numpy as np

from affray.case.clock import CorrectedClock
from affray.core.errors import AffrayError
from affray.core.geometry import Point
from affray.core.span import Span, merge

PlaceKind = Literal["area", "change", "line"]

USUAL_STAY = 6.0  # seconds. Whoever stands in a place for less has not changed it
_DAY = 86_400
_QUARTER_HOUR = 900  # summer time starts and ends on one


@dataclass(frozen=True)
class PlaceQuery:
    kind: PlaceKind
    corners: tuple[Point, ...]  # of a polygon, or the two ends of a line
    heights: tuple[float, float] = (0.0, 1.0)  # the least and most, as shares of the picture's
    seconds: float | None = None  # the least for which movement, or a new look, must last
    hours: tuple[time, time] | None = None  # by the corrected clock; they may pass midnight

    def __post_init__(self) -> None:
        low, high = np.min(self.corners, axis=0), np.max(self.corners, axis=0)
        if (low > 1).any() or (high < 0).any():
            raise AffrayError("That place lies outside the picture.")
        if self.kind == "line" and (len(self.corners) != 2 or (low == high).all()):
            raise AffrayError("A line needs two different ends.")
        if self.kind != "line" and (high.clip(0, 1) <= low.clip(0, 1)).any():
            raise AffrayError("The area must have some width and height within the picture.")
        if not 0 <= self.heights[0] < self.heights[1]:
            raise AffrayError("The least height must be below the greatest.")
        if self.hours and self.hours[0] == self.hours[1]:
            raise AffrayError("The two times of day must differ.")

    @property
    def stay(self) -> float:
        return USUAL_STAY if self.seconds is None else self.seconds

    def admits(self, heights: np.ndarray) -> np.ndarray:
        return (heights >= self.heights[0]) & (heights.clip(max=1.0) <= self.heights[1])

    def in_words(self, size: tuple[int, int]) -> str:
        """For a picture of that size."""
        points = [f"({x * size[0]:.0f}, {y * size[1]:.0f})" for x, y in self.corners]
        xs, ys = zip(*self.corners, strict=True)
        if self.kind == "line":
            place = "the line from {} to {}".format(*points)
        elif len(points) == 4 and len(set(xs)) == len(set(ys)) == 2:
            place = f"the box from {points[0]} to {points[2]}"
        else:
            place = f"the polygon {', '.join(points)}"
        what = {"area": "Movement in", "change": "Changes in", "line": "Crossings of"}[self.kind]
        seconds = self.stay if self.kind == "change" else self.seconds
        limits = [
            f"{what} {place} of a picture {size[0]}×{size[1]}",
            "by things {:.0%} to {:.0%} of its height".format(*self.heights)
            if self.heights != (0.0, 1.0)
            else "",
            f"lasting {seconds:g} s or more" if seconds else "",
            "between {:%H:%M} and {:%H:%M}".format(*self.hours) if self.hours else "",
        ]
        return ", ".join(filter(None, limits)) + "."


def rectangle(one: Point, opposite: Point) -> tuple[Point, ...]:
    (left, right), (top, bottom) = (sorted(pair) for pair in zip(one, opposite, strict=True))
    return (left, top), (right, top), (right, bottom), (left, bottom)


def spans_in_hours(clock: CorrectedClock, duration: float, hours: tuple[time, time]) -> list[Span]:
    """The parts of a recording that fall between two times of day."""
    opens, closes = map(_seconds, hours)
    steps, spans, at = [*(start for start, _ in clock.pieces), duration], [], 0.0
    while at < duration:
        now = _seconds(clock.corrected(at + 1e-4).time())
        ahead = [(opens - now) % _DAY, (closes - now) % _DAY, -now % _QUARTER_HOUR]
        until = min(at + 1e-4 + min(ahead), *(step for step in steps if step > at))
        if (now - opens) % _DAY < (closes - opens) % _DAY:
            spans.append(Span(at, until))
        at = until
    return merge(spans)


def _seconds(moment: time) -> float:
    return 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6
