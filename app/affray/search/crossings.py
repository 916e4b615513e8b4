"""Where paths cross a line. Arrays in, arrays out; places are shares of the picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from affray.core.geometry import Point
from affray.detect.traces.stored import Paths

CLEARANCE = 0.25  # of its own width or height, by which a thing must be clear of the line
LONGEST_GAP = 1.5  # seconds between two chunks' or files' parts of one path
LEAST_OVERLAP = 0.2


class Crossings(NamedTuple):
    """In order of time."""

    times: np.ndarray  # (n,)
    spans: np.ndarray  # (n, 2): from clear on one side to clear on the other
    boxes: np.ndarray  # (n, 4): as it is on the line
    forward: np.ndarray  # (n,) bool: left to right, if the line runs from top to bottom


def crossings(chunks: Sequence[Paths], start: Point, end: Point) -> Crossings:
    """A thing crosses with its feet, which are the middle of its box's lower edge."""
    numbers, times, boxes = _joined(chunks)
    along = np.subtract(end, start).astype(np.float32)
    normal = np.array([along[1], -along[0]])
    left, top, right, bottom = boxes.T
    beyond = ((left + right) / 2 - start[0]) * normal[0] + (bottom - start[1]) * normal[1]
    clearance = CLEARANCE * (
        (right - left) * abs(normal[0]) + 0.5 * (bottom - top) * abs(normal[1])
    )
    clear = np.flatnonzero(np.abs(beyond) > clearance)
    sides, owners = beyond[clear] > 0, numbers[clear]
    flips = np.flatnonzero((sides[1:] != sides[:-1]) & (owners[1:] == owners[:-1]))
    before, after = clear[flips], clear[flips + 1]
    # One who lingers on the line is taken to cross it on leaving.
    steps = np.flatnonzero((beyond[1:] > 0) != (beyond[:-1] > 0))
    step = steps[np.searchsorted(steps, after) - 1]
    share = beyond[step] / (beyond[step] - beyond[step + 1])
    when = times[step] + share * (times[step + 1] - times[step])
    where = boxes[step] + share[:, None] * (boxes[step + 1] - boxes[step])
    kept = np.flatnonzero(_meets_segment(where, start, along))
    kept = kept[np.argsort(when[kept], kind="stable")]
    spans = np.column_stack([times[before], times[after]])
    return Crossings(when[kept], spans[kept], where[kept], sides[flips + 1][kept])


def _meets_segment(boxes: np.ndarray, start: Point, along: np.ndarray) -> np.ndarray:
    """An upright line is often drawn at the height of the body, short of the feet."""
    x, waist, feet = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2, boxes[:, 3]
    upright = abs(along[1]) > 2 * abs(along[0])
    reach = [
        ((x - start[0]) * along[0] + (y - start[1]) * along[1]) / (along @ along)
        for y in (waist if upright else feet, feet.clip(max=1.0))
    ]
    return (np.max(reach, axis=0) >= 0) & (np.min(reach, axis=0) <= 1)


def _joined(chunks: Sequence[Paths]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All points by path and time. A path that runs on into the next chunk is one path."""
    chunks = [it for it in chunks if len(it.times)]
    if not chunks:
        return np.zeros(0, int), np.zeros(0), np.zeros((0, 4), np.float32)
    offsets = np.cumsum([0, *(int(it.numbers[-1]) + 1 for it in chunks)])
    numbers = np.concatenate([it.numbers + at for it, at in zip(chunks, offsets, strict=False)])
    times = np.concatenate([it.times for it in chunks])
    boxes = np.concatenate([it.boxes for it in chunks], dtype=np.float32)
    firsts = np.searchsorted(numbers, np.arange(offsets[-1] + 1))
    heads, tails = firsts[:-1].copy(), firsts[1:] - 1
    names = np.arange(offsets[-1])
    for earlier, later in _continuations(offsets, heads, tails, times, boxes):
        names[later] = names[earlier]
        while heads[later] < tails[later] and times[heads[later]] <= times[tails[earlier]]:
            heads[later] += 1
    order = np.argsort(names, kind="stable")
    lengths = (tails + 1 - heads)[order]
    rows = np.repeat(heads[order] - (lengths.cumsum() - lengths), lengths) + np.arange(
        lengths.sum()
    )
    return np.repeat(names[order], lengths), times[rows], boxes.take(rows, axis=0)


def _continuations(
    offsets: np.ndarray, heads: np.ndarray, tails: np.ndarray, times: np.ndarray, boxes: np.ndarray
) -> list[tuple[int, int]]:
    """Pairs of a path and the one in the next chunk that starts where it ends, in order."""
    chunk = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    opens = np.minimum.reduceat(times[heads], offsets[:-1])
    ending = np.flatnonzero(times[tails] > np.append(opens[1:], np.inf)[chunk] - LONGEST_GAP)
    starting = np.flatnonzero(times[heads] < opens[chunk] + LONGEST_GAP)
    first, stop = (np.searchsorted(chunk[starting], chunk[ending] + it) for it in (1, 2))
    counts = stop - first
    earlier = np.repeat(ending, counts)
    later = starting[
        np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    ]
    tail, head = tails[earlier], heads[later]
    back = np.maximum(tail - 2, heads[earlier])
    ahead = (times[head] - times[tail]) / np.maximum(times[tail] - times[back], 1e-3)
    expected = boxes[tail] + ahead[:, None] * (boxes[tail] - boxes[back])
    overlap = _overlap(expected, boxes[head])
    pairs, ended, started = [], set(), set()
    likely = np.flatnonzero(overlap > LEAST_OVERLAP)
    likely = likely[np.argsort(-overlap[likely], kind="stable")]
    for one, other in zip(earlier[likely].tolist(), later[likely].tolist(), strict=True):
        if one not in ended and other not in started:
            pairs.append((one, other))
            ended.add(one)
            started.add(other)
    return sorted(pairs)


def _overlap(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    sides = np.minimum(ones[:, 2:], others[:, 2:]) - np.maximum(ones[:, :2], others[:, :2])
    shared = sides.clip(0).prod(axis=1)
    areas = sum(np.abs(it[:, 2:] - it[:, :2]).prod(axis=1) for it in (ones, others))
    return shared / (areas - shared)
