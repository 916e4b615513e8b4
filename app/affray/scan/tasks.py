"""The work that runs in a worker, here or on another machine.

OpenCV and Numba take most of a second to load, so only a worker loads them, and only at need.
"""

from pathlib import Path

from affray.core.coverage import State, Stretch
from affray.core.files import sha256
from affray.core.progress import Progress
from affray.core.samples import Samples
from affray.core.span import Span, merge
from affray.detect.violence.extractor import Extractor
from affray.footage import diagnosis
from affray.footage.index import Index, Overrides, read_index
from affray.footage.reader import Reader
from affray.scan.chunks import Chunk
from affray.scan.events import Analysis


def keep_to_one_core() -> None:
    """There is a worker for each core already, and one thread gives the same sums everywhere."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


def hash_file(_: Extractor, progress: Progress, path: Path) -> str:
    if path.is_fifo() or path.is_char_device():  # it would never end
        raise diagnosis.empty(path)
    try:
        return sha256(path, progress)
    except OSError as error:
        raise diagnosis.unreachable(path, error) from error


def index_file(_: Extractor, progress: Progress, path: Path, overrides: Overrides) -> Index:
    return read_index(path, overrides, progress)


def analyse(
    extractor: Extractor, progress: Progress, index: Index, chunk: Chunk, thorough: bool
) -> Analysis:
    from affray.detect.violence.describe import observe, samples_of
    from affray.scan.idle import find_idle

    def pulse(time: float) -> None:
        progress((time - chunk.span.start) / chunk.span.length, f"Scanning {index.path.name}")

    windows, idle = chunk.windows, chunk.windows[:0]
    samples: list[Samples] = []
    choppy: list[Span] = []
    with Reader(index, pulse) as reader:
        if not thorough and len(windows):
            still = find_idle(reader, windows)
            windows, idle = windows[~still], windows[still]
        for window, look in observe(reader, windows):
            samples.append(samples_of(window, look, extractor))
            choppy += [Span(*window.tolist())] if look.choppy else []
    found = {
        State.ANALYSED: [Span(*window) for window in windows.tolist()],
        State.IDLE: [Span(*window) for window in idle.tolist()],
        State.TOO_POOR: chunk.scraps + choppy,
        State.UNREADABLE: reader.damage,
    }
    coverage = [Stretch(*span, state) for state, spans in found.items() for span in merge(spans)]
    return Analysis(Samples.join(samples), coverage)
