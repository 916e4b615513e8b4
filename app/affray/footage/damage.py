"""Damage that shows without decoding: holes in the stream, and what they swallowed."""

import numpy as np

from affray.footage import timing
from affray.footage.source import Source
from affray.footage.table import Table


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


def frames_lost_within(table: Table) -> np.ndarray:
    """For a bare stream, how many frames each packet's damage has swallowed.

    Nothing records that. It is estimated from their bytes, and rounded so as to keep the rhythm of
    the keyframes if they have one.
    """
    rows = table.rows
    lost = np.zeros(len(rows), int)
    if table.broken.all():
        return lost
    lost[table.broken] = rows["size"][table.broken] / rows["size"][~table.broken].mean()
    keys = np.flatnonzero(rows["key"])
    lengths = np.diff(keys)
    hurt = np.add.reduceat(table.broken, keys)[:-1] > 0
    rhythms = np.unique(lengths[1:][~hurt[1:]])
    for key in np.flatnonzero(hurt) if len(rhythms) == 1 else []:
        group = slice(keys[key], keys[key + 1])
        whole = round((lengths[key] + lost[group].sum()) / rhythms[0]) * rhythms[0]
        lost[group] = 0
        lost[keys[key] + table.broken[group].argmax()] = max(whole - lengths[key], 0)
    return lost
