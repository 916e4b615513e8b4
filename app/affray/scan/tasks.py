"""The work that runs in a worker, here or on another machine.

OpenCV and Numba take most of a second to load, so only a worker loads them, and only at need.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from affray.core.coverage import Cause, State, Stretch
from affray.core.documents import pack
from affray.core.files import sha256
from affray.core.progress import Progress
from affray.core.span import Span, merge
from affray.detect.protocols import Stage
from affray.footage import diagnosis
from affray.footage.index import Index, Overrides, read_index
from affray.footage.reader import Reader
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


def index_file(_: Stages, progress: Progress, path: Path, overrides: Overrides) -> Index:
    return read_index(path, overrides, progress)


def analyse(
    stages: Stages,
    progress: Progress,
    index: Index,
    chunk: Chunk,
    keys: Sequence[str],
    thorough: bool,
) -> Analyses:
    """Decode a chunk once, and show each window to the stages with these keys."""
    from affray.detect.observe import observe
    from affray.scan.idle import find_idle

    def pulse(time: float) -> None:
        progress((time - chunk.span.start) / chunk.span.length, f"Scanning {index.path.name}")

    windows, idle = chunk.windows, chunk.windows[:0]
    outputs: dict[str, list[object]] = {key: [] for key in keys}
    choppy: list[Span] = []
    with Reader(index, pulse) as reader:
        if not thorough and len(windows):
            still = find_idle(reader, windows)
            windows, idle = windows[~still], windows[still]
        for window in observe(reader, windows):
            for key in keys:
                outputs[key].append(stages[key].run(window))
            choppy += [window.span] if window.choppy else []
    found = {
        (State.ANALYSED, None): [Span(*window) for window in windows.tolist()],
        (State.IDLE, None): [Span(*window) for window in idle.tolist()],
        (State.TOO_POOR, Cause.TOO_BRIEF): chunk.scraps,
        (State.TOO_POOR, Cause.REPEATED_FRAMES): choppy,
        (State.UNREADABLE, None): reader.damage,
    }
    coverage = [Stretch(*span, *claim) for claim, spans in found.items() for span in merge(spans)]
    return {
        key: Analysis(chunk.reach, coverage, pack(stages[key].join(parts)))
        for key, parts in outputs.items()
    }
