"""The one scanner behind the window and the command line."""

import time
from bisect import insort
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, Self

from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.detect.protocols import Stage
from affray.footage.identity import Identity
from affray.footage.index import Index
from affray.scan import tasks
from affray.scan.cache import Cache
from affray.scan.chunks import Chunk, plan_chunks
from affray.scan.events import Analysed, Analyses, Analysis, Event, Finished, Hashed, Indexed, Job
from affray.scan.opinions import OpinionQueue, Question
from affray.scan.pool import TRIES, Done, LocalPool, Pool, Task

MOST_GIVEN_UP = 3  # chunks of one recording, before the rest of it is given up too
AHEAD = 30.0  # seconds after the playhead that are scanned first, however quiet they seem
_INDEXES_KEPT = 2  # of the recordings that have only quiet chunks left
_CACHED_AT_ONCE = 50  # results taken from the cache in one poll

Step = Literal["hash", "index"] | int  # a number is a chunk's


@dataclass(eq=False)
class _Scan:
    """How far one job has got."""

    key: Hashable
    job: Job
    identity: Identity
    sha256: str | None
    index: Index | None = None
    indexed: bool = False
    chunks: list[Chunk] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)
    quiet: list[int] = field(default_factory=list)  # chunks that wait for all likelier ones
    running: set[Step] = field(default_factory=set)
    faults: Counter[Step] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def weight(self, step: Step) -> float:
        """The part of the file's bytes that a step stands for."""
        if isinstance(step, str) or self.index is None:
            return 0.0
        return self.identity.size * self.chunks[step].span.length / self.index.duration


class Scanner:
    """Add jobs, then call `poll` for as long as it is `busy`, all from one thread.

    Each job gives `Hashed` and `Indexed` if those were not known, `Analysed` for each chunk in any
    order, and `Finished`. Closing it cancels at once. With `look_ahead`, one worker hashes and
    indexes the whole queue early, so that every recording's length and clock are soon known.
    With `likely_first`, chunks that seem quiet wait until no job has any other.
    Each question that is put with `ask` gives `Answered`.
    """

    def __init__(
        self,
        stages: Iterable[Stage],
        *,
        thorough: bool = False,
        look_ahead: bool = False,
        likely_first: bool = False,
        pool: Pool | None = None,
    ) -> None:
        self.paused = False  # running chunks finish, and no more start
        self._cache = Cache()
        self._opinions = OpinionQueue(self._cache)
        self._stages = {stage.key: stage for stage in stages}
        self._thorough, self._look_ahead = thorough, look_ahead
        self._likely_first = likely_first
        self._pool = pool or LocalPool()
        self._pool.share(self._stages)
        # Unlike a dict, these find their first entry at once, however many have left before it.
        self._scans: OrderedDict[Hashable, _Scan] = OrderedDict()
        self._unread: OrderedDict[Hashable, _Scan] = OrderedDict()  # perhaps not yet indexed
        self._likely: OrderedDict[Hashable, _Scan] = OrderedDict()  # not yet known to be quiet
        self._running: dict[Hashable, tuple[_Scan, Step]] = {}
        self._events: list[Event] = []
        self._focus: tuple[Hashable, float] = None, 0.0
        self._tickets = 0
        self._total = self._all_left = self._worked = self._seconds = 0.0
        self._left: dict[_Scan, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    @property
    def busy(self) -> bool:
        return bool(self._scans or self._events or self.questions)

    @property
    def questions(self) -> int:
        """How many chunks wait for a second opinion."""
        return self._opinions.waiting + len(self._opinions.running)

    @property
    def share(self) -> float:
        """How much of all that was added is done, from 0 to 1."""
        return 1 - self._bytes_left() / self._total if self._total else float(not self.busy)

    @property
    def seconds_left(self) -> float | None:
        return self._bytes_left() * self._seconds / self._worked if self._worked else None

    @property
    def current(self) -> Job | None:
        """The job that most of the work is going to."""
        return next((scan.job for scan in self._in_turn(self._likely or self._scans)), None)

    def add(self, key: Hashable, job: Job, *, first: bool = False) -> None:
        """Queue a job, last or `first`, in place of any under the same key."""
        if key in self._scans:
            self.remove(key)
        try:
            scan = self._scans[key] = _Scan(key, job, Identity.of(job.path), job.sha256)
        except AffrayError as error:
            self._events.append(Finished(key, str(error)))
        else:
            self._unread[key] = self._likely[key] = scan
            for queue in (self._scans, self._unread, self._likely):
                queue.move_to_end(key, last=not first)
            self._set_left(scan, scan.identity.size)
            self._total += scan.identity.size

    def remove(self, key: Hashable) -> None:
        """Drop a job. It gives no more events."""
        self._events = [event for event in self._events if event.key != key]
        self._opinions.remove(key)
        if scan := self._scans.get(key):
            self._total -= self._left[scan]
            self._forget(scan)

    def ask(self, question: Question) -> None:
        self._opinions.add(question)

    def focus(self, key: Hashable, time: float) -> None:
        """Scan from this time on next, and then the rest of what is likely in this recording."""
        self._focus = key, time

    def poll(self, timeout: float = 0.1) -> list[Event]:
        """Keep the workers busy, wait a moment for events, and return them."""
        started = time.monotonic()
        self._dispatch()
        for done in self._pool.wait(0 if self._events else timeout):
            if done.ticket not in self._opinions.running:
                self._receive(done)
            elif answer := self._opinions.receive(done):
                self._events.append(answer)
        self._dispatch()
        self._seconds += (time.monotonic() - started) * bool(self._running)
        events, self._events = self._events, []
        return events

    def _bytes_left(self) -> float:
        shares = self._pool.shares
        running = ((*it, shares.get(ticket, 0.0)) for ticket, it in self._running.items())
        under_way = sum(scan.weight(step) * min(max(share, 0), 1) for scan, step, share in running)
        return max(self._all_left - under_way, 0.0) if self._left else 0.0

    def _set_left(self, scan: _Scan, left: float) -> None:
        self._all_left += left - self._left.get(scan, 0.0)
        self._left[scan] = left

    def _forget(self, scan: _Scan) -> None:
        self._all_left -= self._left.pop(scan)
        self._unread.pop(scan.key, None)
        self._likely.pop(scan.key, None)
        del self._scans[scan.key]

    def _in_turn(self, scans: Mapping[Hashable, _Scan]) -> Iterator[_Scan]:
        if focused := scans.get(self._focus[0]):
            yield focused
        yield from (scan for scan in scans.values() if scan is not focused)

    def _dispatch(self) -> None:
        while not self.paused and self._pool.free and len(self._events) < _CACHED_AT_ONCE:
            # While there are chunks to scan, second opinions get one worker between them.
            has_turn = self._opinions.waiting and not self._opinions.running
            if not has_turn and (choice := self._choose()):
                self._start(*choice)
            elif not self._opinions.waiting:
                break
            elif isinstance(work := self._opinions.take(), Task):
                self._pool.submit(work)
            else:
                self._events.append(work)

    def _choose(self) -> tuple[_Scan, Step] | None:
        indexing = any(isinstance(step, str) for _, step in self._running.values())
        while self._look_ahead and not indexing and self._unread:
            scan = self._unread.get(self._focus[0]) or next(iter(self._unread.values()))
            if not (scan.sha256 and (scan.indexed or scan.job.load_index)):
                return scan, "index" if scan.sha256 else "hash"
            del self._unread[scan.key]
        for scan, numbers in self._candidates():
            if scan.index and numbers:
                return scan, self._next_chunk(scan, numbers)
            if not (scan.index or scan.running):
                return scan, "index" if scan.sha256 else "hash"
        return None

    def _candidates(self) -> Iterator[tuple[_Scan, list[int]]]:
        """Scans and their chunks: those at the playhead, then the likely, and then the quiet."""
        if focused := self._scans.get(self._focus[0]):
            left = sorted(focused.waiting + focused.quiet)
            if near := [number for number in left if self._at_playhead(focused, number)]:
                yield focused, near
        yield from ((scan, scan.waiting) for scan in self._in_turn(self._likely))
        yield from ((scan, scan.quiet) for scan in self._in_turn(self._scans))

    def _at_playhead(self, scan: _Scan, number: int) -> bool:
        key, playhead = self._focus
        near = Span(playhead, playhead + AHEAD)
        return key == scan.key and scan.chunks[number].span.overlap(near) > 0

    def _next_chunk(self, scan: _Scan, numbers: list[int]) -> int:
        key, playhead = self._focus
        ahead = (number for number in numbers if scan.chunks[number].span.end > playhead)
        return next(ahead, numbers[-1]) if key == scan.key else numbers[0]

    def _may_wait(self, scan: _Scan, number: int) -> bool:
        """Whether it is worth a look at a chunk's keyframes, to let a likelier one go first."""
        rivals = len(scan.waiting) > 1 or len(self._likely) > 1
        unsorted = self._likely_first and number in scan.waiting
        return unsorted and rivals and not self._at_playhead(scan, number)

    def _start(self, scan: _Scan, step: Step) -> None:
        may_wait = isinstance(step, int) and self._may_wait(scan, step)
        if isinstance(step, int):
            (scan.waiting if step in scan.waiting else scan.quiet).remove(step)
        if (known := self._recall(scan, step)) is not None:
            return self._accept(scan, step, known)
        self._tickets += 1
        self._running[self._tickets] = scan, step
        scan.running.add(step)
        return self._pool.submit(self._task(scan, step, may_wait))

    def _task(self, scan: _Scan, step: Step, may_wait: bool) -> Task:
        if step == "hash":
            return Task(self._tickets, tasks.hash_file, (scan.job.path,))
        if step == "index" or scan.index is None:
            job = scan.job
            return Task(self._tickets, tasks.index_file, (job.path, job.overrides, job.track))
        chunk = scan.chunks[step]
        arguments = scan.index.excerpt(chunk.reach), chunk, self._due(scan, step), self._thorough
        return Task(self._tickets, tasks.analyse, (*arguments, may_wait))

    def _due(self, scan: _Scan, number: int) -> list[str]:
        """The keys of the stages that have yet to see a chunk."""
        if scan.job.stages is None:
            return list(self._stages)
        return [key for key, done in scan.job.stages.items() if number not in done]

    def _index_key(self, scan: _Scan) -> tuple[object, ...]:
        job = scan.job
        return scan.sha256, job.track, job.overrides, job.path  # the clock can come from the path

    def _chunk_key(self, scan: _Scan, number: int, stage: str) -> tuple[object, ...]:
        return scan.sha256, scan.job.track, scan.job.overrides, self._thorough, stage, number

    def _put_in_cache(self, scan: _Scan, step: Step, value: Any) -> None:
        if step == "index":
            self._cache.put(value, *self._index_key(scan))
        elif step != "hash":
            for stage, analysis in value.items():
                self._cache.put(analysis, *self._chunk_key(scan, step, stage))

    def _recall(self, scan: _Scan, step: Step) -> Index | Analyses | None:
        if step == "hash":
            return None
        if step != "index":
            due = self._due(scan, step)
            cached = (self._cache.get(Analysis, *self._chunk_key(scan, step, key)) for key in due)
            analyses = {key: found for key, found in zip(due, cached, strict=True) if found}
            return analyses if len(analyses) == len(due) else None
        if scan.job.load_index and (index := scan.job.load_index()):
            scan.indexed = True
            return index
        index = self._cache.get(Index, *self._index_key(scan))
        return index and replace(index, identity=scan.identity)

    def _receive(self, done: Done) -> None:
        scan, step = self._running.pop(done.ticket)
        scan.running.remove(step)
        if scan not in self._left:
            return
        try:
            scan.identity.confirm(scan.job.path)
        except AffrayError as error:  # whatever was read meanwhile cannot be trusted
            done = Done(done.ticket, error=str(error))
        if done.error:
            scan.problems.append(done.error)
            self._finish(scan)
        elif done.fault:
            self._try_again(scan, step, done.fault)
        elif isinstance(step, int) and done.value is None:
            insort(scan.quiet, step)
            self._move_on(scan)
        else:
            self._put_in_cache(scan, step, done.value)
            self._worked += scan.weight(step)
            self._accept(scan, step, done.value)

    def _try_again(self, scan: _Scan, step: Step, fault: str) -> None:
        scan.faults[step] += 1
        if scan.faults[step] < TRIES:
            again = scan.waiting if scan.key in self._likely else scan.quiet
            again[:0] = [step] if isinstance(step, int) else []
            return
        where = scan.job.path.name
        if isinstance(step, int):
            where += " from {} to {}".format(*map(format_time, scan.chunks[step].span))
        scan.problems.append(f"The decoder {fault} on {where}.")
        if len(scan.problems) >= MOST_GIVEN_UP or isinstance(step, str):
            self._finish(scan)
        else:
            self._move_on(scan)

    def _accept(self, scan: _Scan, step: Step, value: str | Index | Analyses) -> None:
        if isinstance(value, str):
            scan.sha256 = value
            self._events.append(Hashed(scan.key, value))
        elif isinstance(value, Index):
            self._open(scan, value)
        elif isinstance(step, int):
            self._set_left(scan, self._left[scan] - scan.weight(step))
            self._events.append(Analysed(scan.key, step, value))
        if scan.index:
            self._move_on(scan)

    def _move_on(self, scan: _Scan) -> None:
        if scan.waiting or scan.running:
            return
        if not scan.quiet:
            self._finish(scan)
        elif (
            self._likely.pop(scan.key, None)
            and len(self._scans) - len(self._likely) > _INDEXES_KEPT
        ):
            scan.index = None  # it is recalled in its turn

    def _open(self, scan: _Scan, index: Index) -> None:
        first_sight, scan.indexed = not scan.indexed, True
        if first_sight:
            self._events.append(Indexed(scan.key, index))
            near = islice(self._in_turn(self._likely), len(self._running) + 2)
            if self._look_ahead and scan not in near:
                return  # a thousand indexes would not fit in memory: it is recalled in its turn
        scan.index = index
        if scan.quiet:  # it was planned before it was put off
            return
        scan.chunks = plan_chunks(index)
        scan.waiting = [number for number in range(len(scan.chunks)) if self._due(scan, number)]
        self._set_left(scan, sum(map(scan.weight, scan.waiting)))

    def _finish(self, scan: _Scan) -> None:
        self._forget(scan)
        self._events.append(Finished(scan.key, " ".join(scan.problems) or None))
