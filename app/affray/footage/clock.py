"""The recorder's date and time, in its local time. This machine's time zone is never applied."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np

EPOCH = datetime(1970, 1, 1)
_JUMP = 2.0  # seconds by which whole-second dates must stray to count as a jump

_DATE = r"(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>\d\d)[-_.]?(?P<day>\d\d)"
_TIME = r"(?P<hour>\d\d)[-_.:h]?(?P<minute>\d\d)[-_.:m]?(?P<second>\d\d)"
_WHOLE_NAMES = [
    re.compile(rf"(?<!\d){_DATE}[-_ T]{{0,3}}{_TIME}(?:\d{{3}})?(?!\d)"),
    re.compile(rf"^[A-Z](?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d)_{_TIME}_\d{{6}}(?!\d)"),
]
_TIME_NAME = re.compile(rf"{_TIME}-\d\d[-_.]?\d\d[-_.]?\d\d(?!\d)")
_DATE_FOLDER = re.compile(_DATE)


class Piece(NamedTuple):
    """From `time` on, the clock runs evenly from `reading`."""

    time: float
    reading: datetime


@dataclass(frozen=True)
class RecorderClock:
    pieces: tuple[Piece, ...]
    origin: Literal["stream", "name"]

    @property
    def start(self) -> datetime:
        return self.pieces[0].reading


def clock_from_name(path: PurePath) -> RecorderClock | None:
    """The start that a recorder wrote into a file's name, or its name and folders."""
    found = [match.groupdict() for each in _WHOLE_NAMES for match in each.finditer(path.name)]
    if time := _TIME_NAME.match(path.name):
        dates = filter(None, map(_DATE_FOLDER.fullmatch, reversed(path.parts[-5:-1])))
        found += [date.groupdict() | time.groupdict() for date in dates]
    for fields in found:
        fields["year"] = ("20" + fields["year"])[-4:]
        with suppress(ValueError):  # digits that only look like a date
            start = datetime(**{name: int(text) for name, text in fields.items()}, tzinfo=None)
            return RecorderClock((Piece(0.0, start),), "name")
    return None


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
