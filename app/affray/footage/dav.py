"""Dahua's DHAV records: where they begin, their channels and their times.

FFmpeg restarts its timestamps at every whole second of the date, which puts a false step in the
first one. The records' own millisecond counter has none.
"""

import struct
from datetime import datetime

import numpy as np

from affray.core.progress import Progress
from affray.footage.clock import EPOCH
from affray.footage.content import Content
from affray.footage.timing import without_spikes

KEY, FRAME, SOUND = 0xFD, 0xFC, 0xF0
HEADER = np.dtype(
    [
        ("tag", "S4"),
        ("kind", "<u2"),
        ("channel", "u1"),
        ("", "V5"),
        ("length", "<u4"),  # of the whole record
        ("date", "<u4"),
        ("counter", "<u2"),
        ("extension", "<u2"),  # the length of further fields, and a checksum
    ]
)
_TRAILER = struct.Struct("<4sI")
_COUNTER_SECONDS = 65.536


def first_keyframe(content: Content, reach: int) -> int | None:
    """Where the first keyframe's record starts, if a record of Dahua's starts within `reach`."""
    position = -1
    while (position := content.find(b"DHAV", position + 1, reach)) >= 0:
        header = _header_at(content, position)
        if content.at(position + int(header["length"]) - _TRAILER.size, 4) == b"dhav":
            if header["kind"] & 0xFF == KEY:
                return position
            reach = content.size
    return None


def channel_at(content: Content, position: int) -> int:
    return int(_header_at(content, position)["channel"])


def wrapping(kind: int, date: int, millis: int, fields: bytes, size: int) -> tuple[bytes, bytes]:
    """What goes before and after `size` bytes to make a record of them."""
    length = HEADER.itemsize + len(fields) + size + _TRAILER.size
    header = struct.pack("<4sB7xIIHH", b"DHAV", kind, length, date, millis % 65_536, len(fields))
    return header + fields, _TRAILER.pack(b"dhav", length)


def read_headers(
    content: Content, positions: np.ndarray, progress: Progress, name: str
) -> np.ndarray:
    """The HEADER of the record at each position."""
    headers = bytearray()
    for row, position in enumerate(positions.tolist()):
        if row % 256 == 0:
            progress(row / len(positions), f"Reading the clock of {name}")
        headers += content.at(position, HEADER.itemsize).ljust(HEADER.itemsize, b"\0")
    return np.frombuffer(headers, HEADER)


def times_of(headers: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """The timestamp and the date of each record, both in seconds."""
    packed, places = np.unique(headers["date"], return_inverse=True)
    dates = without_spikes(np.array([unpack_date(date) for date in packed.tolist()])[places])
    by_counter = np.diff(headers["counter"] / 1000) % _COUNTER_SECONDS
    return np.concatenate([[0.0], np.cumsum(_steps(by_counter, np.diff(dates), 1 / rate))]), dates


def _header_at(content: Content, position: int) -> np.void:
    header = content.at(position, HEADER.itemsize).ljust(HEADER.itemsize, b"\0")
    return np.frombuffer(header, HEADER)[0]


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


def unpack_date(bits: int) -> float:
    day = 2000 + (bits >> 26), bits >> 22 & 15, bits >> 17 & 31
    try:
        return (datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63) - EPOCH).total_seconds()
    except ValueError:
        return np.nan
