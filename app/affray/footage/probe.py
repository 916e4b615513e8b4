"""Reading a file's format and first picture from its start."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import cast

import av

from affray.core.errors import AffrayError
from affray.footage import diagnosis, layout
from affray.footage.demuxer import BARE, MAX_SIDE, Demuxer
from affray.footage.picture import Picture, Shape
from affray.footage.track import FIRST, Track

_SEARCH_PACKETS = 10_000  # for a first picture: several of a smart codec's keyframe intervals


@dataclass(frozen=True)
class Overrides:
    """The reviewer's corrections to a file that states nothing, or something wrong."""

    aspect: float | None = None  # width over height, as shown
    rotation: int | None = None  # degrees clockwise, in place of the file's own
    rate: float | None = None  # frames a second

    def __post_init__(self) -> None:
        if self.aspect is not None and not 0.1 <= self.aspect <= 10:
            raise AffrayError("The picture's shape must be between 1:10 and 10:1.")
        if self.rotation not in (None, 0, 90, 180, 270):
            raise AffrayError("The rotation must be 0, 90, 180 or 270 degrees.")
        if self.rate is not None and not 0.01 <= self.rate <= 500:
            raise AffrayError("The frame rate must be between 0.01 and 500 frames a second.")


NO_OVERRIDES = Overrides()


@dataclass(frozen=True)
class Format:
    """A recording's format, as the file states it."""

    container: str  # FFmpeg's short names
    codec: str
    stored_size: tuple[int, int]
    pixel_shape: float  # a pixel's width over its height
    rotation: int  # degrees clockwise
    interlaced: bool
    rate: float | None
    sound: str | None  # its codec
    strict: bool  # whether its first keyframe decodes with strict error checking
    codec_rate: float | None = None  # in the codec's own header

    def __str__(self) -> str:
        container = {"mov": "mp4", "mpeg": "program stream"}.get(self.container, self.container)
        parts = [
            f"{self.codec} in {'a bare stream' if self.container in BARE else container}",
            "{}×{}".format(*self.stored_size),
            "interlaced" * self.interlaced,
            f"{self.sound} sound" if self.sound else "no sound",
        ]
        return ", ".join(filter(None, parts))

    def shape(self, overrides: Overrides) -> Shape:
        rotation = self.rotation if overrides.rotation is None else overrides.rotation
        width, height = self.stored_size
        aspect = width * self.pixel_shape / height
        if rotation % 180:
            width, height, aspect = height, width, 1 / aspect
        aspect = overrides.aspect or aspect
        # Stretch the short side rather than squeeze the long one, so that no detail is lost.
        size = max(width, round(height * aspect)), max(height, round(width / aspect))
        return Shape(size, rotation)


def first_picture(path: Path, overrides: Overrides = NO_OVERRIDES, track: Track = FIRST) -> Picture:
    """The first picture that can be decoded. This is quick, since the file is not indexed."""
    track, kind = layout.find_records(path, track)
    with Demuxer(path, track, kind=kind) as demuxer:
        stated, frames = probe(demuxer)
        return Picture(0, 0.0, stated.shape(overrides), next(frames))


def probe(demuxer: Demuxer) -> tuple[Format, Iterator[av.VideoFrame]]:
    """Read a newly opened file as far as its first picture. The frames go on from that one."""
    video = demuxer.video
    _check_size(demuxer.path, video.width, video.height)
    decoder = video.codec_context
    if demuxer.kind in BARE:  # the demuxer's own decoder would report a made-up frame rate
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(decoder.name, "r"))
    decoder.thread_count = 1
    decoder.options = {"max_pixels": str(MAX_SIDE**2)}
    keys: list[av.Packet] = []
    frames = _frames(demuxer, decoder, keys)
    if (frame := next(frames, None)) is None:
        raise diagnosis.undecodable(demuxer.path)
    _check_size(demuxer.path, frame.width, frame.height)
    rate = decoder.framerate if demuxer.kind in BARE else video.guessed_rate
    pixel_shape = float(video.sample_aspect_ratio or 1)
    sound, codec_rate = demuxer.sound, decoder.framerate
    stated = Format(
        container=demuxer.kind,
        codec=decoder.codec.canonical_name,
        stored_size=(frame.width, frame.height),
        pixel_shape=pixel_shape if 0.25 <= pixel_shape <= 4 else 1.0,
        rotation=round(-frame.rotation / 90) % 4 * 90,
        interlaced=frame.interlaced_frame,
        rate=float(rate) if rate and rate <= 500 else None,
        sound=sound.codec_context.codec.canonical_name if sound else None,
        strict=decoder.name == "hevc" and _decodes_strictly(video, keys),
        codec_rate=float(codec_rate) if codec_rate and 1 <= codec_rate <= 120 else None,
    )
    return stated, chain([frame], frames)


def _decodes_strictly(video: av.VideoStream, packets: list[av.Packet]) -> bool:
    """Whether the packets decode with strict error checking.

    The H.265 decoder reports damage only in strict mode, but that mode rejects some vendors' SEI.
    """
    decoder = av.VideoCodecContext.create("hevc", "r")
    decoder.extradata, decoder.thread_count = video.codec_context.extradata, 1
    decoder.options = {"err_detect": "explode", "skip_loop_filter": "all"}
    try:
        for packet in packets:
            decoder.decode(packet)
    except av.FFmpegError:
        return False
    return True


def _frames(
    demuxer: Demuxer, decoder: av.VideoCodecContext, keys: list[av.Packet]
) -> Iterator[av.VideoFrame]:
    """Decode from the start, and keep the latest keyframe's packet in `keys`."""
    for packet in islice(demuxer.video_packets(), _SEARCH_PACKETS):
        keys[:] = [packet] if packet.is_keyframe else keys
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)
    with suppress(av.FFmpegError):
        yield from decoder.decode(None)


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise AffrayError(
            f"{path.name} has a picture of {width}×{height}. The limit is {MAX_SIDE} pixels a side."
        )
