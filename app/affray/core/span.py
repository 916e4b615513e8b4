"""Half-open ranges of time."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    """The seconds `[start, end)`."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def holds(self, time: float) -> bool:
        return self.start <= time < self.end

    def overlap(self, other: "Span") -> float:
        """The seconds that both spans share."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


def merge(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """Sort the spans and join those that lie at most `gap` apart."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end + gap:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        elif span.length > 0:
            merged.append(span)
    return merged


def meets(merged: Sequence[Span], span: Span) -> bool:
    """Whether a span overlaps any of some that are in order and apart."""
    after = bisect_right(merged, span.start, key=lambda other: other.end)
    return after < len(merged) and merged[after].start < span.end


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of the spans outside the holes."""
    ahead = merge(holes)[::-1]
    left = []
    for start, end in merge(spans):
        while ahead and ahead[-1].start < end:
            hole = ahead[-1]
            if hole.start > start:
                left.append(Span(start, hole.start))
            start = max(start, hole.end)
            if hole.end > end:
                break
            ahead.pop()
        if start < end:
            left.append(Span(start, end))
    return left
