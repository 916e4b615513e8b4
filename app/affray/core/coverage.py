"""What is known of each stretch of a recording."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from affray.core.span import Span, merge, subtract


class State(StrEnum):
    """Where two states claim the same moment, the later one here holds."""

    NOT_ANALYSED = "not_analysed"
    IDLE = "idle"
    ANALYSED = "analysed"
    TOO_POOR = "too_poor"
    NOT_RECORDED = "not_recorded"
    UNREADABLE = "unreadable"

    @property
    def judged(self) -> bool:
        return self in (State.ANALYSED, State.IDLE)


class Cause(StrEnum):
    """Why a stretch was not judged. Of two that claim the same moment, the later one here holds."""

    REPEATED_FRAMES = "repeated_frames"
    BLURRED = "blurred"
    LOW_CONTRAST = "low_contrast"
    NO_PICTURE = "no_picture"
    TOO_BRIEF = "too_brief"
    FEW_FRAMES = "few_frames"
    AWAITING_OPINION = "awaiting_second_opinion"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Cause.AWAITING_OPINION: "Waiting for a second opinion",
    Cause.REPEATED_FRAMES: "Too few new pictures a second",
    Cause.BLURRED: "Sprayed lens, or far out of focus",
    Cause.LOW_CONTRAST: "Almost no contrast",
    Cause.NO_PICTURE: "Covered lens, darkness or video loss",
    Cause.TOO_BRIEF: "Too brief to show an action",
    Cause.FEW_FRAMES: "Too few frames a second",
}


class Stretch(NamedTuple):
    start: float
    end: float
    state: State
    cause: Cause | None = None

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


def cover_jointly(duration: float, coverages: Sequence[list[Stretch]]) -> list[Stretch]:
    """The coverage of several topics together: a second is judged only if it is for all."""
    if len(coverages) == 1:
        return coverages[0]
    claims = [stretch for coverage in coverages for stretch in coverage]
    waiting = [claim.span for claim in claims if claim.state is State.NOT_ANALYSED]
    return cover(duration, unjudging(claims, waiting))


def unjudging(claims: Sequence[Stretch], spans: Sequence[Span]) -> list[Stretch]:
    """The claims, less any to have judged these spans."""
    known = [claim for claim in claims if not claim.state.judged]
    for state in (State.IDLE, State.ANALYSED):
        rest = subtract((claim.span for claim in claims if claim.state is state), spans)
        known += [Stretch(*span, state) for span in rest]
    return known


def cover(duration: float, known: Iterable[Stretch]) -> list[Stretch]:
    """Account for every second once. Time that nothing claims is `not_analysed`."""
    claims = [*known, Stretch(0.0, duration, State.NOT_ANALYSED)]
    taken = [Span(-float("inf"), 0.0), Span(duration, float("inf"))]
    coverage = []
    for state, cause in sorted({(it.state, it.cause) for it in claims}, key=_rank, reverse=True):
        spans = merge(it.span for it in claims if it.state is state and it.cause is cause)
        coverage += [Stretch(*span, state, cause) for span in subtract(spans, taken)]
        taken += spans
    return sorted(coverage)


def _rank(claim: tuple[State, Cause | None]) -> tuple[int, int]:
    state, cause = claim
    return list(State).index(state), [None, *Cause].index(cause)
