"""Locks between processes, which are never waited for without end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from affray.core.errors import AffrayError
from affray.core.progress import Progress, silent

PATIENCE = 60.0  # seconds
_STEP = 0.2  # seconds between chances to cancel


class Busy(AffrayError):
    """Another process held a lock for too long."""


def is_held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


@contextmanager
def holding(path: Path, what: str, progress: Progress = silent) -> Iterator[None]:
    """Hold the lock file at `path`. `what` names the thing that it guards, for a message."""
    lock, deadline = FileLock(path), time.monotonic() + PATIENCE
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=_STEP)
            break
        if time.monotonic() > deadline:
            raise Busy(f"Another Affray is using {what}. Let it finish or close it, and try again.")
        progress(0.0, f"Waiting for {what}")
    try:
        yield
    finally:
        lock.release()
