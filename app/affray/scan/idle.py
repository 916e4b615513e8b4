"""Finding still stretches without decoding them. When in doubt, a stretch is not still.

A stretch between two keyframes is still if they are at most a few seconds apart, they look alike,
and the packets between them show no burst. Packet sizes can only ever count against a stretch: at
a constant bit rate they say nothing.
"""

from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from affray.core.span import Span, merge
from affray.footage.index import Index
from affray.footage.reader import Reader
from affray.motion.pyramid import halve

SHORTEST_INTERVAL = 1.4  # seconds; keyframes that are closer than this are passed over
LONGEST_INTERVAL = 5.0  # in more than this, someone could come and go unseen
SKETCH_PIXELS = 400 * 225
LEAST_CHANGE = 6  # grey levels in a sketch; coding alone makes keyframes differ by less
MOST_CHANGE = 12  # this much counts however noisy the picture is
NOISE_MARGIN = 6.0
BURST = 1.4  # times the bytes of the fullest moment in a quiet interval
BURST_SECONDS = 0.5
MOST_UNCHECKED = 3  # intervals taken as busy on trust, after several that were
CLOCK_HEIGHT = 0.08  # of the picture, at most
CLOCK_MARGIN = 0.2  # a burnt-in clock lies this near the top or the bottom
CLOCK_TRIES = 3


def find_idle(reader: Reader, windows: np.ndarray) -> np.ndarray:
    """For each of some rising windows, whether all of it is still."""
    index = reader.index
    keys = _keys_around(index, Span(windows[0, 0], windows[-1, 1]))
    comparer = _KeyframeComparer(reader)
    still: list[Span] = []
    busy = unchecked = 0
    for before, after in _calm_intervals(index, keys):
        if unchecked:  # in a busy scene, looking would only decode each keyframe twice
            unchecked -= 1
        elif comparer.alike(before, after):
            still.append(Span(*index.times[index.keyframes[[before, after]]]))
            busy = 0
        else:
            busy += 1
            unchecked = min(max(busy - 2, 0), MOST_UNCHECKED)
    idle = np.zeros(len(windows), bool)
    for start, end in merge(still):
        idle |= (windows[:, 0] >= start) & (windows[:, 1] <= end)
    return idle


def _keys_around(index: Index, span: Span) -> list[int]:
    first, last = (index.key_before(index.frame_at(time)) for time in span)
    keys: list[int] = []
    due = 0.0
    for key in range(first, min(last + 2, len(index.keyframes))):
        number = index.keyframes[key]
        if number >= 0 and index.times[number] >= due:
            keys.append(key)
            due = index.times[number] + SHORTEST_INTERVAL
    return keys


def _calm_intervals(index: Index, keys: list[int]) -> list[tuple[int, int]]:
    """The pairs of keyframes between which the index itself shows nothing suspicious."""
    width = max(round(BURST_SECONDS * index.rate), 1)
    peaks = {}
    for before, after in pairwise(keys):
        start, end = index.times[index.keyframes[[before, after]]]
        rows = index.rows[index.key_rows[before] : index.key_rows[after]]
        if end - start <= LONGEST_INTERVAL and not rows["doubtful"].any():
            sizes = np.where(rows["key"], 0, rows["size"] - rows["filler"])
            peaks[before, after] = np.convolve(sizes, np.ones(width)).max() / width
    quiet = np.percentile(list(peaks.values()) or [0], 30, method="lower")
    return [pair for pair, peak in peaks.items() if peak <= BURST * quiet + 8]


class _KeyframeComparer:
    """Compares keyframes, and learns to overlook a clock that is burnt into them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._sketch = lru_cache(2)(self._sketch_of)
        self._digits = np.empty((0, 2), np.int32)  # the points at which the clock has changed
        self._clock = slice(0), slice(0)
        self._tries = CLOCK_TRIES

    def alike(self, before: int, after: int) -> bool:
        first, second = self._sketch(before), self._sketch(after)
        if first is None or second is None or first.shape != second.shape:
            return False
        changed = changes(first, second)
        if self._beyond_clock(changed) and self._tries:
            self._look_for_clock(before, changed)
        return not self._beyond_clock(changed)

    def _beyond_clock(self, changed: np.ndarray) -> bool:
        return bool(changed.sum() > changed[self._clock].sum())

    def _look_for_clock(self, key: int, changed: np.ndarray) -> None:
        """Each new digit can show the clock to be a little larger than it seemed."""
        digits = np.vstack([self._digits, np.argwhere(changed)])
        if place := _line_of_text(digits, len(changed)):
            self._tries -= 1
            if self._ticks(key, place):
                self._digits, self._clock = digits, place

    def _sketch_of(self, key: int) -> np.ndarray | None:
        picture = self._reader.keyframe(key)
        return None if picture is None else sketch(picture.luma())

    def _ticks(self, key: int, place: tuple[slice, slice]) -> bool:
        """Whether a place changes twice in two seconds, one second apart, as no person does."""
        index = self._reader.index
        start = index.times[index.keyframes[key]]
        numbers = [index.frame_at(start + step / 5) for step in range(11)]
        sketches = [sketch(luma) for _, luma in self._reader.luma(numbers)]
        if len(sketches) < len(numbers) or len({each.shape for each in sketches}) > 1:
            return False
        steps = np.flatnonzero([changes(*pair)[place].any() for pair in pairwise(sketches)])
        return len(steps) == 2 and abs(steps[1] - steps[0] - 5) <= 1


def sketch(luma: np.ndarray) -> np.ndarray:
    """A small picture, in which noise has averaged out but a distant figure has not."""
    while luma.size > 2 * SKETCH_PIXELS:
        luma = halve(luma)
    return cv2.blur(luma, (3, 3))


def changes(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where two sketches differ by more than their noise, and a drift in brightness."""
    difference = after.astype(np.int16) - before
    sample = difference[::4, ::4]
    drift = np.clip(np.median(sample), -LEAST_CHANGE, LEAST_CHANGE)
    noise = 1.25 * np.abs(sample - drift).clip(max=LEAST_CHANGE).mean()
    return np.abs(difference - drift) > np.clip(NOISE_MARGIN * noise, LEAST_CHANGE, MOST_CHANGE)


def _line_of_text(points: np.ndarray, rows: int) -> tuple[slice, slice] | None:
    """If points (row, column) could all be in a clock's last digits, the place of its time."""
    (top, left), (bottom, right) = points.min(axis=0), points.max(axis=0) + 1
    height = bottom - top
    at_edge = bottom < CLOCK_MARGIN * rows or top > (1 - CLOCK_MARGIN) * rows
    if height > CLOCK_HEIGHT * rows or right - left > 6 * height or not at_edge:
        return None
    return slice(max(top - 2, 0), bottom + 2), slice(max(right - 6 * height, 0), right + 3)
