"""Running a watch in a thread, on a case that looks for the toy detector's flashes alone."""

import threading
import time
from contextlib import contextmanager, suppress

import av

from affray.case import models
from affray.core.errors import Cancelled
from affray.footage.live import StreamPacket
from affray.review.session import Review
from affray.workflows.watch import folders, monitor
from affray.workflows.watch.plan import WatchPlan
from tests.scan.cameras import camera, view
from tests.scan.scenes import InlinePool
from tests.toy import flash
from tests.watch.servers import until

NOON = 1_773_489_600.0  # 14 March 2026


class RestingPool(InlinePool):
    held = False  # then it takes no work
    free = property(lambda self: 0 if self.held else 1 - len(self.waiting))

    def wait(self, timeout):
        time.sleep(0 if self.waiting else 0.03)
        return super().wait(timeout)


def flash_case(folder, monkeypatch):
    flash.register(monkeypatch)
    monkeypatch.setattr(folders, "_LOOK_EVERY", 0.1)
    monkeypatch.setattr(monitor, "TIDY_EVERY", 0.1)
    with Review(folder) as review:
        models.choose(review.case, "flash")
        with review.case.change() as change:
            change.delete(change.before.scorings["violence"])
    return folder


def yard(path, seconds, bright=(0, 0), start=0):
    """A keyframe every two seconds. It is `bright` between two times, counted from `-start`."""

    def draw(time):
        picture = view(start + time)
        return picture // 4 + 190 if bright[0] <= start + time < bright[1] else picture

    path.parent.mkdir(parents=True, exist_ok=True)
    return camera(path, seconds, draw, gop=10)


@contextmanager
def as_stream(path, start=NOON):
    """A file's packets as if they arrived from a camera, and its video stream."""
    with av.open(str(path)) as file:
        video = file.streams.video[0]
        timed = [(it, float(it.pts * it.time_base)) for it in file.demux(video) if it.size]
        yield [StreamPacket(bytes(it), at, it.is_keyframe, start + at) for it, at in timed], video


class RunningWatch:
    def __init__(self, case, *sources, **options):
        self.alerts, self.error, self._stopping = [], None, False
        self.pool = RestingPool()
        plan = WatchPlan(case, sources, **{"settle": 0.2, **options})
        self.monitor = monitor.Monitor(plan, self.alerts.append, self.pool)
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self._thread.join()
        if self.error:
            raise self.error

    @property
    def kinds(self):
        return [alert.kind for alert in self.alerts]

    def until(self, condition):
        until(lambda: self.error or condition())

    def _run(self):
        def progress(*_):
            if self._stopping:
                raise Cancelled

        try:
            with suppress(Cancelled):
                self.monitor.run(progress)
        except Exception as error:
            self.error = error
