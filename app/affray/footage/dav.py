"""The times in Dahua's DHAV records.

FFmpeg restarts its timestamps at every whole second of the date, which puts a false step in the
first one. The records' own millisecond counter has none.
"""

import struct
from datetime import datetime

import numpy as np

from affray.footage.clock import EPOCH
from affray.footage.source import Source

_HEADER = struct.Struct("<16xIH")  # the packed date, and the counter
_COUNTER_SECONDS = 65.536


def read_times(source: Source, positions: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """The timestamp and the date, both in seconds, of the record at each position."""
    dates, counters = np.empty((2, len(positions)))
    for row, position in enumerate(positions):
        date, counter = _HEADER.unpack(source.read(int(position), _HEADER.size))
        dates[row], counters[row] = _unpack_date(date), counter / 1000
    steps = np.diff(counters) % _COUNTER_SECONDS
    steps[steps > _COUNTER_SECONDS - 0.5] -= _COUNTER_SECONDS  # frames out of order
    if not steps.any():  # some recorders leave the counter at zero
        steps[:] = 1 / rate
    # Across a pause the counter may have gone round, or started again: then the date decides.
    by_date = np.diff(dates)
    turns = np.round((by_date - steps) / _COUNTER_SECONDS)
    counted = steps + turns * _COUNTER_SECONDS
    paused = np.where(np.abs(counted - by_date) <= 1, counted, by_date)
    steps = np.where(by_date > steps + 2, paused, steps)
    steps[(by_date < steps - 2) & (steps > 1)] = 1 / rate
    return np.concatenate([[0.0], np.cumsum(steps)]), dates


def _unpack_date(bits: int) -> float:
    day = 2000 + (bits >> 26), bits >> 22 & 15, bits >> 17 & 31
    try:
        return (datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63) - EPOCH).total_seconds()
    except ValueError:
        return np.nan
