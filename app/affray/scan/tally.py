"""From the windows of a chunk to its coverage, and to what they show of the camera."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from affray.core.coverage import Cause, State, Stretch
from affray.core.sight import Sight, View
from affray.core.span import Span, merge, subtract
from affray.motion.blindness import blindness
from affray.motion.layout import layout
from affray.motion.scene import Window
from affray.motion.steps import movement_and_jumps
from affray.scan.chunks import Chunk

SNOW = 0.9  # the share of a window's frames that are unrelated, when it shows nothing but noise


class Tally:
    """Takes a chunk's windows in any order. Only one that it was given counts as analysed."""

    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._causes: dict[Span, Cause | None] = {}
        self._sights: dict[Span, Sight] = {}
        self._idle: set[Span] = set()

    def add(self, window: Window) -> None:
        span = window.span
        moves, jumps = movement_and_jumps(window)
        if np.mean([step.cut for step in window.changes]) > SNOW:
            blind: Cause | None = Cause.NO_PICTURE
        else:  # a figure under the only lamp can look like a line of text, until it moves
            blind = None if moves else blindness(window.picture)
        views = (View(span, layout(window.picture)),) * (blind in (None, Cause.LOW_CONTRAST))
        self._sights[span] = Sight(views, tuple(jumps), (span,) * moves)
        self._causes[span] = blind or (Cause.REPEATED_FRAMES if window.choppy else None)

    def add_idle(self, windows: np.ndarray) -> None:
        """Rising windows. One that was not decoded shows what the one before it shows."""
        spans = [Span(*window) for window in windows.tolist()]
        self._idle.update(spans)
        for before, span in pairwise(spans):
            if span not in self._causes:
                views = tuple(view._replace(span=span) for view in self._sights[before].views)
                self._causes[span], self._sights[span] = self._causes[before], Sight(views)

    def sight(self) -> Sight:
        return Sight.join(self._sights.values())

    def coverage(self, damage: Sequence[Span]) -> list[Stretch]:
        claims: dict[tuple[State, Cause | None], list[Span]] = defaultdict(list)
        for span, cause in self._causes.items():
            judged = State.IDLE if span in self._idle else State.ANALYSED
            claims[State.TOO_POOR if cause else judged, cause].append(span)
        planned = [Span(*window) for window in self._chunk.windows.tolist()]
        claims[State.TOO_POOR, Cause.FEW_FRAMES] = subtract(planned, self._causes)
        claims[State.TOO_POOR, Cause.TOO_BRIEF] = self._chunk.scraps
        claims[State.UNREADABLE, None] = list(damage)
        return sorted(
            (Stretch(*span, *claim) for claim, spans in claims.items() for span in merge(spans)),
            key=lambda stretch: stretch.span,
        )
