"""Spacing out a repeated job whose cost grows with the size of the case."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

_RESTS_PER_RUN = 9


class Pace:
    """Lets a job run every few `seconds`, but never for more than a tenth of the time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next = time.monotonic() + seconds

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.monotonic()
        self._next = math.inf
        try:
            yield
        finally:
            ended = time.monotonic()
            self._next = ended + max(self._seconds, _RESTS_PER_RUN * (ended - started))
