"""Damage that shows without decoding: holes in the stream, and the frames lost in them."""

import numpy as np

from affray.footage import timing
from affray.footage.demuxer import Demuxer
from affray.footage.table import Table

NEAR = 4  # frames


def before_holes(demuxer: Demuxer, table: Table, times: np.ndarray) -> np.ndarray:
    """The rows after which packets were lost, as opposed to never recorded.

    The timestamps skip in both cases. Only a loss also leaves bytes that belong to no packet, or a
    damaged packet that is not followed by a keyframe.
    """
    rows = table.rows
    if demuxer.kind == "mov" or len(times) < 2:  # its table lists every packet, lost or not
        return np.empty(0, int)
    missing = _frames_missing_near(rows["number"], times)
    # Where two good transport streams were joined, the corrupt flag can come one packet early.
    key_follows = np.roll(rows["key"], -1) | (np.roll(rows["key"], -2) & (demuxer.kind == "mpegts"))
    torn = np.flatnonzero(rows["doubtful"] & (missing > 0) & ~key_follows)
    return np.union1d(torn, _before_stray_bytes(table, missing))


def _frames_missing_near(numbers: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each row, the number of frames missing within `NEAR` rows of it.

    Reordering can put a skip in time a few rows from the loss that caused it.
    """
    steps = np.diff(times)
    skips = np.flatnonzero(steps > 1.5 * np.median(steps))
    missing = np.zeros(len(times))
    missing[skips] = (steps[skips] / timing.usual_steps(steps, skips) - 1).round().clip(0)
    by_row = np.where(numbers >= 0, missing[numbers], 0)
    return np.convolve(by_row, np.ones(2 * NEAR + 1))[NEAR:-NEAR]


def _before_stray_bytes(table: Table, missing: np.ndarray) -> np.ndarray:
    """The rows that are followed by enough unexplained bytes to have held the missing frames."""
    positions, sizes = table.rows["position"], table.rows["size"].astype(np.int64)
    placed = np.flatnonzero(positions >= 0)
    carried = np.cumsum(sizes + table.others) - sizes
    wrapping = sizes[placed[:-1]] // 8
    stray = np.diff(positions[placed] - carried[placed]) - wrapping
    lost = np.maximum.reduceat(missing, placed)[:-1]
    ordinary = np.percentile(stray[lost == 0], 99) if (lost == 0).any() else np.inf
    least = 2 * max(ordinary, 256) + lost * np.percentile(sizes, 10) / 2
    return placed[:-1][(lost > 0) & (stray > least)]


def frames_lost_within(table: Table) -> np.ndarray:
    """For a bare stream, how many frames were lost inside each broken packet.

    The stream does not record that, so it is estimated from the packet's size. If keyframes come at
    a regular interval, the estimate is rounded to keep that interval.
    """
    rows = table.rows
    lost = np.zeros(len(rows), int)
    if table.broken.all():
        return lost
    lost[table.broken] = rows["size"][table.broken] / rows["size"][~table.broken].mean()
    keys = np.flatnonzero(rows["key"])
    lengths = np.diff(keys)
    damaged = np.add.reduceat(table.broken, keys)[:-1] > 0
    intervals = np.unique(lengths[1:][~damaged[1:]])
    for key in np.flatnonzero(damaged) if len(intervals) == 1 else []:
        group = slice(keys[key], keys[key + 1])
        whole = round((lengths[key] + lost[group].sum()) / intervals[0]) * intervals[0]
        lost[group] = 0
        lost[keys[key] + table.broken[group].argmax()] = max(whole - lengths[key], 0)
    return lost
