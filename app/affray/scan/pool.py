"""Worker processes under supervision: one that crashes or hangs is replaced, and its task reported.

This module imports nothing heavy, so that workers can start while the caller is still loading.
"""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, Protocol

from affray.core.errors import AffrayError

PATIENCE = 60.0  # seconds without a sign of progress, after which a task has hung
TRIES = 2  # for a task whose worker crashes or hangs
MOST_WORKERS = 32
_PULSE_SECONDS = 0.25
_LARGE_RESULT = 10_000_000  # bytes: the index of a few hours


class Task(NamedTuple):
    """A call of `function(shared, progress, *arguments)`."""

    ticket: Hashable
    function: Callable[..., object]
    arguments: tuple[object, ...]


class Done(NamedTuple):
    ticket: Hashable
    value: Any = None
    error: str | None = None  # the message of an `AffrayError` that the task raised
    fault: str | None = None  # a crash, a hang or an unexpected exception; the task may be retried


class Pool(Protocol):
    """Somewhere to run tasks."""

    @property
    def free(self) -> int:
        """How many more tasks can start now."""

    @property
    def shares(self) -> dict[Hashable, float]:
        """How far the running tasks have got, where that is known."""

    def share(self, shared: object) -> None:
        """Set the first argument of every task. Call this once, before any."""

    def submit(self, task: Task) -> None: ...

    def wait(self, timeout: float) -> list[Done]: ...

    def close(self) -> None:
        """Stop at once."""


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, MOST_WORKERS)


def attempt(task: Task, shared: object, progress: Callable[[float, str], None]) -> Done:
    """Run a task, and return any exception as a result so that the batch can go on."""
    try:
        return Done(task.ticket, task.function(shared, progress, *task.arguments))
    except AffrayError as error:
        return Done(task.ticket, error=str(error))
    except Exception as error:
        return Done(task.ticket, fault=f"failed ({type(error).__name__}: {error})")


@dataclass(eq=False)
class _Worker:
    process: multiprocessing.process.BaseProcess
    pipe: Connection
    last_message_at: float = field(default_factory=time.monotonic)
    ready: bool = False
    task: Task | None = None
    share: float = 0.0


class LocalPool:
    """A process for each core of this machine. Most start only once there is work for them."""

    def __init__(self, size: int | None = None, *, background: bool = True) -> None:
        self._background = background
        self._size, self.patience = size or cores(), PATIENCE
        self._shared: object = None
        self._workers: list[_Worker] = []
        for _ in range(min(self._size, 2)):
            self._start()

    @property
    def free(self) -> int:
        return self._size - len(self.shares)

    @property
    def shares(self) -> dict[Hashable, float]:
        return {worker.task.ticket: worker.share for worker in self._workers if worker.task}

    def share(self, shared: object) -> None:
        self._shared = shared

    def submit(self, task: Task) -> None:
        idle = [worker for worker in self._workers if not worker.task]
        worker = max(idle, key=lambda each: each.ready) if idle else self._start()
        worker.task, worker.share, worker.last_message_at = task, 0.0, time.monotonic()
        if worker.ready:
            _send(worker.pipe, task)

    def wait(self, timeout: float) -> list[Done]:
        readable = wait([worker.pipe for worker in self._workers], timeout)
        done = []
        for worker in list(self._workers):
            if worker.pipe in readable:
                done += self._listen(worker)
            elif worker.task and time.monotonic() - worker.last_message_at > self.patience:
                done += self._retire(worker, "stopped responding")
        return done

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        for worker in list(self._workers):
            self._retire(worker, "was stopped")

    def _start(self) -> _Worker:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._background), daemon=True)
        process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours))
        return self._workers[-1]

    def _listen(self, worker: _Worker) -> list[Done]:
        try:
            received = worker.pipe.recv_bytes()
        except (EOFError, OSError):
            return self._retire(worker, "crashed")
        message, worker.last_message_at = pickle.loads(received), time.monotonic()
        if isinstance(message, Done):
            worker.task = None
            if len(received) > _LARGE_RESULT:  # replace the worker to free the memory it took
                self._retire(worker, "was replaced")
            return [message]
        if worker.ready:
            worker.share = message
        else:
            worker.ready = True
            _send(worker.pipe, self._shared)
            if worker.task:
                _send(worker.pipe, worker.task)
        return []

    def _retire(self, worker: _Worker, fault: str) -> list[Done]:
        self._workers.remove(worker)
        worker.process.kill()
        worker.process.join(2)  # one that waits on a dead drive cannot even be killed
        worker.pipe.close()
        return [Done(worker.task.ticket, fault=fault)] if worker.task else []


def _send(pipe: Connection, message: object) -> None:
    with suppress(OSError):  # the worker has died, which the next wait will find
        pipe.send(message)


def _serve(pipe: Connection, background: bool) -> None:
    """A worker's main loop. It ends when the pipe closes, so it cannot outlive a killed parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    gc.set_threshold(100_000)  # imports create millions of objects and no garbage
    from affray.scan.tasks import keep_to_one_core

    keep_to_one_core()
    if background:
        _lower_priority()
    last = 0.0

    def progress(share: float, _: str) -> None:
        nonlocal last
        if time.monotonic() - last > _PULSE_SECONDS:
            last = time.monotonic()
            pipe.send(share)

    with suppress(EOFError, OSError):
        pipe.send(0.0)
        shared = pipe.recv()
        while True:
            pipe.send(attempt(pipe.recv(), shared, progress))
            _release_memory()


def _release_memory() -> None:
    """Return freed memory to the system, which glibc would otherwise keep during a long scan."""
    gc.collect(0)
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _lower_priority() -> None:
    """Run below normal priority, so that playback stays smooth during a scan."""
    if sys.platform == "win32":
        this_process, below_normal = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
    else:
        os.nice(10)
