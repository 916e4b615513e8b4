"""The other video streams in a container, each of which is a further recording."""

import re
from dataclasses import dataclass

import numpy as np

from affray.footage.content import Content

_BLOCK = 1 << 17
_TS_PACKET = 188
_TS_RUNS = {  # plain packets, those with a time code, and those with a checksum
    stride: re.compile(rb"G(?:.{%d}G){3}" % (stride - 1), re.DOTALL) for stride in (188, 192, 204)
}
_VIDEO_PES = re.compile(rb"\x00\x00\x01([\xe0-\xef])..[\x80-\x8f][\x80\xc0]", re.DOTALL)


@dataclass
class Sighting:
    """Where the packets of one stream were seen."""

    first: int
    last: int
    count: int = 1


class StreamWatch:
    """Finds the video streams of a transport or program stream in its raw bytes.

    FFmpeg lists only those that appear in the first seconds, and later ones would go unread.
    """

    def __init__(self, kind: str, known: int) -> None:
        """`known` is the stream that is being read anyway."""
        self.others: dict[int, Sighting] = {}
        self._see = self._see_transport if kind == "mpegts" else self._see_program
        self._known = known

    def start(self, content: Content) -> None:
        """Look at what FFmpeg has read already, and from now on at all that it reads."""
        for position in range(0, content.tell(), _BLOCK):
            self._see(position, content.at(position, _BLOCK))
        content.watch = self._see

    def _see_program(self, position: int, block: bytes) -> None:
        for found in _VIDEO_PES.finditer(block):
            self._note(0x100 + found[1][0], position + found.start())

    def _see_transport(self, position: int, block: bytes) -> None:
        runs = ((stride, run.search(block, 0, 5 * stride)) for stride, run in _TS_RUNS.items())
        stride, found = next((run for run in runs if run[1]), (0, None))
        if found is None:
            return
        starts = np.arange(found.start(), len(block) - _TS_PACKET + 1, stride)
        octets = np.frombuffer(block, np.uint8)
        starts = starts[octets[starts + 1] & 0xC0 == 0x40]  # sound packets that begin a payload
        pids = (octets[starts + 1] & 31).astype(int) << 8 | octets[starts + 2]
        other = pids != self._known
        for at, pid in zip(starts[other].tolist(), pids[other].tolist(), strict=True):
            payload = at + 4 + (block[at + 4] + 1 if block[at + 3] & 0x20 else 0)
            if _VIDEO_PES.match(block, payload):
                self._note(pid, position + at)

    def _note(self, stream: int, position: int) -> None:
        if stream != self._known:
            seen = self.others.setdefault(stream, Sighting(position, position))
            seen.count += not seen.first <= position <= seen.last
            seen.first, seen.last = min(seen.first, position), max(seen.last, position)
