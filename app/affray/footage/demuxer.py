"""Reading the packets of one file, read-only. Links to other files or URLs are never followed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import av
from av.stream import Disposition

from affray.footage import diagnosis
from affray.footage.identity import Identity

MAX_SIDE = 8192  # pixels

BARE = {"h264", "hevc", "m4v", "mjpeg", "mpegvideo"}
# These have no seek table, and their timestamps may jump, so we seek by byte offset.
STREAMED = {*BARE, "mpegts", "mpeg", "dhav", "hxvs"}
_OTHER_FORMATS = {
    "mov",
    "matroska",
    "avi",
    "asf",
    "flv",
    "ogg",
    "mxf",
    "nut",
    "ivf",
    "ifv",
    "mpjpeg",
}
_OPTIONS = {
    # Playlist formats and all protocols are disallowed, so FFmpeg cannot follow a link.
    "format_whitelist": ",".join(STREAMED | _OTHER_FORMATS),
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_SIDE**2),
}
_RETRIES = 1000  # failures in a row, before the rest of a file is given up


class Demuxer:
    """A container, recognised by its content alone, and its main video stream."""

    def __init__(self, path: Path, *, kind: str | None = None, offset: int = 0) -> None:
        self.path, self.size = path, Identity.of(path).size
        with ExitStack() as stack:
            self._file = _ContentOnlyFile(path)
            stack.callback(self._file.close)
            self.container = stack.enter_context(self._open(kind, offset))
            self.kind = self.container.format.name.partition(",")[0]
            self.videos = [
                stream
                for stream in self.container.streams.video
                if not stream.disposition & Disposition.attached_pic
            ]
            self.video = self._main_video()
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def packets(self) -> Iterator[av.Packet]:
        """The packets of every stream from here on, carrying on past damage."""
        position = failures = 0
        while failures < _RETRIES:
            try:
                for packet in self.container.demux():
                    if packet.size:
                        position, failures = packet.pos or position, 0
                        yield packet
                break
            except av.FFmpegError:
                failures += 1
                if self.kind == "hxvs":  # its demuxer cannot find the next record by itself
                    position = self._find(b"HXVF", after=position)
                    if position < 0:
                        break
                    self.container.seek(position, unsupported_byte_offset=True)
        self._file.check()

    def read(self, position: int, count: int) -> bytes:
        """Raw bytes, without disturbing the demuxer."""
        back = self._file.tell()
        self._file.seek(position)
        data = self._file.read(count)
        self._file.seek(back)
        self._file.check()
        return data

    def _find(self, tag: bytes, after: int) -> int:
        position = after + 1
        while len(block := self.read(position, 1 << 16)) >= len(tag):
            if tag in block:
                return position + block.index(tag)
            position += len(block) - len(tag) + 1
        return -1

    def _open(self, kind: str | None, offset: int) -> av.container.InputContainer:
        try:
            return av.open(
                self._file,
                "r",
                format=kind,
                options={**_OPTIONS, "skip_initial_bytes": str(offset)},
                metadata_errors="replace",
                buffer_size=1 << 17,
            )
        except (av.FFmpegError, EOFError) as error:
            raise diagnosis.unrecognised(self.path, self.read(0, 4096)) from error

    def _main_video(self) -> av.VideoStream:
        self._file.check()
        if not self.videos:
            raise diagnosis.no_video(self.path, has_sound=bool(self.container.streams.audio))
        decodable = [stream for stream in self.videos if stream.codec_context]
        if not decodable:
            raise diagnosis.undecodable(self.path)
        return max(decodable, key=lambda stream: stream.width * stream.height)


class _ContentOnlyFile:
    """A file object that hides its name, so that FFmpeg detects the format from content alone.

    FFmpeg would treat a read error as the end of the file, so the error is kept for `check`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._failure: OSError | None = None
        if not path.is_file() or not path.stat().st_size:
            raise diagnosis.empty(path)
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise diagnosis.unreachable(path, error) from error
        self.tell, self.close = self._file.tell, self._file.close

    def read(self, count: int) -> bytes:
        try:
            return self._file.read(count)
        except OSError as error:
            self._failure = error
            return b""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError:  # a damaged file can give an invalid offset
            return -1

    def check(self) -> None:
        if self._failure:
            raise diagnosis.unreachable(self._path, self._failure)
