"""Single frames: full-size PNG stills, and the smaller pictures of a report."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby, pairwise

import cv2
import numpy as np

from affray.core.progress import Progress
from affray.core.treatment import UNTOUCHED
from affray.export import gate
from affray.export.exhibit import Excerpt
from affray.export.gate import ClearedFrame

STILLS = 3  # for each incident or bookmark
REPORT_SIDE = 720  # pixels
PRINT_SIDE = 1400
_BATCH = 12


def png(frame: ClearedFrame, *, caption: bool = False) -> bytes:
    return _encode(".png", frame.still(caption=caption))


def jpeg(frame: ClearedFrame) -> bytes:
    if frame.treatment != UNTOUCHED:
        return print_jpeg(frame)
    width, height = frame.size
    scale = min(1.0, REPORT_SIDE / max(width, height))
    pixels = frame.rgb((round(width * scale), round(height * scale)))
    return _encode(".jpg", pixels, cv2.IMWRITE_JPEG_QUALITY, 85)


def print_jpeg(frame: ClearedFrame) -> bytes:
    """A still for a page. A small one has its pixels repeated, so that JPEG does not smear them."""
    pixels = frame.still()
    scale = PRINT_SIDE / max(pixels.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_NEAREST_EXACT
    scale = scale if scale < 1 else int(scale)
    width, height = (max(1, round(side * scale)) for side in pixels.shape[1::-1])
    pixels = cv2.resize(pixels, (width, height), interpolation=method)
    return _encode(".jpg", pixels, cv2.IMWRITE_JPEG_QUALITY, 92)


def render(
    shots: Sequence[Excerpt], encode: Callable[[ClearedFrame], bytes], progress: Progress
) -> Iterator[bytes]:
    """Encode shots of one frame each, in order.

    Batches run on threads, since one decoder cannot use several cores for single frames.
    """

    def render_batch(batch: list[Excerpt]) -> list[bytes]:
        return [encode(frame) for frame in gate.frames(batch)]

    gate.check(shots)
    runs = [list(run) for _, run in groupby(shots, lambda shot: shot.exhibit.recording)]
    batches = [run[start : start + _BATCH] for run in runs for start in range(0, len(run), _BATCH)]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        for done, files in enumerate(pool.map(render_batch, batches)):
            progress(done / len(batches), "Taking stills")
            yield from files
    finally:
        pool.shutdown(cancel_futures=True)


def telling_frames(excerpts: Sequence[Excerpt], *, from_first: bool = False) -> list[Excerpt]:
    """A frame from the beginning, the middle and the end; and at least one from each file.

    With `from_first` the first of them is the very first frame, which someone chose.
    """
    runs = [run for excerpt in excerpts for run in excerpt.readable()]
    shots: list[Excerpt] = []
    for place, run in enumerate(runs):
        count = len(range(place, max(STILLS, len(runs)), len(runs)))  # an even share of the stills
        ends = [len(run.frames) * step // count for step in range(count + 1)]
        for start, stop in pairwise(sorted(set(ends))):
            number = _best_frame(run.frames[start:stop], run.exhibit.index.keyframes)
            if from_first and not shots:
                number = run.frames.start
            shots.append(replace(run, frames=range(number, number + 1)))
    return shots


def _best_frame(frames: range, keyframes: np.ndarray) -> int:
    """A keyframe near the middle if there is one: it is the sharpest, and the quickest to reach."""
    middle = frames[len(frames) // 2]
    keys = keyframes[slice(*np.searchsorted(keyframes, [frames.start, frames.stop]))]
    return int(keys[np.abs(keys - middle).argmin()]) if len(keys) else middle


def _encode(suffix: str, pixels: np.ndarray, *settings: int) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), settings)[1].tobytes()
