"""Array work on threads, with results that do not depend on how many there are."""

from collections.abc import Iterable, Iterator
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from affray.core.progress import Progress

MOST_THREADS = 2  # each may hold a kernel matrix of over a gigabyte


def on_threads(jobs: Iterable[Any], count: int, progress: Progress, step: str) -> Iterator[Any]:
    """The results of `count` jobs made with `joblib.delayed`, in order."""
    threads = min(joblib.cpu_count(), MOST_THREADS)
    progress(0.0, step)
    with threadpool_limits(1):
        results = joblib.Parallel(threads, prefer="threads", return_as="generator")(jobs)
        for done, result in enumerate(results, 1):
            progress(done / count, step)
            yield result
