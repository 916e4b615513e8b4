"""What any kind of search gives: its hits, and what it could not cover."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from affray.case.records import MarkKind
from affray.core.coverage import State, Stretch
from affray.core.geometry import Box, TimedBoxes
from affray.core.span import Span
from affray.review.items import Item, Place
from affray.review.lanes import Moment

BETWEEN_FILES = "Between two files"
NOT_READ = "Could not be read at all"
_REASONS = {
    State.NOT_ANALYSED: "Not scanned yet",
    State.TOO_POOR: "Too poor",
    State.UNREADABLE: "Damaged",
    State.NOT_RECORDED: "Not recorded",
}


class Hit(NamedTuple):
    """A suggestion, like a flag. Only a bookmark takes it into a report."""

    recording: str
    span: Span
    box: Box
    time: float  # when the box shows it best
    group: str = ""  # what it is counted under, such as a direction
    remark: str = ""
    before: Moment | None = None  # a picture to set beside its own
    trail: TimedBoxes = ()  # for its box to follow as it plays


class Unsearched(NamedTuple):
    recording: str
    span: Span  # empty if not even the recording's length is known
    reason: str

    @property
    def is_fault(self) -> bool:
        """Whether the footage is damaged, or its scan unfinished."""
        return self.reason in (_REASONS[State.UNREADABLE], _REASONS[State.NOT_ANALYSED], NOT_READ)


@dataclass(frozen=True)
class SearchResult:
    kind: str  # such as "line"
    question: str  # in words. It must hold no text that the user typed
    query: object  # whatever runs it again, of a type that `core.documents.to_json` can store
    scope: Sequence[Place]  # all that was asked about, covered or not
    hits: Sequence[Hit]  # in the order in which to show them
    unsearched: Sequence[Unsearched]
    caveat: str = ""  # what this kind of search can get wrong

    @property
    def recordings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(place.recording for place in self.scope))

    @property
    def counts(self) -> list[tuple[str, int]]:
        return sorted(Counter(hit.group for hit in self.hits if hit.group).items())

    @property
    def searched(self) -> float:
        """The seconds of which it can speak."""
        asked: dict[str, list[Span]] = {}
        for recording, span in self.scope:
            asked.setdefault(recording, []).append(span)
        left_out = (
            it.span.overlap(span) for it in self.unsearched for span in asked.get(it.recording, ())
        )
        return max(sum(place.span.length for place in self.scope) - sum(left_out), 0.0)

    @property
    def unsearched_seconds(self) -> list[tuple[str, float]]:
        """By reason, most first."""
        seconds: dict[str, float] = {}
        for _, span, reason in self.unsearched:
            if span.length:
                seconds[reason] = seconds.get(reason, 0.0) + span.length
        return sorted(seconds.items(), key=lambda pair: -pair[1])

    @property
    def unread(self) -> int:
        return sum(not it.span.length for it in self.unsearched)

    def items(self) -> list[Item]:
        """The hits as the queue lists them: bookmarks that are not saved yet.

        A key follows from the hit, so one that was bookmarked is known when it is found again.
        """
        return [
            Item(
                key="/".join(
                    map(str, [self.kind, hit.recording, round(hit.time * 1000), *hit.box])
                ),
                kind=MarkKind.BOOKMARK,
                topic="",
                parts=(Place(hit.recording, hit.span),),
                box=hit.box,
                reason=", ".join(filter(None, [hit.group, hit.remark])),
                best_time=hit.time,
                trail=hit.trail,
            )
            for hit in self.hits
        ]


def unsearched_in(place: Place, coverage: Iterable[Stretch]) -> list[Unsearched]:
    """The parts of a place that a recording's coverage does not have as judged."""
    first, stop = place.span
    return [
        Unsearched(place.recording, Span(max(it.start, first), min(it.end, stop)), _reason(it))
        for it in coverage
        if not it.state.judged and it.span.overlap(place.span)
    ]


def _reason(stretch: Stretch) -> str:
    why = f": {stretch.cause.label.lower()}" if stretch.cause else ""
    return _REASONS[stretch.state] + why
