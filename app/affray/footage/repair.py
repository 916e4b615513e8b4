"""Timestamps that cannot be the moments at which the frames were taken."""

import numpy as np

from affray.footage import timing

_IMPOSSIBLE = 1 / 499  # seconds between frames
_BURST_SECONDS = 0.5  # at most, from the first frame of a burst to its last
_BURST_STEPS = 4  # at least, unless bursts are the rule
_WILD_SECONDS = 30.0
_WILD_FRAMES = 2


def without_wild_ends(stamps: np.ndarray) -> tuple[np.ndarray, bool]:
    """Move the first or last frame or two up to the rest, if their stamps are far from it.

    Also returns whether any was moved.
    """
    known = np.flatnonzero(np.isfinite(stamps))
    steps = np.diff(stamps[known])
    if len(steps) < 4 * _WILD_FRAMES:
        return stamps, False
    far = timing.pauses(steps)
    far = far[steps[far] >= _WILD_SECONDS]
    wild = far[(known[far] < _WILD_FRAMES) | (known[far + 1] >= len(stamps) - _WILD_FRAMES)]
    stamps = stamps.copy()
    for at, usual in zip(wild, timing.usual_steps(steps, wild), strict=True):
        stamps[known[at + 1] :] -= steps[at] - usual
    return stamps, len(wild) > 0


def spread(stamps: np.ndarray, interval: float) -> tuple[np.ndarray, str | None]:
    """Space out frames that were stamped as they arrived, or were merely numbered.

    `interval` is the time between frames where the stamps give no hint of it. Also returns what
    was done: `spread` over the time around them, `retimed` at that interval, or None.
    """
    steps = np.diff(stamps)
    crowded = (steps >= 0) & (steps < timing.CROWDED)
    if not crowded.any():
        return stamps, None
    first, stop = timing.runs(crowded).T
    counts, lengths = stop - first, stamps[stop] - stamps[first]
    paces = (lengths + np.append(steps, 0)[stop].clip(0)) / (counts + 1)
    roomy = (lengths < _BURST_SECONDS) & (paces > np.maximum(3 * lengths / counts, timing.CROWDED))
    regular = roomy.sum() >= 2 and counts[roomy].sum() >= len(steps) / 4
    preceded = np.append(0, steps)[first] > np.maximum(3 * lengths, counts * timing.CROWDED)
    bursts = (lengths < _BURST_SECONDS) & (roomy | preceded | regular)
    chosen = (bursts | (lengths / counts < _IMPOSSIBLE)) & (regular | (counts >= _BURST_STEPS))
    if not chosen.any():
        return stamps, None
    ordinary = steps[steps >= timing.CROWDED]
    hints = paces[roomy] if regular else ordinary if len(ordinary) >= 10 else []
    usual = float(np.median(hints)) if len(hints) else interval
    for run in zip(first[chosen].tolist(), stop[chosen].tolist(), strict=True):
        _spread_run(steps, *run, usual)
    return np.concatenate([[0.0], np.cumsum(steps)]), "spread" if len(hints) else "retimed"


def _spread_run(steps: np.ndarray, first: int, stop: int, usual: float) -> None:
    """Share out the wait before or after a run. What is far too long for it stays a pause."""
    count, own = stop - first, steps[first:stop].sum()
    waits = [at for at in (stop, first - 1) if 0 <= at < len(steps) and steps[at] > 1.25 * usual]
    paces = {at: (own + steps[at]) / (count + 1) for at in waits}
    fitting = [at for at in waits if usual / 2 <= paces[at] <= 2 * usual]
    steps[first:stop] = pace = paces[fitting[0]] if fitting else usual
    for at in (fitting or waits)[:1]:
        steps[at] = max(own + steps[at] - count * pace, pace)
