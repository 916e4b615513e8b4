"""From a file's timestamps to times, and from times to the stretches that cannot be judged."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from affray.core.coverage import Cause, State, Stretch
from affray.core.span import Span, merge

PAUSE_SECONDS = 3.0  # no frame for this long...
PAUSE_INTERVALS = 8  # ...and for this many usual intervals: nothing was recorded
POOR_INTERVAL = 1 / 3.5
_POOR_SECONDS = 2.0
_LEAST_STEP = 0.002  # frames that share a timestamp are set this far apart
CROWDED = 1 / 65  # frames closer than this may have arrived together
REORDER_FRAMES = 16  # how far H.264 and H.265 can move a frame from its place


def unwrap(stamps: np.ndarray, period: float) -> np.ndarray:
    """Undo the wrapping of a counter. Unknown stamps (NaN) stay unknown."""
    known = np.isfinite(stamps)
    stamps = stamps.copy()
    stamps[known] = np.unwrap(stamps[known], period=period)
    return stamps


def showing_order(stamps: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Sort rows by their timestamps, but never across a point where those jump back.

    A frame can be shown before those decoded just ahead of it, but a keyframe cannot, and no frame
    can be shown before those decoded long ahead of it.
    """
    padded = np.pad(stamps, (2 * REORDER_FRAMES, 0), constant_values=stamps[0] - PAUSE_SECONDS)
    back = np.flatnonzero(np.diff(stamps, prepend=stamps[0]) < 0)
    long_ahead = sliding_window_view(padded, REORDER_FRAMES)[back].max(axis=1, initial=-np.inf)
    jumps: list[int] = []
    for row in back[stamps[back] < long_ahead]:
        if not jumps or row > jumps[-1] + 2 * REORDER_FRAMES:
            jumps.append(row)
    parts = np.zeros(len(stamps), int)
    parts[[*jumps, *back[keys[back]]]] = 1
    return np.lexsort((stamps, np.cumsum(parts)))


def to_times(stamps: np.ndarray, interval: float) -> np.ndarray:
    """Increasing times that start at zero, for timestamps in showing order.

    Unknown stamps are filled in, a single outlier is ignored, and a jump back counts as one
    interval.
    """
    steps = np.diff(filled(stamps, interval))
    back = np.flatnonzero(steps < -max(np.median(steps) if len(steps) else 0.0, _LEAST_STEP))
    steps[back] = usual_steps(steps, back).clip(_LEAST_STEP)
    floor = np.arange(len(stamps)) * _LEAST_STEP
    times = np.concatenate([[0.0], np.cumsum(steps)])
    return (np.maximum.accumulate(times - floor) + floor).round(6)


def at_rate(times: np.ndarray, rate: float) -> np.ndarray:
    """Evenly spaced times. A pause in recording keeps its length."""
    steps = np.diff(times)
    even = np.full(len(steps), 1 / rate)
    paused = pauses(steps)
    even[paused] = steps[paused]
    return np.concatenate([[0.0], np.cumsum(even)]).round(6)


def usual_steps(steps: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The median of the steps around each of some places."""
    if not len(at):
        return np.empty(0)
    return np.median(sliding_window_view(np.pad(steps, 5, mode="reflect"), 11)[at], axis=1)


def pauses(steps: np.ndarray) -> np.ndarray:
    """The frames after which nothing was recorded for a while."""
    long = np.flatnonzero(steps > PAUSE_SECONDS)
    return long[steps[long] > PAUSE_INTERVALS * usual_steps(steps, long)]


def sparse_stretches(times: np.ndarray, end: float) -> list[Stretch]:
    """The stretches with no frames, or with too few a second to analyse."""
    edges = np.append(times, end)
    steps = np.diff(edges)
    paused = pauses(steps)
    steps[paused] = usual_steps(steps, paused)
    stretches = [
        Stretch(round(float(edges[at] + steps[at]), 6), float(edges[at + 1]), State.NOT_RECORDED)
        for at in paused
    ]
    slow = merge((Span(*edges[run].tolist()) for run in runs(steps > POOR_INTERVAL)), gap=0.15)
    return stretches + [Stretch(*span, State.TOO_POOR, Cause.FEW_FRAMES) for span in slow]


def is_brief_slowdown(gap: Stretch, end: float) -> bool:
    """Whether a stretch of low frame rate is short enough to ignore."""
    return gap.state is State.TOO_POOR and gap.span.length < min(_POOR_SECONDS, end)


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and stop of each run of true values, (n, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def without_spikes(stamps: np.ndarray) -> np.ndarray:
    """Set to NaN any stamp that is far from both its neighbours, when those are close together."""
    known = np.flatnonzero(np.isfinite(stamps))
    steps = np.diff(stamps[known])
    there, back = steps[:-1], steps[1:]
    wild = (np.abs(there) > PAUSE_SECONDS) & (there * back < 0) & (np.abs(there + back) <= 1)
    stamps = stamps.copy()
    stamps[known[1:-1][wild]] = np.nan
    return stamps


def filled(stamps: np.ndarray, interval: float) -> np.ndarray:
    """Spread unknown stamps evenly between known ones, but not across a pause or a jump.

    A single outlier counts as unknown.
    """
    stamps = without_spikes(stamps)
    known = np.flatnonzero(np.isfinite(stamps))
    if len(known) == len(stamps):
        return stamps
    usual = (
        float(np.median(np.diff(stamps[known]) / np.diff(known))) if len(known) > 1 else interval
    )
    # Where frames share a packet, FFmpeg can give its stamp to the frame next to the right one.
    lead = np.diff(stamps[known]) - usual * np.diff(known)
    misplaced = (np.abs(lead[:-1]) > 0.9 * usual) & (np.abs(lead[:-1] + lead[1:]) < 0.1 * usual)
    known = np.delete(known, np.flatnonzero(misplaced) + 1)
    paces = np.diff(stamps[known]) / np.diff(known)
    paces = np.append(np.where((paces > 0) & (paces < 1.5 * usual), paces, usual), usual)
    numbers = np.arange(len(stamps))
    anchors = (np.searchsorted(known, numbers, side="right") - 1).clip(0)
    return stamps[known[anchors]] + (numbers - known[anchors]) * paces[anchors]
