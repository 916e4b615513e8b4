"""Xiongmai's records, in the .h264 and .h265 files of XMEye, iCSee and many unbranded recorders.

FFmpeg cannot read them. They hold what Dahua's do, so it is given them rewritten as Dahua's.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from affray.footage import dav
from affray.footage.content import Content

_KEY, _FRAME, _SOUND = 0xFC, 0xFD, 0xFA
_PREFIX = b"\0\0\1"
_LENGTHS = {  # each kind of header ends with the length of what follows it
    _KEY: struct.Struct("<12xI"),
    0xFE: struct.Struct("<12xI"),  # a snapshot
    _FRAME: struct.Struct("<4xI"),
    _SOUND: struct.Struct("<6xH"),
    0xF9: struct.Struct("<6xH"),  # notes, such as where motion was seen
}
_KEY_FIELDS = struct.Struct("<4xBB2xI")  # the codec, the frame rate and the packed date
_DAHUA_CODECS = {1: 0x01, 2: 0x08, 3: 0x0C}  # MPEG-4, H.264 and H.265
_LONGEST = 1 << 24  # bytes in a record
_DATE_SLACK = 2.0  # seconds by which dates, being whole seconds, can seem to stray


class _Record(NamedTuple):
    position: int
    header: bytes
    length: int

    @property
    def kind(self) -> int:
        return self.header[3]

    @property
    def end(self) -> int:
        return self.position + len(self.header) + self.length


def first_keyframe(content: Content, reach: int) -> int | None:
    """Where the first keyframe's record starts, if these are Xiongmai's records."""
    position = -1
    while (position := content.find(_PREFIX + bytes([_KEY]), position + 1, reach)) >= 0:
        record = _record_at(content, position)
        if record and record.header[4] & 15 in _DAHUA_CODECS and _is_whole(content, record):
            return position
    return None


class AsDahua:
    """A file object that gives Dahua's records, for Xiongmai's from a place onwards."""

    def __init__(self, content: Content, start: int) -> None:
        self.origins: dict[int, int] = {}  # where each record that was given lies in the file
        self._records = self._rewritten(content, start)
        self._buffer = bytearray()

    def read(self, count: int) -> bytes:
        while len(self._buffer) < count and (record := next(self._records, None)):
            self._buffer += record
        block = bytes(self._buffer[:count])
        del self._buffer[:count]
        return block

    def _rewritten(self, content: Content, start: int) -> Iterator[bytes]:
        given = millis = date = 0
        rate = 25
        for record in _records(content, start):
            if record.kind == _KEY:
                codec, stated, date = _KEY_FIELDS.unpack_from(record.header)
                rate = stated or rate
                kind, fields = dav.KEY, [0x81, 0, _DAHUA_CODECS.get(codec & 15, 0), rate]
            elif record.kind == _FRAME:
                kind, fields = dav.FRAME, []
            elif record.kind == _SOUND:  # both makers number codecs and sample rates alike
                kind, fields = dav.SOUND, [0x83, 1, *record.header[4:6]]
            else:
                continue
            millis += 0 if kind == dav.SOUND else 1000 // rate
            header, trailer = dav.wrapping(kind, date, millis, bytes(fields), record.length)
            payload = content.at(record.end - record.length, record.length)
            rewritten = header + payload + trailer * (len(payload) == record.length)
            self.origins[given] = record.position
            given += len(rewritten)
            yield rewritten


def read_times(
    content: Content, rows: np.ndarray, lost: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's timestamp and date, in seconds. `lost` counts the frames missing after each.

    Only keyframes have a date. Other frames are counted, at the rate that their keyframe states.
    """
    keys = np.flatnonzero(rows["key"])
    dates, rates = np.full(len(rows), np.nan), np.full(len(rows), rate)
    for row, stop in zip(keys, [*keys[1:], len(rows)], strict=True):
        _, stated, date = _KEY_FIELDS.unpack(content.at(int(rows["position"][row]), 12))
        dates[row], rates[row:stop] = dav.unpack_date(date), stated or rate
    steps = (1 + lost[:-1]) / rates[:-1]
    _follow_dates(steps, dates, lost[:-1] > 0)
    return np.concatenate([[0.0], np.cumsum(steps)]), dates


def _follow_dates(steps: np.ndarray, dates: np.ndarray, estimated: np.ndarray) -> None:
    """Add the pauses that the dates show, and slow down where the camera fell behind its rate."""
    dated = np.flatnonzero(np.isfinite(dates))
    if len(dated) < 2:
        return
    counted = np.add.reduceat(steps[: dated[-1]], dated[:-1])
    passed = np.diff(dates[dated])
    pace = np.percentile(passed / counted, 50, method="lower") if len(passed) > 2 else 1.0
    paused = passed > max(pace, 1) * counted + _DATE_SLACK
    steady = ~paused & (passed >= 0) & ~np.logical_or.reduceat(estimated[: dated[-1]], dated[:-1])
    stretches = np.count_nonzero(np.diff(steady, prepend=False) & steady)
    if passed[steady].any() and abs((passed - counted)[steady].sum()) > stretches:
        scale = passed[steady].sum() / counted[steady].sum()
        steps *= scale
        counted *= scale
    steps[dated[1:][paused] - 1] += (passed - counted)[paused].clip(0)


def _records(content: Content, position: int) -> Iterator[_Record]:
    """The records from a place on. After damage it goes on at the next sound one."""
    record = _record_at(content, position)
    while record:
        following = _record_at(content, record.end)
        found = following or _next_whole(content, record.position + 4)
        if not found or found.position >= record.end:  # else its length is wrong
            yield record
        record = found


def _next_whole(content: Content, position: int) -> _Record | None:
    while (position := content.find(_PREFIX, position)) >= 0:
        if (record := _record_at(content, position)) and _is_whole(content, record):
            return record
        position += 1
    return None


def _is_whole(content: Content, record: _Record) -> bool:
    return record.end == content.size or _record_at(content, record.end) is not None


def _record_at(content: Content, position: int) -> _Record | None:
    head = content.at(position, 16)
    form = _LENGTHS.get(head[3]) if len(head) > 3 and head.startswith(_PREFIX) else None
    if form is None or len(head) < form.size:
        return None
    [length] = form.unpack_from(head)
    return _Record(position, head[: form.size], length) if length < _LONGEST else None
