"""Copying a camera's RTSP stream into short files. Nothing else in Affray opens an address."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av

from affray.core.errors import AffrayError
from affray.footage.address import Address
from affray.footage.demuxer import MAX_SIDE

FILE_SECONDS = 3.5  # a file ends at the first keyframe after this
STALL_SECONDS = 6.0
OPEN, CLOSED = ".open", ".mkv"  # suffixes
_CONNECT_SECONDS = 15.0  # a stream's format may be known only at its next keyframe
_LONGEST_FILE = 120.0  # seconds without a keyframe, after which a stream is opened afresh
_JUMP = 2.0  # seconds between timestamps, from which they are checked against this computer
_DRIFT = 0.5  # seconds by which the stream may stray from this computer's clock
_MILLISECOND = Fraction(1, 1000)
_OPTIONS = {
    "rtsp_transport": "tcp",  # UDP loses packets
    "protocol_whitelist": "tcp",
    "allowed_media_types": "video",
    "fpsprobesize": "0",
    "analyzeduration": "12000000",
    "probesize": "20000000",
    "max_pixels": str(MAX_SIDE**2),
}
# Matroska holds every codec that cameras use, and reads up to the point where a kill cut it.
_WRITING = {"cluster_time_limit": "250", "flush_packets": "1"}


class StreamLost(AffrayError):
    """The message never holds the address, as FFmpeg's own does."""


class LoginRefused(StreamLost):
    pass


class StreamPacket(NamedTuple):
    content: bytes
    time: float  # in seconds from any start, in the order of showing
    key: bool
    arrived: float  # by this computer's clock, in seconds since 1970


def record_stream(address: Address, folder: Path, wanted: Callable[[], bool]) -> Iterator[Path]:
    """Record while it is `wanted`. Raises `StreamLost`, or `OSError` for the disk."""
    with _as_lost():
        timeouts = _CONNECT_SECONDS, STALL_SECONDS
        source = av.open(address.url, format="rtsp", options=_OPTIONS, timeout=timeouts)
    with source:
        video = next(iter(source.streams.video), None)
        if not (video and video.codec_context and video.width):
            raise StreamLost("It sends no picture that can be read.")
        yield from write_files(_packets(source, video, wanted), video, folder)


def write_files(
    packets: Iterable[StreamPacket], like: av.VideoStream, folder: Path
) -> Iterator[Path]:
    """Yields each file that is filled. The last is closed too, however the packets end.

    A file is named after its start, and takes the suffix `CLOSED` once it is whole.
    """
    file: _File | None = None
    ending: _File | None = None  # the one before, until it is known to need no more packets
    clock = _StreamClock()
    try:
        for packet in _steadied(packets):
            if file and packet.time < file.first.time:
                # In an open group, these are shown before the keyframe but are built on it.
                if ending:
                    ending.add_leading(file.first, packet)
                continue
            if ending:
                filled, ending = ending.close(clock), None
                yield filled
            if packet.key and (file is None or packet.time - file.first.time >= FILE_SECONDS):
                ending, file = file, _File(folder, like, packet)
            if file:
                file.add(packet)
                if packet.time - file.first.time > _LONGEST_FILE:
                    raise StreamLost("It has sent no keyframe for two minutes.")
    finally:
        for unclosed in filter(None, [ending, file]):
            unclosed.close(clock)


def start_of(path: Path) -> datetime | None:
    """None for a name that `write_files` does not give."""
    with suppress(ValueError):
        return datetime.strptime(path.stem, "%Y-%m-%dT%H-%M-%S.%f%z")
    return None


class _StreamClock:
    """Files follow on exactly, until the camera's pace has strayed from this computer's."""

    def __init__(self) -> None:
        self._offset = math.inf

    def instant(self, time: float, offset: float) -> float:
        if abs(offset - self._offset) > _DRIFT:
            self._offset = offset
        return time + self._offset


class _File:
    def __init__(self, folder: Path, like: av.VideoStream, first: StreamPacket) -> None:
        self.first = first
        self._offset = math.inf  # the packet that was least delayed tells the time best
        self._has_next_key = False
        self._path = folder / f"{_name(first.arrived)}{OPEN}"
        while self._path.exists():  # two files of a burst
            first = first._replace(arrived=first.arrived + 0.001)
            self._path = folder / f"{_name(first.arrived)}{OPEN}"
        self._output = av.open(f"file:{self._path}", "w", "matroska", container_options=_WRITING)
        self._stream = self._output.add_stream_from_template(like, opaque=True)

    def add(self, packet: StreamPacket) -> None:
        self._offset = min(self._offset, packet.arrived - packet.time)
        copy = av.Packet(packet.content)
        copy.stream, copy.time_base, copy.is_keyframe = self._stream, _MILLISECOND, packet.key
        # RTSP carries no decoding times, and Matroska stores none.
        copy.pts, copy.dts = round((packet.time - self.first.time) * 1000), 0
        self._output.mux(copy)

    def add_leading(self, key: StreamPacket, packet: StreamPacket) -> None:
        if not self._has_next_key:
            self._has_next_key = True
            self.add(key)
        if packet.time >= self.first.time:
            self.add(packet)

    def close(self, clock: _StreamClock) -> Path:
        self._output.close()
        name = _name(clock.instant(self.first.time, self._offset))
        return self._path.rename(self._path.with_name(f"{name}{CLOSED}"))


def _name(instant: float) -> str:
    start = datetime.fromtimestamp(round(instant, 3), UTC).astimezone()
    return f"{start:%Y-%m-%dT%H-%M-%S}.{start.microsecond // 1000:03}{start:%z}"


def _steadied(packets: Iterable[StreamPacket]) -> Iterator[StreamPacket]:
    """A camera whose clock is set makes its timestamps jump, though no time has passed."""
    last, shift = None, 0.0
    for packet in packets:
        if last:
            step, waited = packet.time + shift - last.time, packet.arrived - last.arrived
            if step < -_JUMP or step - waited > _JUMP:
                shift += max(waited, 0.001) - step
        yield (last := packet._replace(time=packet.time + shift))


def _packets(
    source: av.container.InputContainer, video: av.VideoStream, wanted: Callable[[], bool]
) -> Iterator[StreamPacket]:
    shown = None
    with _as_lost():
        for packet in source.demux(video):
            if not wanted():
                return
            if packet.pts is not None:
                shown = float(packet.pts * packet.time_base)
            elif shown is not None:
                shown += 0.001
            if packet.size and shown is not None:  # FFmpeg gives the very first packet no time
                yield StreamPacket(bytes(packet), shown, packet.is_keyframe, time.time())
    raise StreamLost("It ended the stream.")


@contextmanager
def _as_lost() -> Iterator[None]:
    try:
        yield
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        raise LoginRefused("It refused the user name or the password.") from None
    except av.HTTPNotFoundError:
        raise StreamLost("It has no stream at that path.") from None
    except (av.ExitError, av.TimeoutError):
        raise StreamLost("It has stalled: no picture is arriving.") from None
    except av.FFmpegError as error:
        raise StreamLost(f"It cannot be read: {error.strerror}.") from None
