"""The times in Dahua's DHAV records.

FFmpeg restarts its timestamps at every whole second of the date, which puts a false step in the
first one. The records' own millisecond counter has none.
"""

import struct
from datetime import datetime

import numpy as np

from affray.core.progress import Progress
from affray.footage.clock import EPOCH
from affray.footage.demuxer import Demuxer
from affray.footage.timing import without_spikes

_HEADER = struct.Struct("<16xIH")  # the packed date, and the counter
_COUNTER_SECONDS = 65.536


def read_times(
    demuxer: Demuxer, positions: np.ndarray, rate: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The timestamp and the date, both in seconds, of the record at each position."""
    dates, counters = np.empty((2, len(positions)))
    for row, position in enumerate(positions):
        if row % 256 == 0:
            progress(row / len(positions), f"Reading the clock of {demuxer.path.name}")
        date, counter = _HEADER.unpack(demuxer.read(int(position), _HEADER.size))
        dates[row], counters[row] = _unpack_date(date), counter / 1000
    dates = without_spikes(dates)
    steps = _steps(np.diff(counters) % _COUNTER_SECONDS, np.diff(dates), 1 / rate)
    return np.concatenate([[0.0], np.cumsum(steps)]), dates


def _steps(by_counter: np.ndarray, by_date: np.ndarray, interval: float) -> np.ndarray:
    """The seconds from each frame to the next."""
    out_of_order = by_counter > _COUNTER_SECONDS - 0.5
    steps = by_counter - out_of_order * _COUNTER_SECONDS
    if not steps.any():  # some recorders leave the counter at zero
        steps[:] = interval
    # Across a pause the counter may have wrapped or restarted, so the date gives the step.
    counted = steps + np.round((by_date - steps) / _COUNTER_SECONDS) * _COUNTER_SECONDS
    agreed = np.abs(counted - by_date) <= 1
    # If the counter just runs on while the date leaps by an hour or by days, the clock was set.
    leaps = (np.abs(by_date - 3600) <= 1) | (by_date > 86_400)
    paused = (by_date > steps + 2) & ~(leaps & (steps < 1))
    restarted = (by_date < steps - 2) & (steps > 1)
    return np.select([paused & agreed, paused, restarted], [counted, by_date, interval], steps)


def _unpack_date(bits: int) -> float:
    day = 2000 + (bits >> 26), bits >> 22 & 15, bits >> 17 & 31
    try:
        return (datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63) - EPOCH).total_seconds()
    except ValueError:
        return np.nan
