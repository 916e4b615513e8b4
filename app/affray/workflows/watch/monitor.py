"""A running watch: its sources, the one scan, and the alerts that follow from both."""

import time
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from affray.case import models
from affray.case.alerts import LOCK, Alert
from affray.core.errors import AffrayError, Cancelled
from affray.core.pace import Pace
from affray.core.progress import Progress, silent
from affray.footage.live import STALL_SECONDS
from affray.review.board import Board
from affray.scan.pool import Pool
from affray.workflows.camera_check import check_cameras
from affray.workflows.scanning import Scanning
from affray.workflows.scoring import Scorer
from affray.workflows.watch import cameras
from affray.workflows.watch.alerting import Alerting, unchecked
from affray.workflows.watch.delivery import Delivery
from affray.workflows.watch.folders import FolderPoller
from affray.workflows.watch.outlets import as_document
from affray.workflows.watch.plan import WatchPlan
from affray.workflows.watch.recent import RecentReview
from affray.workflows.watch.retention import Retention

BEHIND = 60.0  # seconds for which a stream's file may wait before that is an alert
TICK = 0.1
TIDY_EVERY = 5.0
_RESTS_PER_TICK = 5


class WatchStatus(NamedTuple):
    waiting: int = 0  # files that are yet to be scanned
    longest_wait: float = 0.0
    troubles: tuple[str, ...] = ()

    @property
    def backlog(self) -> str:
        """Empty while scanning keeps up."""
        if self.longest_wait < 10:
            return ""
        files = f"{self.waiting:,} file{'s' * (self.waiting != 1)}"
        return f"{files} to scan, the oldest waiting for {self.longest_wait:,.0f} s"


class Monitor:
    """One thread calls `run`, and `tell` is called on it. Any other may read `status`."""

    def __init__(
        self, plan: WatchPlan, tell: Callable[[Alert], None], pool: Pool | None = None
    ) -> None:
        self.plan, self._tell, self._pool = plan, tell, pool
        self.status = WatchStatus()
        self.has_footage = False
        self._waiting_since: dict[str, float] = {}
        self._notes: list[str] = []
        self._disk_full = False
        self._ticks, self._tidying = Pace(TICK), Pace(TIDY_EVERY)

    def run(self, progress: Progress = silent) -> None:
        """Watch until `progress` cancels."""

        def between_scans(done: float, step: str) -> None:
            progress(done if self.status.backlog else 1.0, self.status.backlog)
            if self._ticks.due:
                # A long backlog makes ticks costly. Waiting on the disk should not space them out.
                started = time.thread_time()
                self._tick()
                self._ticks = Pace(max(TICK, _RESTS_PER_TICK * (time.thread_time() - started)))

        with ExitStack() as stack:
            self._start(stack)
            try:
                self._scanning.run(between_scans, stay=True)
            except Cancelled:
                raise
            except Exception as error:
                self._report_end(error)
                raise

    def _start(self, stack: ExitStack) -> None:
        plan = self.plan
        self._review = review = stack.enter_context(RecentReview(plan.case))
        self._case = case = review.case
        stack.enter_context(_only_watch(plan))
        self._check_models()
        self._scanning = Scanning(review, self._pool, networks=plan.networks, live=True)
        self._deliveries = [Delivery(case, outlet) for outlet in plan.outlets]
        outlets = tuple(it.outlet.kind for it in self._deliveries)
        self._alerting = Alerting(case, outlets, self._announce)
        root = plan.recordings_folder
        known = self._review.identities, plan.settle, [plan.case, root]
        self._pollers = [FolderPoller(folder, *known) for folder in plan.folders]
        self._recorders = [cameras.StreamRecorder(case, it, root) for it in plan.cameras]
        self._retention = Retention(case, self._recorders, plan.keep_hours, plan.keep_gigabytes)
        case.log("watch started", cameras=len(plan.cameras), folders=len(plan.folders))
        for delivery in self._deliveries:
            delivery.start()
            stack.callback(delivery.stop)
        self._check_disk()
        stack.callback(self._stop_sources)
        for source in (*self._pollers, *self._recorders):
            source.start()

    def _check_models(self) -> None:
        """A watch that could find nothing must not look like a quiet night."""
        for topic in self._case.refresh().scorings:
            if (detector := models.detector_of(self._case, topic)) is None:
                raise AffrayError(
                    f"The case's model for {topic} is not on this computer. "
                    "Open the case, and choose Scan again."
                )
            if trouble := Scorer.of(detector, networks=self.plan.networks).trouble:
                self._notes.append(f"There is no second opinion. {trouble}")

    def _stop_sources(self) -> None:
        for poller in self._pollers:
            poller.stopping.set()
        for recorder in self._recorders:
            recorder.stopping.set()
        deadline = time.monotonic() + STALL_SECONDS + 1
        with suppress(AffrayError, OSError):  # the next start takes in whatever is left
            for recorder in self._recorders:
                recorder.join(max(deadline - time.monotonic(), 0))
                recorder.take_in()
            self._case.log("watch stopped")

    def _tick(self) -> None:
        for recorder in self._recorders:
            recorder.take_in()
        for poller in self._pollers:
            while not poller.settled.empty():
                self._review.take_in(poller.settled.get())
        board = self._review.refresh()
        self.has_footage = bool(board.sources)
        busy = self._busy(board)
        self._alerting.check(board, board.sources.keys() - busy)
        self._check_sources()
        self._check_backlog(board, busy)
        if self._tidying.due:
            with self._tidying.running():
                self._tidy(busy)
        self._review.unload(busy | unchecked(self._case.records))

    def _busy(self, board: Board) -> set[str]:
        """The recordings whose scans have not ended."""
        done = {key for key, it in board.sources.items() if it.finished or it.lost}
        failed = {key for key, it in board.sources.items() if it.recording.failure}
        return (board.sources.keys() - done - failed) | self._scanning.under_way

    def _tidy(self, busy: Set[str]) -> None:
        if not busy:
            check_cameras(self._review)
        if self.plan.keep_hours or self.plan.keep_gigabytes:
            self._retention.enforce(time.time())
        self._check_disk()

    def _check_sources(self) -> None:
        for name, trouble in self._source_troubles():
            message = trouble and f"Footage is not being taken in. {trouble}"
            self._alerting.set_trouble("offline", name, message, "Footage is arriving again.")

    def _source_troubles(self) -> list[tuple[str, str]]:
        states = [(it.camera_name, it.trouble) for it in self._recorders]
        states += [(it.folder.name or it.folder.anchor, it.trouble) for it in self._pollers]
        # Two folders may have one name. Trouble in either counts.
        known = sorted((name, trouble) for name, trouble in states if trouble is not None)
        return list(dict(known).items())

    def _check_disk(self) -> None:
        if not self._recorders:
            return
        free = min(map(cameras.free_bytes, [self.plan.recordings_folder, self.plan.case]))
        self._disk_full = free < cameras.RESERVE * (2 if self._disk_full else 1)
        for recorder in self._recorders:
            recorder.paused = self._disk_full
        self._alerting.set_trouble("disk_full", "", self._disk_trouble, "Recording has resumed.")

    @property
    def _disk_trouble(self) -> str:
        return "The disk is almost full, so recording has stopped." * self._disk_full

    def _check_backlog(self, board: Board, busy: Set[str]) -> None:
        now = time.monotonic()
        since = self._waiting_since = {key: self._waiting_since.get(key, now) for key in busy}
        troubles = [f"{name}: {trouble}" for name, trouble in self._source_troubles() if trouble]
        troubles += [self._disk_trouble, *(it.trouble for it in self._deliveries), *self._notes]
        longest = now - min(since.values(), default=now)
        self.status = WatchStatus(len(busy), longest, tuple(filter(None, troubles)))
        live = [
            key for key in busy if key in board.sources and board.sources[key].recording.captured
        ]
        late = any(now - since[key] > BEHIND for key in live)
        if late or not live:
            trouble = "Scanning has fallen behind. The newest footage goes first." * late
            self._alerting.set_trouble("behind", "", trouble, "Scanning has caught up.")

    def _announce(self, alert: Alert) -> None:
        for delivery in self._deliveries:
            delivery.wake()
        self._tell(alert)

    def _report_end(self, error: Exception) -> None:
        """The case may be what has failed, so this alert is sent without being stored."""
        why = str(error) if isinstance(error, AffrayError | OSError) else type(error).__name__
        alert = self._alerting.new("stopped", "", f"The watch has stopped. {why}")
        for delivery in self._deliveries:
            with suppress(AffrayError):
                delivery.outlet.send(as_document(alert, self.plan.case))
        self._tell(alert)


@contextmanager
def _only_watch(plan: WatchPlan) -> Iterator[None]:
    lock = FileLock(plan.case / LOCK)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise AffrayError(f"Another watch is running on {plan.case}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()
