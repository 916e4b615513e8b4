"""The work that runs in a worker, here or on another machine.

OpenCV and Numba take most of a second to load, so only a worker loads them, and only at need.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from affray.core.documents import pack
from affray.core.files import sha256
from affray.core.flags import Scores
from affray.core.progress import Progress
from affray.core.span import Span
from affray.detect.protocols import Stage
from affray.footage import diagnosis
from affray.footage.index import Index, Overrides, read_index
from affray.footage.reader import Reader
from affray.footage.track import Track
from affray.scan.chunks import Chunk
from affray.scan.events import Analyses, Analysis

Stages = Mapping[str, Stage]  # by key


def keep_to_one_core() -> None:
    """Each core has its own worker, and a single thread rounds the same way on every machine."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


def hash_file(_: Stages, progress: Progress, path: Path) -> str:
    if path.is_fifo() or path.is_char_device():  # it would never end
        raise diagnosis.empty(path)
    try:
        return sha256(path, progress)
    except OSError as error:
        raise diagnosis.unreachable(path, error) from error


def index_file(
    _: Stages, progress: Progress, path: Path, overrides: Overrides, track: Track
) -> Index:
    return read_index(path, overrides, progress, track)


def analyse(
    stages: Stages,
    progress: Progress,
    index: Index,
    chunk: Chunk,
    keys: Sequence[str],
    thorough: bool,
    may_wait: bool = False,
) -> Analyses | None:
    """Decode a chunk once, and show each window to the stages with these keys.

    A chunk that `may_wait` gives None if it seems quiet, so that likelier ones can go first.
    """
    from affray.scan.idle import Skipper
    from affray.scan.quiet import seems_quiet
    from affray.scan.tally import Tally

    def pulse(time: float) -> None:
        progress((time - chunk.span.start) / chunk.span.length, f"Scanning {index.path.name}")

    outputs: dict[Span, dict[str, object]] = {}
    tally = Tally(chunk)
    with Reader(index, pulse) as reader:
        if may_wait and len(chunk.windows) and seems_quiet(reader, chunk.span):
            return None
        skipper = Skipper(reader, chunk.windows, thorough)
        for window in skipper.observe():
            outputs[window.span] = {key: stages[key].run(window) for key in keys}
            tally.add(window)
    tally.add_idle(chunk.windows[skipper.idle])
    coverage, in_order = tally.coverage(reader.damage), [outputs[it] for it in sorted(outputs)]
    sight = tally.sight()
    return {
        key: Analysis(
            chunk.reach, coverage, pack(stages[key].join([it[key] for it in in_order])), sight
        )
        for key in keys
    }


def ask_network(
    _: Stages,
    progress: Progress,
    run: Callable[[Reader, Scores], object],
    index: Index,
    moments: Scores,
) -> object:
    with Reader(index, lambda time: progress(0.0, "Asking the network")) as reader:
        return run(reader, moments)
