import multiprocessing
from contextlib import closing

from affray.scan.pool import Done, LocalPool, Task
from tests.scan import faults


def run(pool, function, *arguments):
    pool.submit(Task("ticket", function, arguments))
    while not (done := pool.wait(0.05)):
        assert pool.free == 0
    return done[0]


def test_a_worker_that_fails_costs_only_its_task():
    before = set(multiprocessing.active_children())
    with closing(LocalPool(1)) as pool:
        pool.share("shared")
        assert run(pool, faults.crash).fault == "crashed"
        assert "KeyError" in run(pool, faults.slip).fault
        pool.patience = 0.2
        assert run(pool, faults.hang).fault == "stopped responding"
        pool.patience = 60
        assert run(pool, faults.echo, 7) == Done("ticket", ("shared", 7))
        pool.submit(Task("left running", faults.hang, ()))
    assert set(multiprocessing.active_children()) <= before
