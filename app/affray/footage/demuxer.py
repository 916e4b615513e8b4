"""Reading the packets of one file, read-only. Links to other files or URLs are never followed."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import av
from av.stream import Disposition

from affray.footage import dav, diagnosis
from affray.footage.content import Content
from affray.footage.track import FIRST, Track
from affray.footage.xiongmai import AsDahua

MAX_SIDE = 8192  # pixels

BARE = {"h264", "hevc", "m4v", "mjpeg", "mpegvideo"}
XIONGMAI = "xiongmai"
RECORDS = {"dhav", XIONGMAI}  # FFmpeg's timestamps are no use in these, and it cannot seek in them
# These have no seek table, and their timestamps may jump, so we seek by byte offset.
STREAMED = {*BARE, *RECORDS, "mpegts", "mpeg", "hxvs"}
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
_PACK = b"\0\0\1\xba"
_RETRIES = 1000  # failures in a row, before the rest of a file is given up


class Demuxer:
    """A container, recognised by its content alone, and the video stream of one recording."""

    def __init__(
        self, path: Path, track: Track = FIRST, *, kind: str | None = None, offset: int = 0
    ) -> None:
        self.path, self.track = path, track
        self._rewritten: AsDahua | None = None
        with ExitStack() as stack:
            self.content = stack.enter_context(Content(path, track.start, track.stop))
            self.container = stack.enter_context(self._open(kind, offset))
            self.kind = kind or self.container.format.name.partition(",")[0]
            self.videos = [
                stream
                for stream in self.container.streams.video
                if not stream.disposition & Disposition.attached_pic
            ]
            self.video = self._choose_video()
            self.sound = self._choose_sound()
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def again(self) -> "Demuxer":
        """Another of the same recording, at its start."""
        return Demuxer(self.path, self.track, kind=self.kind)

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
            except IndexError:  # how PyAV ends a file in which a stream appeared after opening
                break
            except av.FFmpegError:
                failures += 1
                if self.kind == "hxvs":  # its demuxer cannot find the next record by itself
                    position = self.content.find(b"HXVF", position + 1)
                    if position < 0:
                        break
                    self.container.seek(position, unsupported_byte_offset=True)
        self.content.check()

    def video_packets(self) -> Iterator[av.Packet]:
        return filter(self.is_video, self.packets())

    def is_video(self, packet: av.Packet) -> bool:
        """Whether a packet holds this recording's picture."""
        return packet.stream is self.video and self._is_in_channel(packet)

    def is_sound(self, packet: av.Packet) -> bool:
        return packet.stream is self.sound and self._is_in_channel(packet)

    def position(self, packet: av.Packet) -> int:
        """Where a packet lies, or -1 if it shares its place with another."""
        if (position := packet.pos) is None:
            return -1
        return self._rewritten.origins.get(position, -1) if self._rewritten else position

    def name_of(self, stream: av.VideoStream) -> int:
        """What tells a stream from the others, wherever the file is opened."""
        return stream.id if self.kind in ("mpegts", "mpeg") else stream.index

    def _is_in_channel(self, packet: av.Packet) -> bool:
        channel = self.track.channel
        return channel is None or channel == dav.channel_at(self.content, packet.pos or 0)

    def _open(self, kind: str | None, offset: int) -> av.container.InputContainer:
        if kind == XIONGMAI:
            self._rewritten, kind, offset = AsDahua(self.content, offset), "dhav", 0
        elif kind in (None, "mpeg") and self.content.at(0, 4) == _PACK:
            # FFmpeg knows mu-law sound only after Hikvision's tag, and needs no pack header.
            self.content.signature, kind = b"IMKH", "mpeg"
        try:
            return av.open(
                self._rewritten or self.content,
                "r",
                format=kind,
                options={**_OPTIONS, "skip_initial_bytes": str(offset)},
                metadata_errors="replace",
                buffer_size=1 << 17,
            )
        except (av.FFmpegError, EOFError) as error:
            raise diagnosis.unrecognised(self.path, self.content.at(0, 4096)) from error

    def _choose_video(self) -> av.VideoStream:
        """The track's stream, or else the largest."""
        self.content.check()
        if not self.videos:
            raise diagnosis.no_video(self.path, has_sound=bool(self.container.streams.audio))
        decodable = [
            stream
            for stream in self.videos
            if stream.codec_context and self.track.stream in (None, self.name_of(stream))
        ]
        if not decodable:
            raise diagnosis.undecodable(self.path)
        return max(decodable, key=lambda stream: stream.width * stream.height)

    def _choose_sound(self) -> av.AudioStream | None:
        """Where each video stream has a sound stream, they go in pairs."""
        sounds = self.container.streams.audio
        if len(sounds) == len(self.videos):
            sounds = (sounds[self.videos.index(self.video)],)
        return next((it for it in sounds if it.codec_context and it.sample_rate), None)
