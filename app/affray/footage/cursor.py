"""Finding a packet by its row in the index, even in containers that seek inexactly."""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress

import av
import numpy as np

from affray.footage.demuxer import RECORDS, STREAMED
from affray.footage.frame_index import Index
from affray.footage.table import UNKNOWN

_NEAR_ROWS = 200  # within this many rows, reading on is quicker than seeking
_NEAR_BYTES = 1 << 20
_PASSED_PACKETS = 10_000
_STEPS_BACK = (0, 1, 2, 4, 16)  # keyframes to go back on each try, when a seek lands too late


class Cursor:
    """A place in a file's packets. Every packet that it returns is checked against the index."""

    def __init__(self, index: Index, pulse: Callable[[float], None] = lambda time: None) -> None:
        self.index, self._pulse = index, pulse
        self.demuxer = index.open()
        # The packets just before the latest row that are not its stream's, as far as sound needs.
        self.passed: deque[av.Packet] = deque(maxlen=_PASSED_PACKETS)
        self._packets = self.demuxer.packets()
        self._row: int | None = None  # of the next video packet, once that is known
        self._at_start = index.rows["position"][0] < _NEAR_BYTES  # an excerpt may begin far in

    def close(self) -> None:
        self.demuxer.close()

    def packet(self, row: int) -> av.Packet | None:
        """The packet in a row, or None if damage keeps it out of reach."""
        just_ahead = self._row is not None and 0 <= row - self._row <= _NEAR_ROWS
        if (just_ahead or (self._at_start and row == 0)) and (packet := self._read_to(row)):
            return packet
        for _ in self._seek_attempts(row):
            if packet := self._read_to(row):
                return packet
        self.index.identity.confirm(self.index.path)
        return None

    def rest(self) -> Iterator[av.Packet]:
        """The packets of other streams, up to the next video packet or the end of the file."""
        self._row = None
        for packet in self._packets:
            if self.demuxer.is_video(packet):
                return
            yield packet

    def _read_to(self, wanted: int) -> av.Packet | None:
        """Read on to a row. Give up on finding that the file is already past it."""
        rows = self.index.rows
        self._at_start = False
        self.passed.clear()
        for packet in self._packets:
            if not self.demuxer.is_video(packet):
                self.passed.append(packet)
                continue
            self._pulse(self.index.times[max(rows["number"][wanted], 0)])
            row, crc = self._row, zlib.crc32(packet)
            if row is None or rows["crc"][row] != crc:
                row = self._recognise(packet, crc, wanted)
            self._row = None if row is None or row + 1 == len(rows) else row + 1
            if row == wanted:
                return packet
            self.passed.clear()
            if self._beyond(packet, wanted) if row is None else row > wanted:
                return None
        self._row = None
        return None

    def _recognise(self, packet: av.Packet, crc: int, wanted: int) -> int | None:
        """The row of a packet, if exactly one row near the wanted one matches it."""
        keys = self.index.key_rows
        key = int(np.searchsorted(keys, wanted, side="right")) - 2 - max(_STEPS_BACK)
        first = int(keys[key]) if key > 0 else 0
        rows = self.index.rows[first : wanted + _NEAR_ROWS]
        position = self.demuxer.position(packet)
        found = np.flatnonzero((rows["position"] == position) & (rows["crc"] == crc))
        found = found if position >= 0 else found[:0]
        return first + int(found[0]) if len(found) == 1 else None

    def _beyond(self, packet: av.Packet, wanted: int) -> bool:
        ahead = self.index.rows["position"][wanted : wanted + _NEAR_ROWS].max()
        return 0 <= ahead < self.demuxer.position(packet)

    def _seek_attempts(self, row: int) -> Iterator[None]:
        """Seek to earlier and earlier places before a row, yielding after each seek.

        The last place is the start of the file.
        """
        key = int(np.searchsorted(self.index.key_rows, row, side="right")) - 1
        for back in _STEPS_BACK:
            if key >= back:
                with suppress(av.FFmpegError):
                    if self._seek(int(self.index.key_rows[key - back])):
                        yield
        self._reopen(0)
        yield

    def _seek(self, row: int) -> bool:
        rows, kind = self.index.rows, self.index.format.container
        if kind in STREAMED:
            positions = rows["position"][max(row - _NEAR_ROWS, 0) : row + 1]
            if (position := int(positions.max())) < 0:
                return False
            if kind in RECORDS:
                self._reopen(position)
                return True
            self.demuxer.container.seek(position, unsupported_byte_offset=True)
        elif rows["stamp"][row] == UNKNOWN:
            return False
        else:
            self.demuxer.container.seek(int(rows["stamp"][row]), stream=self.demuxer.video)
        self._packets, self._row = self.demuxer.packets(), None
        return True

    def _reopen(self, offset: int) -> None:
        demuxer = self.index.open(offset)
        self.demuxer.close()
        self.demuxer, self._packets, self._row = demuxer, demuxer.packets(), None
