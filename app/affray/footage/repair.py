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
    after, before = np.append(steps, 0)[stop].clip(0), np.append(0, steps)[first].clip(0)
    # A burst follows the wait in which its frames were taken, unless it has the first one's stamp.
    sides = [(first - 1, before), (stop, after)]
    waits, waited = min(sides, key=lambda side: _misfit(counts, lengths + side[1]))
    paces = (lengths + waited) / (counts + 1)
    brief = lengths < _BURST_SECONDS
    roomy = brief & (paces > np.maximum(3 * lengths / counts, timing.CROWDED))
    regular = roomy.sum() >= 2 and counts[roomy].sum() >= len(steps) / 4
    bursts = brief if regular else roomy
    chosen = (bursts | (lengths / counts < _IMPOSSIBLE)) & (regular | (counts >= _BURST_STEPS))
    if not chosen.any():
        return stamps, None
    ordinary = steps[steps >= timing.CROWDED]
    hints = paces[roomy] if regular else ordinary if len(ordinary) >= 10 else []
    usual = float(np.median(hints)) if len(hints) else interval
    # A wait far too long for its burst stays a pause. A run that has no wait is given the time.
    has_wait = waited > 0 if regular else paces >= usual / 2
    paces = np.where(has_wait & (paces <= 2 * usual), paces, usual)
    for run in np.flatnonzero(chosen):
        steps[first[run] : stop[run]] = paces[run]
        if has_wait[run] and waited[run]:
            steps[waits[run]] = lengths[run] + waited[run] - counts[run] * paces[run]
    return np.concatenate([[0.0], np.cumsum(steps)]), "spread" if len(hints) else "retimed"


def _misfit(counts: np.ndarray, rooms: np.ndarray) -> tuple[float, float]:
    """How unevenly runs of frames would be paced in these times, and else how tightly."""
    paces = np.log((rooms + 1e-9) / (counts + 1))
    return round(float(np.median(np.abs(paces - np.median(paces)))), 3), -float(np.median(paces))
