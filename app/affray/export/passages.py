"""Timing the views of an event against each other: which frame each shows at every moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from affray.core.coverage import State
from affray.core.runs import overlap
from affray.core.span import Span, merge, subtract
from affray.export.clips import CLOCK_STEP, clock_pause
from affray.export.exhibit import Excerpt
from affray.review.lanes import Timeline

MOST_VIEWS = 9  # side by side
LONGEST_BLANK = 2.0  # seconds for which a stretch with no picture in any view is shown
TOGETHER = 0.02  # seconds within which changes in different views share one frame of the video


class TimedRun(NamedTuple):
    """Unbroken frames, and when the first of them appears."""

    excerpt: Excerpt
    start: float

    @property
    def end(self) -> float:
        return self.start + self.excerpt.span.length


class Shown(NamedTuple):
    excerpt: Excerpt
    frame: int


class Beat(NamedTuple):
    """One frame of the video."""

    span: Span
    shown: tuple[Shown | None, ...]  # by view; None where it has no picture


@dataclass(frozen=True)
class Passage:
    """Views that play side by side, in step."""

    views: tuple[tuple[TimedRun, ...], ...]
    words: str
    slowing: int = 1  # how many times as long it takes as in life

    @property
    def excerpts(self) -> list[Excerpt]:
        return [run.excerpt for view in self.views for run in view]

    @cached_property
    def seconds(self) -> float:
        return max(beat.span.end for beat in self.beats())

    @property
    def heard(self) -> int | None:
        """The view whose sound goes with it: the first that has any."""
        sounds = [any(it.excerpt.exhibit.index.format.sound for it in view) for view in self.views]
        return sounds.index(True) if any(sounds) and self.slowing == 1 else None

    def slowed(self, times: int) -> Self:
        return replace(self, slowing=times)

    def beats(self) -> Iterator[Beat]:
        """From time 0. Every frame of every view is in at least one, and none is invented."""
        elapsed = 0.0
        for (start, shown), (end, _) in pairwise(self._states()):
            length = end - start if any(shown) else min(end - start, LONGEST_BLANK)
            yield Beat(Span(elapsed, elapsed + length), shown)
            elapsed += length

    def _states(self) -> Iterator[tuple[float, tuple[Shown | None, ...]]]:
        """What is on show from each time on. The last has no picture, and marks the end."""
        changes = [
            (time * self.slowing, place, shown)
            for place, view in enumerate(self.views)
            for time, shown in _changes(view)
        ]
        changes.sort(key=lambda change: change[0])
        state: list[Shown | None] = [None] * len(self.views)
        since, changed = changes[0][0], set[int]()
        for time, place, shown in changes:
            if place in changed or time - since >= TOGETHER:
                yield since, tuple(state)
                since, changed = max(time, since + 0.001), set()
            state[place] = shown
            changed.add(place)
        yield since, tuple(state)


def passages_of(
    views: Sequence[Sequence[Excerpt]], words: str, timeline: Timeline
) -> list[Passage]:
    """Only views that their clocks show to overlap play together. Others follow one another."""
    starts = [
        clock.instant(first.span.start) if clock else None
        for first, *_ in views
        for clock in [timeline.slots[first.exhibit.recording].clock]  # all are in one zone
    ]
    origin = min((start for start in starts if start is not None), default=0.0)
    timed: list[tuple[TimedRun, ...]] = []
    untimed: list[tuple[TimedRun, ...]] = []
    for view, start in zip(views, starts, strict=True):
        if runs := _placed(view, 0.0 if start is None else start - origin):
            (untimed if start is None else timed).append(runs)
    groups = [
        [runs for runs in timed if period.start <= runs[0].start < period.end]
        for period in merge(Span(runs[0].start, runs[-1].end) for runs in timed)
    ]
    return [
        Passage(tuple(group[first : first + MOST_VIEWS]), words)
        for group in [*groups, *([runs] for runs in untimed)]
        for first in range(0, len(group), MOST_VIEWS)
    ]


def _placed(view: Sequence[Excerpt], start: float) -> tuple[TimedRun, ...]:
    """Files follow on without a pause, unless their clocks show more than their rounding."""
    runs: list[TimedRun] = []
    for previous, excerpt in zip([None, *view], view, strict=False):
        if previous:
            pause = clock_pause(previous, excerpt)
            start += previous.span.length + (pause if abs(pause) > CLOCK_STEP else 0.0)
        offset = start - excerpt.span.start
        # Where two files hold the same seconds, the second goes on from the end of the first.
        unseen = Span(runs[-1].end - offset, excerpt.span.end) if runs else excerpt.span
        for piece in _unbroken(excerpt, unseen):
            begins = max(offset + piece.span.start, runs[-1].end if runs else start)
            runs.append(TimedRun(piece, begins))
    return tuple(runs)


def _unbroken(excerpt: Excerpt, within: Span) -> Iterator[Excerpt]:
    gaps = [*excerpt.gaps(State.UNREADABLE), *excerpt.gaps(State.NOT_RECORDED)]
    spans = [within] if within.length > 0 else []
    for span in subtract(spans, [gap.span for gap in gaps]):
        if frames := overlap(excerpt.exhibit.index.frames_in(span), excerpt.frames):
            yield replace(excerpt, frames=frames)


def _changes(view: Sequence[TimedRun]) -> Iterator[tuple[float, Shown | None]]:
    for run, following in zip(view, [*view[1:], None], strict=True):
        times, offset = run.excerpt.exhibit.index.times, run.start - run.excerpt.span.start
        for number in run.excerpt.frames:
            yield offset + float(times[number]), Shown(run.excerpt, number)
        if following is None or following.start - run.end >= TOGETHER:
            yield run.end, None
