"""From the windows of a chunk to its coverage."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from affray.core.coverage import Cause, State, Stretch
from affray.core.span import Span, merge, subtract
from affray.motion.scene import Window
from affray.scan.chunks import Chunk


class Tally:
    """Takes a chunk's windows in any order. Only one that it was given counts as analysed."""

    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._causes: dict[Span, Cause | None] = {}  # for each decoded window
        self._idle: set[Span] = set()

    def add(self, window: Window) -> None:
        self._causes[window.span] = Cause.REPEATED_FRAMES if window.choppy else None

    def add_idle(self, windows: np.ndarray) -> None:
        self._idle.update(Span(*window) for window in windows.tolist())

    def coverage(self, damage: Sequence[Span]) -> list[Stretch]:
        claims: dict[tuple[State, Cause | None], list[Span]] = defaultdict(list)
        seen = self._idle | self._causes.keys()
        for span in seen:
            judged = State.IDLE if span in self._idle else State.ANALYSED
            cause = self._causes.get(span)
            claims[State.TOO_POOR if cause else judged, cause].append(span)
        planned = [Span(*window) for window in self._chunk.windows.tolist()]
        claims[State.TOO_POOR, Cause.FEW_FRAMES] = subtract(planned, seen)
        claims[State.TOO_POOR, Cause.TOO_BRIEF] = self._chunk.scraps
        claims[State.UNREADABLE, None] = list(damage)
        return sorted(
            (Stretch(*span, *claim) for claim, spans in claims.items() for span in merge(spans)),
            key=lambda stretch: stretch.span,
        )
