"""The moments at which a camera goes blind or is turned away. No model is involved."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from affray.core.coverage import Cause, State, Stretch
from affray.core.sight import View
from affray.core.span import Span, merge

TOPIC = "camera"  # of these moments in the queue, and of verdicts on them
LASTING = 4.5  # seconds; someone who passes the lens, or a switch to night mode, takes less
STEADY = 3.0  # seconds for which the camera must have held the view that it lost
MOMENT = 10.0  # seconds of an event that are played and judged, since it may last for hours
OTHER_VIEW = 0.3  # likeness
LEAST_STRUCTURE = 0.12  # a barer view says too little of where the camera points
_BLIND = (Cause.NO_PICTURE, Cause.BLURRED)
_POOR_PICTURE = (*_BLIND, Cause.LOW_CONTRAST)
_VIEWS_REMEMBERED = 16


class CameraEvent(NamedTuple):
    kind: str  # `blind` or `turned`
    start: float
    end: float
    cause: Cause | None = None

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def moment(self) -> Span:
        """It starts a little early, to show who or what came near."""
        return Span(max(self.start - STEADY, 0.0), min(self.end, self.start + MOMENT))

    def is_within(self, span: Span) -> bool:
        """Whether a verdict on that span answers it."""
        return span.overlap(Span(self.start, self.start + 1)) > 0

    @property
    def label(self) -> str:
        if self.cause:
            return f"Camera blind: {self.cause.label.lower()}"
        return "Camera turned away, or its view blocked"


def camera_events(coverage: Sequence[Stretch], views: Sequence[View]) -> list[CameraEvent]:
    """Only what follows scanned footage is listed, so that no event moves as a scan goes on."""
    waiting = [stretch.span for stretch in coverage if stretch.state is State.NOT_ANALYSED]
    poor = [stretch for stretch in coverage if stretch.cause in _POOR_PICTURE]
    blind = list(_blind(poor))
    dim = [*(stretch.span for stretch in poor), *(_around(event.start) for event in blind)]
    # Where the picture was poor already, its layout says little.
    events = blind + [
        it for it in _turned(views) if not any(span.holds(it.start - 1) for span in dim)
    ]
    known = (it for it in events if not any(gap.overlap(_around(it.start)) for gap in waiting))
    return sorted(known, key=lambda event: event.start)


def ends_blind(coverage: Sequence[Stretch]) -> bool:
    """Whether a recording has been blind for long enough, at its end, to have its own event."""
    last = takewhile(lambda stretch: stretch.cause in _POOR_PICTURE, reversed(coverage))
    return sum(stretch.span.length for stretch in last) >= LASTING


def _blind(poor: Sequence[Stretch]) -> Iterator[CameraEvent]:
    for span in merge((stretch.span for stretch in poor), gap=STEADY):
        # At dusk the contrast fades first, and stays low for long.
        onset = Span(span.start, span.start + 2 * LASTING)
        blind = [it for it in poor if it.cause in _BLIND and it.span.overlap(onset)]
        if sum(stretch.span.length for stretch in blind) >= LASTING:
            yield CameraEvent("blind", *span, max(blind, key=lambda it: it.span.length).cause)


def _turned(views: Sequence[View]) -> Iterator[CameraEvent]:
    """A return to a view that the camera has had, as on a patrol, is no event."""
    earlier: list[View] = []
    for view in views:
        known = any(view.likeness(other) >= OTHER_VIEW for other in earlier)
        if view.span.length < (LASTING if earlier and not known else STEADY):
            continue
        if earlier and not known and np.std(earlier[-1].vector) >= LEAST_STRUCTURE:
            yield CameraEvent("turned", min(earlier[-1].span.end, view.span.start), view.span.end)
        earlier = [*earlier[1 - _VIEWS_REMEMBERED :], view]


def _around(time: float) -> Span:
    return Span(time - STEADY, time + STEADY)
