"""The grid of windows that a recording is judged in, and the frames that each one looks at."""

import numpy as np

from affray.core.span import Span, subtract
from affray.footage.index import Index
from affray.motion import TICK

LENGTH = 1.9
HOP = 1.5
SLACK = 0.2  # two windows this close would show the same
SHORTEST = 0.5  # less than this shows no action


def plan_windows(index: Index) -> np.ndarray:
    """The start and end of each window, of shape (w, 2). None reaches across a gap."""
    windows = []
    for start, end in subtract([Span(0.0, index.duration)], [gap.span for gap in index.gaps]):
        if end - start > LENGTH + SLACK:
            # The last window is pulled back to the end, so that it is as long as the others.
            starts = np.arange(start, end - LENGTH - SLACK, HOP)
            windows += [*((first, first + LENGTH) for first in starts), (end - LENGTH, end)]
        elif end - start >= SHORTEST:
            windows.append((start, end))
    return np.array(windows).reshape(-1, 2)


def frames_of(index: Index, window: np.ndarray) -> np.ndarray:
    """The numbers of the frames nearest to each tick of a window, each once."""
    first, stop = np.searchsorted(index.times, window - 1e-6)
    times = index.times[first:stop]
    ticks = np.arange(window[0], window[1] - 1e-6, TICK)
    halfway = (times[1:] + times[:-1]) / 2
    return first + np.unique(np.searchsorted(halfway, ticks + 1e-4))[: len(times)]
