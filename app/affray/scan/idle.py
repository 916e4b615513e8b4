"""Finding still stretches without decoding them. When in doubt, a stretch is not still."""

from functools import cache

import cv2
import numpy as np

from affray.core.span import Span
from affray.footage.index import Index
from affray.footage.reader import Reader

LONGEST_INTERVAL = 5.0  # seconds between keyframes: in more, someone could come and go unseen
SKETCH_PIXELS = 480 * 270
LEAST_CHANGE = 6  # grey levels in a sketch
BURST = 1.5  # times the usual size of a packet


def find_idle(reader: Reader, windows: np.ndarray) -> np.ndarray:
    """Which windows lie wholly between keyframes with nothing going on in between."""
    index = reader.index

    @cache
    def sketch(key: int) -> np.ndarray | None:
        picture = reader.keyframe(key)
        return picture and _sketch(picture.luma())

    @cache
    def still(key: int) -> bool:
        if not _could_be_still(index, key):
            return False
        before, after = sketch(key), sketch(key + 1)
        if before is None or after is None or before.shape != after.shape:
            return False
        return bool(cv2.absdiff(before, after).max() <= LEAST_CHANGE)

    def idle(window: Span) -> bool:
        frames = index.frames_in(window)
        return all(map(still, range(index.key_before(frames[0]), index.key_before(frames[-1]) + 1)))

    return np.array([idle(Span(*window)) for window in windows.tolist()])


def _could_be_still(index: Index, key: int) -> bool:
    if key + 1 >= len(index.keyframes) or index.keyframes[key] < 0:
        return False
    start, end = index.times[index.keyframes[key : key + 2]]
    rows = index.rows[index.key_rows[key] + 1 : index.key_rows[key + 1]]
    if end - start > LONGEST_INTERVAL or rows["doubtful"].any():
        return False
    return not len(rows) or rows["size"].max() <= BURST * np.median(rows["size"]) + 16


def _sketch(luma: np.ndarray) -> np.ndarray:
    while luma.size > 2 * SKETCH_PIXELS:
        luma = cv2.resize(luma, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.blur(luma, (3, 3))
