"""Skipping the windows whose packets hold nothing. When in doubt, a window is decoded.

Size alone cannot prove that. At the lowest bit rates a distant figure adds a byte or two to an
empty packet, which is as much as its header varies. So a small packet counts as empty only once
the very same bytes have been decoded, and changed nothing.
"""

from collections.abc import Hashable, Iterator

import numpy as np

from affray.core.span import Span
from affray.detect.observe import observe
from affray.footage.index import Index
from affray.footage.reader import Reader
from affray.motion.scene import Window

# An empty packet is a header, and a little for each block of 16 by 16 pixels that it leaves alone.
HEADER_BYTES = 48
BLOCK_BYTES = {"h264": 0.01, "hevc": 0.01, "mpeg4": 0.13}


class Skipper:
    """Observes rising windows, but for those that repeat the packets of a still one."""

    def __init__(self, reader: Reader, windows: np.ndarray, thorough: bool = False) -> None:
        self._reader, self._windows = reader, windows
        self._packets = [
            set() if thorough else _small_packets(reader.index, Span(*window))
            for window in windows.tolist()
        ]
        self.idle = np.zeros(len(windows), bool)  # complete once `observe` has ended

    def observe(self) -> Iterator[Window]:
        """The windows that have to be decoded. A few may come late, after all the others."""
        repeats, empty = self._repeats(), set[Hashable]()
        for window in observe(self._reader, self._windows[~repeats]):
            number = int(np.searchsorted(self._windows[:, 0], window.span.start))
            if self._packets[number] and window.still:
                empty |= self._packets[number]
                self.idle[number] = True
            yield window
        for number in np.flatnonzero(repeats).tolist():
            # Following an idle window, it is known to show the same picture.
            self.idle[number] = self.idle[number - 1] and self._packets[number] <= empty
        yield from observe(self._reader, self._windows[repeats & ~self.idle])

    def _repeats(self) -> np.ndarray:
        """The windows that carry on from one of small packets, and bring no new packet."""
        repeats, seen = np.zeros(len(self._windows), bool), set[Hashable]()
        for number, packets in enumerate(self._packets):
            follows = number and self._windows[number, 0] < self._windows[number - 1, 1]
            repeats[number] = follows and packets and self._packets[number - 1] and packets <= seen
            seen |= packets
        return repeats


def find_idle(reader: Reader, windows: np.ndarray) -> np.ndarray:
    """For each of some rising windows, whether a scan would call it idle."""
    idle = np.array([bool(_small_packets(reader.index, Span(*it))) for it in windows], bool)
    skipper = Skipper(reader, windows[idle])
    for _ in skipper.observe():
        pass
    idle[idle] = skipper.idle
    return idle


def most_bytes(index: Index) -> float:
    """The mean size of packet above which a window is always decoded."""
    if index.format.codec not in BLOCK_BYTES:
        return 0.0
    width, height = index.format.stored_size
    return HEADER_BYTES + BLOCK_BYTES[index.format.codec] * width * height / 16**2


def _small_packets(index: Index, span: Span) -> set[Hashable]:
    """What tells each of a window's packets from any other. Nothing, unless they are small."""
    shown = index.row_of[slice(*np.searchsorted(index.times, np.subtract(span, 1e-6)))]
    if not len(shown):
        return set()
    first, stop = shown.min(), shown.max() + 1  # between lie the later frames that these lean on
    rows = index.rows[first:stop]
    between = rows[~rows["key"]]
    sizes = between["size"] - between["filler"]
    if rows["doubtful"].any() or 2 * len(sizes) <= len(rows) or sizes.mean() > most_bytes(index):
        return set()
    # What a keyframe changes depends on the picture before it, and so on every packet in that.
    keys = range(*np.searchsorted(index.key_rows, [first, stop]))
    chains = (index.rows[index.key_rows[max(key - 1, 0)] : index.key_rows[key] + 1] for key in keys)
    return {*between["crc"].tolist(), *(chain["crc"].tobytes() for chain in chains)}
