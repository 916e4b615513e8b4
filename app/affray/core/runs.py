"""Sets of frames, as runs of consecutive frame numbers."""

from collections.abc import Iterable

from affray.core.span import Span, merge, subtract

Runs = tuple[range, ...]
"""In order, with none empty and no two touching."""


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def shifted(run: range, by: int) -> range:
    return range(run.start + by, run.stop + by)


def union(runs: Iterable[range]) -> Runs:
    return _runs(merge(_spans(runs)))


def without(runs: Iterable[range], holes: Iterable[range]) -> Runs:
    return _runs(subtract(_spans(runs), _spans(holes)))


def within(runs: Iterable[range], bounds: range) -> Runs:
    return union(overlap(run, bounds) for run in runs)


def _spans(runs: Iterable[range]) -> list[Span]:
    return [Span(run.start, run.stop) for run in runs if run]


def _runs(spans: Iterable[Span]) -> Runs:
    return tuple(range(int(start), int(stop)) for start, stop in spans)
