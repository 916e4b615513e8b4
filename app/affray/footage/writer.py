"""Writing an MP4 that any player opens: H.264 pictures at their own times, and AAC sound."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, VideoReformatter

from affray.footage.frame_index import Index

FFMPEG = av.ffmpeg_version_info
TICK = Fraction(1, 90_000)
X264 = {"crf": "18", "preset": "veryfast", "bf": "0"}  # reordered frames would need an edit list
KEYFRAME_SECONDS = 2
_AAC_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_SMPTE170M = 6  # the matrix by which FFmpeg turns RGB into YUV

Layout = tuple[int, int]
"""Samples a second, and channels."""


def ticks(time: float) -> int:
    return round(time * TICK.denominator)


def create(path: Path, kind: str) -> av.container.OutputContainer:
    options = {"movflags": "+faststart"} if kind == "mp4" else {}
    return av.open(f"file:{path}", "w", kind, container_options=options)


def sound_layout(index: Index) -> Layout | None:
    """The layout closest to the recording's own that every player supports."""
    if not index.format.sound:
        return None
    with index.open() as demuxer:
        if (stream := demuxer.sound) is None:
            return None
        return stream.rate if stream.rate in _AAC_RATES else 48_000, min(stream.channels, 2)


class SoundTrack:
    """A file's AAC sound. Without a layout there is none."""

    def __init__(self, file: av.container.OutputContainer, layout: Layout | None) -> None:
        self._file = file
        self._samples = 0
        self._stream = None
        if layout:
            rate, channels = layout
            self._stream = file.add_stream("aac", rate, layout=("mono", "stereo")[channels - 1])
            self._stream.bit_rate = channels * min(4 * rate, 96_000)

    def feed(self, blocks: Iterator[np.ndarray], until: float) -> None:
        """Take (n, channels) int16 blocks until the sound has caught up with the picture."""
        while self._stream and self._samples < until * self._stream.rate:
            if (samples := next(blocks, None)) is None:
                return
            block = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", self._stream.layout)
            block.sample_rate, block.pts = self._stream.rate, self._samples
            self._samples += len(samples)
            self._file.mux(self._stream.encode(block))

    def finish(self) -> None:
        if self._stream:
            self._file.mux(self._stream.encode(None))


class Mp4Writer:
    """Takes pictures in order of time. The file is complete once the `with` block succeeds."""

    def __init__(
        self, path: Path, size: tuple[int, int], rate: float, sound: Layout | None = None
    ) -> None:
        """`rate` is the usual number of frames a second."""
        self._file = create(path, "mp4")
        self._video = self._file.add_stream(
            "libx264", Fraction(max(rate, 1)).limit_denominator(1001), X264
        )
        self._video.width, self._video.height = (side + side % 2 for side in size)
        self._video.pix_fmt = "yuv420p"
        self._video.time_base = self._video.codec_context.time_base = TICK
        self._video.codec_context.gop_size = max(1, round(KEYFRAME_SECONDS * rate))
        self._video.codec_context.thread_type = "AUTO"
        self._reformatter = VideoReformatter()
        self._lengths: dict[int | None, int] = {}
        self.sound = SoundTrack(self._file, sound)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        with self._file:
            if failure is None:
                self._encode(None)
                self.sound.finish()

    def add(self, picture: np.ndarray | av.VideoFrame, start: float, end: float) -> None:
        """Show a decoded frame, or an (h, w, 3) RGB array, from `start` to `end`."""
        frame = self._reformatter.reformat(
            _from_rgb(picture) if isinstance(picture, np.ndarray) else picture,
            format="yuv420p",
            dst_color_range=ColorRange.MPEG,
        )
        if not self._video.codec_context.is_open:
            self._video.codec_context.colorspace = frame.colorspace
        number = frame.pts  # restored below, since the reader may still identify the frame by it
        frame.pts, frame.time_base, frame.pict_type = ticks(start), TICK, PictureType.NONE
        self._lengths[frame.pts] = ticks(end) - frame.pts
        self._encode(frame)
        frame.pts = number

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = self._lengths.pop(packet.pts)
            self._file.mux(packet)


def _from_rgb(picture: np.ndarray) -> av.VideoFrame:
    """H.264 needs even sides: an odd one is padded, since scaling would blur the picture."""
    height, width, _ = picture.shape
    if height % 2 or width % 2:
        picture = np.pad(picture, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
    frame.colorspace, frame.color_range = _SMPTE170M, ColorRange.JPEG
    return frame
