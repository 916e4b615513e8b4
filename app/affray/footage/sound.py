"""A recording's sound, on the same times as its frames."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import av
import numpy as np

from affray.core.span import Span
from affray.footage.cursor import Cursor
from affray.footage.demuxer import RECORDS, STREAMED
from affray.footage.frame_index import Index
from affray.footage.table import UNKNOWN

_REACH = 3.0  # seconds by which sound may be stored before or after its picture
_JITTER = 0.08  # seconds: a block this close to the end of the previous one is joined to it


class _Anchor(NamedTuple):
    """A frame's time, and the timestamp that the file gives it."""

    time: float
    stamp: float


def read_sound(
    index: Index, span: Span, rate: int = 48_000, channels: int = 1, muted: Sequence[range] = ()
) -> Iterator[np.ndarray]:
    """Blocks of int16 samples, (n, channels), that fill a span exactly.

    They are silent where the file has no sound, or none that can be decoded, and from the first
    of each run of `muted` frames until the frame after it.
    """
    times = [(index.times[run[0]], index.next_time(index.times[run[-1]])) for run in muted]
    quiet = (np.array(times) - span.start) * rate
    done = 0
    for block in _blocks(index, span, rate, channels):
        for start, stop in quiet:
            block[max(math.floor(start) - done, 0) : max(math.ceil(stop) - done, 0)] = 0
        done += len(block)
        yield block


def _blocks(index: Index, span: Span, rate: int, channels: int) -> Iterator[np.ndarray]:
    total, done = round(span.length * rate), 0
    for time, block in _decoded(index, span, rate, channels):
        start = round((time - span.start) * rate)
        if done > 0 and abs(start - done) < _JITTER * rate:
            start = done
        if start >= total:
            break
        yield from _silence(start - done, rate, channels)
        done = max(done, start)
        if len(block := block[done - start : total - start]):
            done += len(block)
            yield block
    yield from _silence(total - done, rate, channels)


def _decoded(
    index: Index, span: Span, rate: int, channels: int
) -> Iterator[tuple[float, np.ndarray]]:
    decoder = None
    resampler = av.AudioResampler("s16", "mono" if channels == 1 else "stereo", rate)
    packets = _timed_packets if index.sound_start is None else _packets_apart
    for time, packet in packets(index, span) if index.format.sound else ():
        decoder = decoder or packet.stream.codec_context
        with suppress(av.FFmpegError, ValueError):  # damaged, or the format changes midway
            frames = [out for frame in decoder.decode(packet) for out in resampler.resample(frame)]
            if frames:
                samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
                yield time, samples.reshape(-1, channels)


def _timed_packets(index: Index, span: Span) -> Iterator[tuple[float, av.Packet]]:
    """The sound packets from a little before a span to a little after, with their times.

    Each is timed against the frames stored beside it, so it stays in step where timestamps jump.
    """
    first = int(index.key_rows[index.key_before(index.frame_at(span.start - _REACH))])
    last = index.frame_at(span.end + _REACH)
    stop = len(index.rows) if last == len(index.times) - 1 else int(index.row_of[last])
    anchors: deque[_Anchor] = deque(maxlen=2)
    with closing(Cursor(index)) as cursor:
        for row in range(first, stop + 1):
            if row < stop:
                cursor.packet(row)
                anchors.extend(_anchor(cursor, row))
            others = cursor.passed if row < stop else cursor.rest()
            for packet in others if anchors else ():
                if cursor.demuxer.is_sound(packet):
                    yield _time(index, packet, anchors), packet


def _packets_apart(index: Index, span: Span) -> Iterator[tuple[float, av.Packet]]:
    """As `_timed_packets`, for sound whose timestamps have nothing to do with the picture's."""
    start = index.sound_start or 0.0
    with index.open() as demuxer:
        sound = demuxer.sound
        if sound and sound.time_base and demuxer.kind not in STREAMED and span.start > _REACH:
            with suppress(av.FFmpegError):  # then it is read from the beginning
                ticks = (start + span.start - _REACH) / sound.time_base
                demuxer.container.seek(int(ticks), stream=sound)
        for packet in filter(demuxer.is_sound, demuxer.packets()):
            if packet.pts is not None:
                time = float(packet.pts * packet.time_base) - start
                if time > span.start - _REACH:
                    yield time, packet


def _anchor(cursor: Cursor, row: int) -> Iterator[_Anchor]:
    index = cursor.index
    number, stamp = int(index.rows["number"][row]), int(index.rows["stamp"][row])
    # These two stamp packets in the order of decoding, so a reordered frame has another's stamp.
    misplaced = index.format.container in ("avi", "asf") and number != row
    if number >= 0 and stamp != UNKNOWN and not misplaced:
        tick = cursor.demuxer.video.time_base or 0
        yield _Anchor(float(index.times[number]), float(stamp * tick))


def _time(index: Index, packet: av.Packet, anchors: deque[_Anchor]) -> float:
    if packet.pts is None or index.format.container in RECORDS or index.timing == "overridden":
        return anchors[0].time  # only its place in the file can be trusted
    stamp = float(packet.pts * packet.time_base)
    nearest = min(anchors, key=lambda anchor: abs(anchor.stamp - stamp))
    return nearest.time + stamp - nearest.stamp


def _silence(count: int, rate: int, channels: int) -> Iterator[np.ndarray]:
    for start in range(0, count, rate):
        yield np.zeros((min(rate, count - start), channels), np.int16)
