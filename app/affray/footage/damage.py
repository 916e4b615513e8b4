"""Damage that shows without decoding: broken packets, lost bytes and a missing end."""

import numpy as np

from affray.footage import timing
from affray.footage.source import BARE, STREAMED, Source
from affray.footage.table import Table

_HX_INDEX_BYTES = 200_016  # the block that closes an HXVS or HXVT file


def spoiled_by(rows: np.ndarray, key_rows: np.ndarray, row: int, count: int) -> range:
    """The frames, of `count`, that are lost with a packet: all up to the next keyframe."""
    later = key_rows[np.searchsorted(key_rows, row, side="right") :]
    numbers = rows["number"][row : later[0] if len(later) else None]
    stop = max(int(rows["number"][later[0]]), 0) if len(later) else count
    return range(int(numbers[numbers >= 0].min(initial=stop)), stop)


def before_holes(source: Source, table: Table, times: np.ndarray) -> np.ndarray:
    """The rows after which packets were lost, as opposed to never recorded.

    Time skips in both cases. Only a loss leaves bytes that belong to no packet, or a packet that
    is torn just where the stream goes on without a keyframe.
    """
    rows = table.rows
    steps = np.diff(times)
    skips = np.flatnonzero(steps > 1.5 * np.median(steps)) if len(steps) else np.empty(0, int)
    usual = timing.usual_steps(steps, skips)
    missing = np.zeros(len(times))
    missing[skips] = (steps[skips] / usual - 1).round().clip(0)
    # Reordering can put a skip in time a few rows away from the loss that caused it.
    missing = np.convolve(np.where(rows["number"] >= 0, missing[rows["number"]], 0), np.ones(9))
    missing = missing[4:-4]
    torn = rows["doubtful"] & (missing > 0)
    torn[:-1] &= ~rows["key"][1:] & ~(np.roll(rows["key"], -2)[:-1] & (source.kind == "mpegts"))

    placed = np.flatnonzero(rows["position"] >= 0)
    if source.kind == "mov" or len(placed) < 2:  # its table lists every packet, lost or not
        return np.empty(0, int)
    carried = np.cumsum(rows["size"], dtype=np.int64) - rows["size"] + np.cumsum(table.others)
    stray = np.diff(rows["position"][placed] - carried[placed].astype(np.int64))
    stray = stray - rows["size"][placed[:-1]] // 8  # what wrapping a packet can take
    lost = np.maximum.reduceat(missing, placed)[:-1]
    ordinary = np.percentile(stray[lost == 0], 99) if (lost == 0).any() else np.inf
    least = 2 * max(ordinary, 256) + lost * np.percentile(rows["size"], 10) / 2
    return np.union1d(np.flatnonzero(torn), placed[:-1][(lost > 0) & (stray > least)])


def missing_end(source: Source, table: Table, length: float) -> float:
    """The seconds that are missing after the last frame, of a file `length` seconds long.

    Where the file does not say how long it was, but ends in bytes that cannot be read, this is a
    nominal second.
    """
    video = source.video
    if source.kind in BARE:
        return 0.0
    if source.kind in STREAMED:
        unread = table.unread
        if source.kind == "hxvs" and source.ends_with(b"HXFI", _HX_INDEX_BYTES):
            unread -= _HX_INDEX_BYTES
        return float(unread > 8192 + 2 * table.rows["size"].sum() / length)
    if source.kind == "mov":
        if len(video.index_entries) <= len(table.rows):
            return 0.0
        return max(float((video.duration or 0) * (video.time_base or 0)) - length, 0.001)
    if source.kind == "avi":
        short = float(video.frames * (video.time_base or 0)) - length
    else:
        short = (source.container.duration or 0) / 1e6 - max(table.end, length)
    return short if short > 1 else 0.0
