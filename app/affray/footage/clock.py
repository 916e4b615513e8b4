"""The recorder's date and time, in its local time. This machine's time zone is never applied."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np

from affray.footage.names import read_stamp

EPOCH = datetime(1970, 1, 1)
_JUMP = 2.0  # seconds by which whole-second dates must stray to count as a jump


class Piece(NamedTuple):
    """From `time` on, the clock runs evenly from `reading`."""

    time: float
    reading: datetime


@dataclass(frozen=True)
class RecorderClock:
    pieces: tuple[Piece, ...]
    origin: Literal["stream", "name"]
    utc_offset: int | None = None  # in minutes, if it is stated

    @property
    def zone(self) -> timezone | None:
        if self.utc_offset is None:
            return None
        offset = timedelta(minutes=self.utc_offset)
        return timezone(offset, str(timezone(offset)).removeprefix("UTC") or "UTC")

    @property
    def start(self) -> datetime:
        return self.pieces[0].reading.replace(tzinfo=self.zone)


def clock_from_name(path: PurePath) -> RecorderClock | None:
    """The start that a recorder wrote into a file's name, or its name and folders."""
    stamp = read_stamp(path)
    if not (stamp and stamp.start):
        return None
    return RecorderClock((Piece(0.0, stamp.start),), "name", stamp.utc_offset)


def doubt_about_name(path: PurePath) -> str | None:
    """Why a name that seems to hold a date and time gives no clock."""
    stamp = read_stamp(path)
    return stamp.doubt if stamp else None


def clock_from_dates(times: np.ndarray, dates: np.ndarray) -> RecorderClock | None:
    """Fit a clock to each frame's date, in whole seconds since 1970, or NaN where unknown."""
    known = np.isfinite(dates)
    times, offsets = times[known], (dates - times)[known]
    pieces: list[Piece] = []
    first = 0
    while first < len(times):
        stop = _next_jump(offsets, first)
        # Dates are rounded down to the second, so one is exact on the frame where it changes.
        opening = offsets[first : min(stop, int(np.searchsorted(times, times[first] + 1.0)))]
        offset = min(opening.max(), offsets[first] + 0.999)
        time = float(times[first]) if pieces else 0.0
        pieces.append(Piece(time, EPOCH + timedelta(seconds=round(time + offset, 3))))
        first = stop
    return RecorderClock(tuple(pieces), "stream") if pieces else None


def _next_jump(offsets: np.ndarray, first: int) -> int:
    for start in range(first, len(offsets), 1024):
        strays = np.abs(offsets[start : start + 1024] - offsets[first]) >= _JUMP
        if strays.any():
            return start + int(strays.argmax())
    return len(offsets)
