"""What a scan notes of the camera itself. Its faults show only over many chunks together."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from affray.core.span import Span, merge

GRID = (64, 32)  # columns and rows of the cells that a jump changes
SCALE = 40  # of the numbers in a layout
SAME_VIEW = 0.55  # likeness
ONE_WINDOW = 2.5  # seconds: more than one window of a scan, and less than two


class View(NamedTuple):
    """A stretch in which the camera points one way."""

    span: Span
    layout: bytes  # int8, from `motion.layout`

    @property
    def vector(self) -> np.ndarray:
        return np.frombuffer(self.layout, np.int8) / SCALE

    def likeness(self, other: "View") -> float:
        """About 0 for unrelated views, and up to 1."""
        one, two = self.vector, other.vector
        return float(one @ two / (np.linalg.norm(one) * np.linalg.norm(two) + 1e-9))


class Jump(NamedTuple):
    """A frame that differs boldly from the one before, with no movement on either side."""

    time: float
    cells: bytes  # a bit for each cell of `GRID`

    @property
    def changed(self) -> np.ndarray:
        return np.unpackbits(np.frombuffer(self.cells, np.uint8)).reshape(GRID[::-1]) > 0


class Sight(NamedTuple):
    views: tuple[View, ...] = ()
    jumps: tuple[Jump, ...] = ()
    movement: tuple[Span, ...] = ()  # where something is seen to move from frame to frame

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        jumps = sorted(jump for part in parts for jump in part.jumps)
        # Windows overlap, so two may see the same jump, a frame or two apart.
        fresh = np.diff([jump.time for jump in jumps], prepend=-np.inf) > 0.25
        return cls(
            tuple(_joined(sorted(view for part in parts for view in part.views))),
            tuple(jump for jump, is_fresh in zip(jumps, fresh, strict=True) if is_fresh),
            tuple(merge(span for part in parts for span in part.movement)),
        )


NO_SIGHT = Sight()


def _joined(views: Iterable[View]) -> list[View]:
    joined: list[View] = []
    for view in views:
        last = joined[-1] if joined else None
        if last and view.span.start <= last.span.end and last.likeness(view) >= SAME_VIEW:
            # A view's first window may be a blend with the view before it.
            layout = view.layout if last.span.length < ONE_WINDOW else last.layout
            joined[-1] = View(Span(last.span.start, max(last.span.end, view.span.end)), layout)
        else:
            joined.append(view)
    return joined
