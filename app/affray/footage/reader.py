"""Exact frames, by number."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Self

import av
import numpy as np

from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage.cursor import Cursor
from affray.footage.index import Index
from affray.footage.picture import Picture
from affray.footage.source import MAX_SIDE, Source

_REORDER_ROWS = 16

Wanted = Callable[[int], bool]


class Reader:
    """Decodes one recording. Use it from one thread at a time.

    Reading on from the last frame is cheap, and any other frame costs a decode from its keyframe.
    A frame is never passed off as another: one that cannot be decoded cleanly is left out.
    """

    def __init__(self, index: Index, pulse: Callable[[float], None] = lambda time: None) -> None:
        """`pulse` is told the time of each packet that is read, as a sign of life."""
        self.index = index
        self.damage: list[Span] = []  # found by decoding; the index did not know of it
        self._lost = np.zeros(len(index.times), bool)
        for gap in index.gaps:
            if gap.state is State.UNREADABLE:
                self._lose(gap.span)
        self._cursor = Cursor(index, pulse)
        self._run: _Run | None = None
        self._threads = 0  # as many as there are cores, until damage has to be pinned down
        self._decoders: dict[tuple[int, bool], av.VideoCodecContext] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._run = None
        self._decoders.clear()
        self._cursor.close()

    def picture(self, number: int) -> Picture:
        """One frame. Raises `AffrayError` if it is damaged."""
        if picture := self._fetch(number, lambda other: other >= number, for_analysis=False):
            return picture
        time = format_time(self.index.times[number])
        raise AffrayError(f"{self.index.path.name} is damaged at {time}: it has no picture there.")

    def pictures(self, numbers: Iterable[int]) -> Iterator[Picture]:
        """The frames with some rising numbers, leaving out any that are damaged."""
        return self._fetch_all(numbers, for_analysis=False)

    def luma(self, numbers: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        """As `pictures`, but only each frame's brightness, on one core and as cheaply as can be."""
        for picture in self._fetch_all(numbers, for_analysis=True):
            yield picture.number, picture.luma()

    def keyframe(self, key: int) -> Picture | None:
        """One of `index.keyframes`, decoded by itself and roughly."""
        index, self._run = self.index, None
        number = int(index.keyframes[key])
        packet = self._cursor.packet(int(index.key_rows[key]))
        if packet is None or number < 0 or self._lost[number]:
            return None
        decoder = self._decoder(threads=1, rough=True)
        with suppress(av.FFmpegError):
            for frame in decoder.decode(packet) + decoder.decode(None):
                if not frame.is_corrupt:
                    return Picture(number, float(index.times[number]), index.shape, frame)
        return None

    def _fetch_all(self, numbers: Iterable[int], *, for_analysis: bool) -> Iterator[Picture]:
        rising = numbers if isinstance(numbers, range) else [int(number) for number in numbers]
        wanted = rising if isinstance(rising, range) else set(rising)
        for number in rising:
            if picture := self._fetch(number, wanted.__contains__, for_analysis=for_analysis):
                yield picture

    def _fetch(self, number: int, wanted: Wanted, *, for_analysis: bool) -> Picture | None:
        index = self.index
        if not 0 <= number < len(index.times):
            raise AffrayError(f"{index.path.name} has no frame {number}.")
        key = index.key_before(number)
        # A picture that is refreshed strip by strip is whole only some way past its keyframe.
        starts = [each for each in (key, key - 1, key - 2) if each >= 0]
        while starts and not self._lost[number]:
            threads = 1 if for_analysis else self._threads
            decoder_kind = threads, for_analysis and index.drifts_little
            run = self._run
            if not (run and run.kind == decoder_kind and run.reaches(number, self._lost)):
                decoder = self._decoder(*decoder_kind)
                run = self._run = _Run(index, self._cursor, decoder, decoder_kind, starts[0])
            frame = run.read(number, wanted)
            if run.failed_row is None:
                if not frame:
                    starts.pop(0)
                    self._run = None
            elif threads != 1:  # threads report a failure some packets late
                self._threads = 1
                continue
            else:
                self._note_damage(run.failed_row)
                if not frame:
                    starts.pop(0)
                    self._run = None
            if frame and not self._lost[number]:
                return Picture(number, float(index.times[number]), index.shape, frame)
        if not self._lost[number]:
            self._note_damage(int(index.row_of[number]))
        return None

    def _decoder(self, threads: int, rough: bool) -> av.VideoCodecContext:
        if (threads, rough) not in self._decoders:
            with Source(self.index.path, kind=self.index.format.container) as source:
                decoder = source.video.codec_context
            decoder.thread_count, decoder.thread_type = threads, "AUTO"
            decoder.options = {"max_pixels": str(MAX_SIDE**2)}
            if rough:
                decoder.options["skip_loop_filter"] = "all"
            if self.index.format.strict:
                decoder.options["err_detect"] = "explode"
            self._decoders[threads, rough] = decoder
        decoder = self._decoders[threads, rough]
        decoder.flush_buffers()
        decoder.skip_frame = "DEFAULT"
        return decoder

    def _note_damage(self, row: int) -> None:
        if (span := self.index.spoiled_by(row)) and self._lose(span):
            self.damage.append(span)

    def _lose(self, span: Span) -> bool:
        """Mark the frames of a span as lost, and tell whether that is news."""
        frames = self._lost[slice(*np.searchsorted(self.index.times, span))]
        news = not frames.all()
        frames[:] = True
        return news


class _Run:
    """Decoding onwards from one keyframe, until the file ends or a packet fails."""

    def __init__(
        self,
        index: Index,
        cursor: Cursor,
        decoder: av.VideoCodecContext,
        kind: tuple[int, bool],
        key: int,
    ) -> None:
        self.kind = kind
        self.failed_row: int | None = None
        self._index, self._cursor, self._decoder = index, cursor, decoder
        self._numbers = index.rows["number"]
        self._row = int(index.key_rows[key])
        self._first = self._asked = max(int(index.keyframes[key]), 0)
        self._ready: deque[av.VideoFrame] = deque()
        self._previous: av.VideoFrame | None = None
        self._skipped: deque[int] = deque(maxlen=8 * _REORDER_ROWS)
        self._ended = False

    def reaches(self, number: int, lost: np.ndarray) -> bool:
        """Whether reading on is the quickest way to a frame."""
        if number < self._asked or number in self._skipped or lost[self._asked : number].any():
            return False
        if self._ended:
            return any(frame.pts == number for frame in self._ready)
        return bool(self._index.key_rows[self._index.key_before(number)] <= self._row)

    def read(self, number: int, wanted: Wanted) -> av.VideoFrame | None:
        self._asked = number
        # A frame may lean on one that is shown later. Wait for that, in case it is damaged.
        row = int(self._index.row_of[number])
        horizon = self._numbers[max(row - _REORDER_ROWS, 0) : row + 1].max()
        latest = self._ready[-1].pts if self._ready else -1
        while True:
            while self._ready and self._ready[0].pts < number:
                self._previous = self._ready.popleft()
            if self._ended or latest >= horizon:
                break
            self._feed(wanted)
            latest = self._ready[-1].pts if self._ready else -1
        if self._ready and self._ready[0].pts == number:
            return self._ready[0]
        # Older codecs write "no change" as a packet that gives no frame, as does a second field.
        stated = self._index.format
        repeats = stated.interlaced or stated.codec not in ("h264", "hevc")
        return self._previous if repeats and self.failed_row is None else None

    def _feed(self, wanted: Wanted) -> None:
        row = self._row
        if row == len(self._numbers):
            return self._end(None)
        packet = self._cursor.packet(row)
        if packet is None:
            return self._end(row)
        self._row += 1
        packet.pts, packet.dts = (number := int(self._numbers[row])), None
        needed = wanted(number)
        if not needed:
            self._skipped.append(number)
        self._decoder.skip_frame = "DEFAULT" if needed else "NONREF"
        try:
            self._take(self._decoder.decode(packet))
        except av.FFmpegError:
            if not 0 <= number < self._first:  # those lean on frames from before this run
                self.failed_row = row
        if self.failed_row is not None:
            self._end(self.failed_row)
        return None

    def _take(self, frames: list[av.VideoFrame]) -> None:
        for frame in frames:
            if frame.pts is not None and frame.pts >= self._first:
                self._ready.append(frame)
                if frame.is_corrupt:
                    row = int(self._index.row_of[frame.pts])
                    self.failed_row = row if self.failed_row is None else min(row, self.failed_row)

    def _end(self, failed_row: int | None) -> None:
        self._ended, self.failed_row = True, failed_row
        try:
            self._take(self._decoder.decode(None))
        except av.FFmpegError:
            self.failed_row = self._row - 1 if failed_row is None else failed_row
