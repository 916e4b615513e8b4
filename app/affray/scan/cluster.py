"""Running a scan's tasks on a Dask cluster whose workers see the same files at the same paths."""

import faulthandler
import sys
import warnings
from collections.abc import Hashable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from affray.core.errors import AffrayError
from affray.core.keys import code_digest
from affray.scan.pool import PATIENCE, Done, Task, attempt
from affray.scan.tasks import keep_to_one_core

if TYPE_CHECKING:
    from distributed import Future

_CONNECT_SECONDS = 10
_ALL_CODE = "**/*.py"


class ClusterPool:
    """Dask moves the tasks of a worker that dies to another, and restarts the worker."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise AffrayError("--cluster needs Dask: install Affray's `cluster` extra.") from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise AffrayError(f"No Dask scheduler answers at {address} ({error}).") from error
        self._address = address
        self._running: dict[Future, Hashable] = {}
        self._ended: SimpleQueue[Future] = SimpleQueue()
        self._shared: Future | None = None
        self._slots = 0
        self._count_slots()

    @property
    def free(self) -> int:
        return max(self._slots - len(self._running), 0)

    @property
    def shares(self) -> dict[Hashable, float]:
        return {}

    def share(self, shared: object) -> None:
        # As the result of a task, it can be made again after the worker that held it is lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # it is sent only once
            self._shared = self._client.submit(_keep, _Sealed(shared), pure=False)

    def submit(self, task: Task) -> None:
        future = self._client.submit(
            _run, _Sealed(task), self._shared, code_digest(_ALL_CODE), pure=False
        )
        self._running[future] = task.ticket
        future.add_done_callback(self._ended.put)

    def wait(self, timeout: float) -> list[Done]:
        try:
            future = self._ended.get(timeout=timeout)
        except Empty:
            self._count_slots()
            return []
        ticket = self._running.pop(future)
        try:
            return [future.result()]
        except Exception as error:  # Dask gives up on a task that has killed several workers
            return [Done(ticket, fault=f"failed on the cluster ({type(error).__name__}: {error})")]

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _count_slots(self) -> None:
        """Workers come and go. Each has a task in hand, and one on its way."""
        if self._client.status != "running":
            self._slots = 0
            raise AffrayError(
                f"The scheduler at {self._address} is gone. Scan again to carry on from here."
            )
        self._slots = 2 * max(sum(self._client.nthreads().values()), 1)


class _Sealed:
    """Keeps Dask from searching a value for tasks of its own."""

    def __init__(self, value: object) -> None:
        self.value = value


def _keep(sealed: _Sealed) -> _Sealed:
    return sealed


def _run(task: _Sealed, shared: _Sealed, digest: str) -> Done:
    assert isinstance(task.value, Task)
    if digest != code_digest(_ALL_CODE):
        return Done(task.value.ticket, error="A cluster worker runs another version of Affray.")
    keep_to_one_core()
    try:
        _expect_progress(0.0, "")
        return attempt(task.value, shared.value, _expect_progress)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _expect_progress(share: float, step: str) -> None:
    """End this worker if the decoder hangs, which no Python code could interrupt."""
    faulthandler.dump_traceback_later(PATIENCE, file=sys.stderr, exit=True)
