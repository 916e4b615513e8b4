"""Damage that shows without decoding: holes in the stream, and the frames lost in them."""

import numpy as np

from affray.footage import timing
from affray.footage.continuity import Break
from affray.footage.demuxer import Demuxer
from affray.footage.table import Table

NEAR = 4  # frames
_WRAPPING = 4096  # bytes of headers and notes between two packets, at most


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


def after_losses(table: Table, times: np.ndarray) -> np.ndarray:
    """The rows that are built on a picture which never arrived, and would decode to a smear."""
    rows, breaks = table.rows, table.breaks
    numbers, keys = rows["number"], rows["key"]
    lost = (breaks == Break.CERTAIN) | ((breaks == Break.BEFORE_INTRA) & ~keys)
    # A keyframe needs nothing, but the frames that follow it and are shown before it do.
    leads = (numbers[1:] < numbers[:-1]) & (numbers[1:] >= 0)
    lost[1:] |= (breaks == Break.BEFORE_INTRA)[:-1] & leads
    if table.period and len(times) > 1:
        lost |= (breaks == Break.POSSIBLE) & (_frames_missing_near(numbers, times) > 0)
        lost[_after_whole_periods(table, times)] = True
    return np.flatnonzero(lost)


def _after_whole_periods(table: Table, times: np.ndarray) -> list[int]:
    """The rows after a loss that took H.264's frame counter just once or more around.

    The camera may as well have paused, unless its regular keyframe interval lacks those frames.
    """
    numbers, keys = table.rows["number"], np.flatnonzero(table.rows["key"])
    lengths, skipped = np.diff(keys), _frames_skipped(times)
    if len(lengths) < 2:
        return []
    usual = (
        lengths.max() - np.bincount(lengths)[::-1].argmax()
    )  # the commonest, and of several the longest
    whole_periods = (skipped > 0) & (skipped % table.period == 0)
    rows = np.flatnonzero((numbers >= 0) & whole_periods[numbers] & ~table.rows["key"])
    groups = np.searchsorted(keys, rows) - 1
    return [
        row
        for row, group in zip(rows.tolist(), groups.tolist(), strict=True)
        if 0 <= group < len(lengths)
        and lengths[group] != usual
        and (lengths[group] + skipped[numbers[row]]) % usual == 0
    ]


def _frames_skipped(times: np.ndarray) -> np.ndarray:
    """For each frame, how many would have fitted in before it."""
    steps = np.diff(times)
    skips = np.flatnonzero(steps > 1.5 * np.median(steps))
    skipped = np.zeros(len(times))
    skipped[skips + 1] = (steps[skips] / timing.usual_steps(steps, skips) - 1).round().clip(0)
    return skipped


def _frames_missing_near(numbers: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each row, the number of frames missing within `NEAR` rows of it.

    Reordering can put a skip in time a few rows from the loss that caused it.
    """
    missing = np.roll(_frames_skipped(times), -1)  # after each frame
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


def frames_lost_after(table: Table, *, records: bool = False) -> np.ndarray:
    """For a stream with no timestamps, how many frames were lost in or after each packet.

    That is estimated from the size of a broken packet, or else from the next one's header. If
    keyframes come at a regular interval, the estimate is rounded to keep that interval.
    """
    rows = table.rows
    if table.broken.all():
        return np.zeros(len(rows), int)
    counted = np.isin(table.breaks, [Break.CERTAIN, Break.BEFORE_INTRA])
    lost = np.roll(np.where(counted, table.missing, 0), -1)
    # Between records, rubbish is part of no packet. Otherwise it is part of the one before it.
    room = np.diff(rows["position"], append=rows["position"][-1]) - np.roll(table.others, -1)
    room = np.maximum(room * records, rows["size"])
    ruined = table.broken | (room > rows["size"] + _WRAPPING)
    lost[ruined] = room[ruined] / rows["size"][~table.broken].mean()
    torn = ruined | (lost > 0)
    keys = np.flatnonzero(rows["key"])
    lengths = np.diff(keys)
    damaged = np.add.reduceat(torn, keys)[:-1] > 0
    intervals = np.unique(lengths[1:][~damaged[1:]])
    if not len(intervals):
        intervals = lengths[~damaged]
    for key in np.flatnonzero(damaged) if len(intervals) == 1 else []:
        group = slice(keys[key], keys[key + 1])
        whole = round((lengths[key] + lost[group].sum()) / intervals[0]) * intervals[0]
        if not ruined[group].any():  # frames are certainly missing, but the count may wrap
            whole = (lengths[key] // intervals[0] + 1) * intervals[0]
        lost[group] = 0
        lost[keys[key] + torn[group].argmax()] = max(whole - lengths[key], 0)
    return lost
