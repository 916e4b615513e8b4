"""Decoding onwards from a keyframe, and noticing where that goes wrong."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, cast

import av

from affray.footage import palette
from affray.footage.cursor import Cursor
from affray.footage.demuxer import MAX_SIDE
from affray.footage.frame_index import Index
from affray.footage.timing import REORDER_FRAMES
from affray.footage.units import Units

Wanted = Callable[[int], bool]


class Mode(NamedTuple):
    threaded: bool
    rough: bool  # without the deblocking filter


def open_decoder(index: Index, template: av.VideoCodecContext, mode: Mode) -> av.VideoCodecContext:
    """Open a decoder with the settings of `template`, the container's own decoder.

    That one cannot be used, because every seek would flush it.
    """
    if template.name in ("h264", "hevc"):  # opening a long MP4 again would copy its whole table
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(template.name, "r"))
        decoder.extradata, decoder.reorder_depth = template.extradata, template.reorder_depth
        decoder.colorspace, decoder.color_range = template.colorspace, template.color_range
    else:
        with index.open() as demuxer:
            decoder = demuxer.video.codec_context
    decoder.thread_count, decoder.thread_type = 0 if mode.threaded else 1, "AUTO"
    decoder.options = {"max_pixels": str(MAX_SIDE**2)}
    if mode.rough:
        decoder.options["skip_loop_filter"] = "all"
    if index.format.strict:
        decoder.options["err_detect"] = "explode"
    return decoder


class Run:
    """Decodes from one keyframe until the file ends or a packet fails.

    Each packet is stamped with its frame's number, which the decoder hands back on the frame.
    """

    def __init__(self, cursor: Cursor, decoder: av.VideoCodecContext, key: int) -> None:
        self.decoder = decoder
        self.failed_row: int | None = None
        self.position = self._first = max(int(cursor.index.keyframes[key]), 0)
        self._cursor, self._index, self._units = cursor, cursor.index, Units(decoder)
        self._numbers = self._index.rows["number"]
        self._row = int(self._index.key_rows[key])
        self._ready: deque[tuple[int, av.VideoFrame]] = deque()
        self._latest = -1
        self._previous: av.VideoFrame | None = None
        self._skipped: deque[int] = deque(maxlen=8 * REORDER_FRAMES)
        self._ended = False
        decoder.flush_buffers()

    def reaches(self, number: int) -> bool:
        """Whether reading on is the quickest way to a frame."""
        if number < self.position or number in self._skipped:
            return False
        if self._ended:
            return number <= self._latest
        return bool(self._index.key_rows[self._index.key_before(number)] <= self._row)

    def read(self, number: int, wanted: Wanted) -> av.VideoFrame | None:
        """A frame at or after the position. Those that are not `wanted` may go undecoded."""
        self.position = number
        # A frame may depend on one that is shown later. Wait for that, in case it is damaged.
        row = int(self._index.row_of[number])
        horizon = self._numbers[max(row - REORDER_FRAMES, 0) : row + 1].max()
        self._drop_passed()
        while not self._ended and self._latest < horizon:
            self._feed(wanted)
            self._drop_passed()
        if self._ready and self._ready[0][0] == number:
            return self._ready[0][1]
        # Older codecs write "no change" as a packet that gives no frame, as does a second field.
        stated = self._index.format
        repeats = stated.interlaced or stated.codec not in ("h264", "hevc")
        return self._previous if repeats and self.failed_row is None else None

    def _drop_passed(self) -> None:
        while self._ready and self._ready[0][0] < self.position:
            _, self._previous = self._ready.popleft()

    def _feed(self, wanted: Wanted) -> None:
        row = self._row
        if row < len(self._numbers):
            self._row += 1
            if packet := self._cursor.packet(row):
                self._decode(packet, row, wanted)
            else:
                self._fail(row)
        if self.failed_row is not None or row == len(self._numbers):
            self._ended = True
            try:
                self._take(self.decoder.decode(None))
            except av.FFmpegError:
                self._fail(self._row - 1)

    def _decode(self, packet: av.Packet, row: int, wanted: Wanted) -> None:
        number = int(self._numbers[row])
        packet.pts, packet.dts = number, None
        palette.attach(packet, self._index.palette_at(row))
        skip = not wanted(number) and self._units.may_skip(bytes(packet))
        self._skipped.extend([number] * skip)
        self.decoder.skip_frame = "NONREF" if skip else "DEFAULT"
        try:
            self._take(self.decoder.decode(packet))
        except av.FFmpegError:
            if not 0 <= number < self._first:  # those depend on frames from before this run
                self._fail(row)

    def _take(self, frames: list[av.VideoFrame]) -> None:
        for frame in frames:
            if frame.pts is not None and frame.pts >= self._first:
                self._ready.append((frame.pts, frame))
                self._latest = frame.pts
                if frame.is_corrupt:
                    self._fail(int(self._index.row_of[frame.pts]))

    def _fail(self, row: int) -> None:
        self.failed_row = row if self.failed_row is None else min(row, self.failed_row)
