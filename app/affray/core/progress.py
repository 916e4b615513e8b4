"""How long work reports progress and learns that it should stop."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and the current step. Raises `Cancelled` to stop."""


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes from `start` to `end` of the whole."""
    return lambda done, step: progress(start + (end - start) * done, step)
