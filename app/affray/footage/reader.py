"""Exact frames, by number."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Self

import av
import numpy as np

from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage import palette
from affray.footage.cursor import Cursor
from affray.footage.decoding import Mode, Run, Wanted, open_decoder
from affray.footage.frame_index import Index
from affray.footage.picture import Picture


class Reader:
    """Decodes one recording. Use it from one thread at a time.

    Reading on from the last frame is cheap, and any other frame costs a decode from its keyframe. A
    frame that cannot be decoded cleanly is left out, never replaced by a neighbour.
    """

    def __init__(self, index: Index, pulse: Callable[[float], None] = lambda time: None) -> None:
        """`pulse` is called with the time of each packet that is read, to report progress."""
        self.index = index
        self.damage: list[Span] = []  # found by decoding; the index did not know of it
        self._lost = np.zeros(len(index.times), bool)
        for gap in index.gaps:
            if gap.state is State.UNREADABLE:
                self._mark_lost(gap.span)
        self._cursor = Cursor(index, pulse)
        self._template = self._cursor.demuxer.video.codec_context
        self._run: Run | None = None
        self._exact = Mode(threaded=True, rough=False)
        self._decoders: dict[Mode, av.VideoCodecContext] = {}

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
        if picture := self._fetch(number, lambda other: other >= number, self._exact):
            return picture
        time = format_time(self.index.times[number])
        raise AffrayError(f"{self.index.name} is damaged at {time}: it has no picture there.")

    def pictures(self, numbers: Iterable[int]) -> Iterator[Picture]:
        """The frames with these numbers, which must be ascending. Damaged ones are left out."""
        return self._fetch_all(numbers, None)

    def luma(self, numbers: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        """As `cheaply`, but only each frame's brightness."""
        return ((picture.number, picture.luma()) for picture in self.cheaply(numbers))

    def cheaply(self, numbers: Iterable[int]) -> Iterator[Picture]:
        """As `pictures`, but on one core and perhaps a little blocky."""
        return self._fetch_all(numbers, Mode(threaded=False, rough=self.index.drifts_little))

    def keyframe(self, key: int) -> Picture | None:
        """One of `index.keyframes`, decoded by itself and without the deblocking filter."""
        self._run = None
        row, number = int(self.index.key_rows[key]), int(self.index.keyframes[key])
        shown = number == self.index.rows["number"][row] >= 0
        if not shown or self._lost[number] or not (packet := self._cursor.packet(row)):
            return None
        palette.attach(packet, self.index.palette_at(row))
        decoder = self._decoder(Mode(threaded=False, rough=True))
        decoder.flush_buffers()
        decoder.skip_frame = "DEFAULT"
        with suppress(av.FFmpegError):
            for frame in decoder.decode(packet) + decoder.decode(None):
                if not frame.is_corrupt:
                    return self._picture(number, frame)
        return None

    def _fetch_all(self, numbers: Iterable[int], mode: Mode | None) -> Iterator[Picture]:
        ascending = numbers if isinstance(numbers, range) else [int(number) for number in numbers]
        wanted = ascending if isinstance(ascending, range) else set(ascending)
        for number in ascending:
            if picture := self._fetch(number, wanted.__contains__, mode or self._exact):
                yield picture

    def _fetch(self, number: int, wanted: Wanted, mode: Mode) -> Picture | None:
        if not 0 <= number < len(self.index.times):
            raise AffrayError(f"{self.index.name} has no frame {number}.")
        nearest = self.index.key_before(number)
        # With gradual intra refresh a frame may need an earlier keyframe, so try up to three.
        for key in range(nearest, max(nearest - 3, -1), -1):
            if self._lost[number]:
                return None
            if key < nearest and self._lost[max(self.index.keyframes[key], 0) : number].any():
                break
            run = self._run_to(number, key, mode)
            frame = run.read(number, wanted)
            if run.failed_row is not None:
                if mode.threaded:  # threads report a failure some packets late
                    self._exact = Mode(threaded=False, rough=False)
                    return self._fetch(number, wanted, self._exact)
                self._note_damage(run.failed_row)
            if frame and not self._lost[number]:
                return self._picture(number, frame)
            self._run = None
        if not self._lost[number]:
            self._note_damage(int(self.index.row_of[number]))
        return None

    def _run_to(self, number: int, key: int, mode: Mode) -> Run:
        run, decoder = self._run, self._decoder(mode)
        reusable = run and run.decoder is decoder and run.reaches(number)
        if not (run and reusable) or self._lost[run.position : number].any():
            run = self._run = Run(self._cursor, decoder, key)
        return run

    def _decoder(self, mode: Mode) -> av.VideoCodecContext:
        if mode not in self._decoders:
            self._decoders[mode] = open_decoder(self.index, self._template, mode)
        return self._decoders[mode]

    def _picture(self, number: int, frame: av.VideoFrame) -> Picture:
        return Picture(number, float(self.index.times[number]), self.index.shape, frame)

    def _note_damage(self, row: int) -> None:
        if (span := self.index.spoiled_by(row)) and self._mark_lost(span):
            self.damage.append(span)

    def _mark_lost(self, span: Span) -> bool:
        """Mark the frames of a span as lost. Returns whether any was not marked already."""
        frames = self._lost[slice(*np.searchsorted(self.index.times, span))]
        newly_lost = not frames.all()
        frames[:] = True
        return newly_lost
