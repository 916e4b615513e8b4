"""What the tests of scanning share."""

import numpy as np

from affray.scan import tasks
from affray.scan.pool import attempt
from affray.workflows.batch import scan_files


class InlinePool:
    """Runs tasks in this process, one at each wait, and keeps a list of them."""

    def __init__(self):
        self.waiting, self.ran = [], []
        tasks.keep_to_one_core()

    free = property(lambda self: 1 - len(self.waiting))
    shares = property(lambda self: {})

    def share(self, shared):
        self.shared = shared

    def submit(self, task):
        self.waiting.append(task)

    def wait(self, timeout):
        waiting, self.waiting = self.waiting, []
        self.ran += [task.function.__name__ for task in waiting]
        return [attempt(task, self.shared, lambda *_: None) for task in waiting]

    def close(self):
        pass


def scan(*paths, pool=None, **options):
    return scan_files(paths, pool=pool or InlinePool(), **options).recordings


def assert_same(one, other):
    assert len(one.curves["violence"]) > 0
    assert (one.problem, one.coverage) == (other.problem, other.coverage)
    for name in ("spans", "boxes", "values"):
        assert np.array_equal(
            getattr(one.curves["violence"], name), getattr(other.curves["violence"], name)
        )
