"""A recording's sound, on the same times as its frames."""

from collections.abc import Iterator
from contextlib import closing, suppress

import av
import numpy as np

from affray.core.span import Span
from affray.footage.cursor import Cursor
from affray.footage.index import Index
from affray.footage.probe import sound_stream

_REACH = 3.0  # seconds by which sound may be stored before or after its picture
_JITTER = 0.08  # a timestamp this near the end of the sound before it simply follows on


def sound_packets(index: Index, span: Span) -> Iterator[tuple[float, av.Packet]]:
    """The sound's own packets from a little before a span to a little after, with their times."""
    if not index.format.sound:
        return
    key = index.key_before(index.frame_at(span.start - _REACH))
    first = int(index.key_rows[key]) if key else 0
    stop = int(index.row_of[index.frame_at(span.end + _REACH)]) + 1
    stop = len(index.rows) if span.end + _REACH >= index.times[-1] else stop
    with closing(Cursor(index)) as cursor:
        anchors: list[tuple[float, float | None]] = []
        for row in range(first, stop):
            video, number = cursor.packet(row), index.rows["number"][row]
            if video is not None and number >= 0:
                anchors = [*anchors[-1:], (float(index.times[number]), _seconds(video))]
            if anchors:
                yield from _placed(cursor, cursor.passed, anchors)
        yield from _placed(cursor, list(cursor.rest()), anchors)


def read_sound(
    index: Index, span: Span, rate: int = 48_000, channels: int = 1
) -> Iterator[np.ndarray]:
    """Blocks of int16 samples, (n, channels), that fill a span exactly.

    They are silent where the file has no sound, or none that can be decoded.
    """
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


def _placed(
    cursor: Cursor, packets: list[av.Packet], anchors: list[tuple[float, float | None]]
) -> Iterator[tuple[float, av.Packet]]:
    """Time packets by the frames stored beside them, which carries them over any jump."""
    stream = sound_stream(cursor.source) if packets else None
    by_place = cursor.index.format.container == "dhav" or cursor.index.timing == "overridden"
    for packet in packets:
        if packet.stream is stream and anchors:
            stamp = _seconds(packet)
            leads = [(stamp - own, time) for time, own in anchors if None not in (stamp, own)]
            lead, time = min(leads, key=lambda pair: abs(pair[0]), default=(0.0, anchors[0][0]))
            yield anchors[0][0] if by_place else time + lead, packet


def _decoded(
    index: Index, span: Span, rate: int, channels: int
) -> Iterator[tuple[float, np.ndarray]]:
    decoder = None
    resampler = av.AudioResampler("s16", "mono" if channels == 1 else "stereo", rate)
    for time, packet in sound_packets(index, span):
        decoder = decoder or packet.stream.codec_context
        with suppress(av.FFmpegError, ValueError):  # damaged, or the format changes midway
            frames = [out for frame in decoder.decode(packet) for out in resampler.resample(frame)]
            if frames:
                samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
                yield time, samples.reshape(-1, channels)


def _silence(count: int, rate: int, channels: int) -> Iterator[np.ndarray]:
    for start in range(0, count, rate):
        yield np.zeros((min(rate, count - start), channels), np.int16)


def _seconds(packet: av.Packet) -> float | None:
    return None if packet.pts is None else float(packet.pts * packet.time_base)
