"""Writing an MP4 that any player opens: H.264 pictures at their own times, and AAC sound."""

from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, VideoReformatter

TICK = Fraction(1, 90_000)
X264 = {"crf": "18", "preset": "veryfast", "bf": "0"}  # reordering would need an edit list
_SMPTE170M = 6  # the matrix by which FFmpeg turns RGB into YUV


def ticks(time: float) -> int:
    return round(time * TICK.denominator)


class Mp4Writer:
    """Takes pictures in order of time. The file is whole once the `with` block ends well."""

    def __init__(
        self, path: Path, size: tuple[int, int], rate: float, sound: tuple[int, int] | None = None
    ) -> None:
        """`rate` is the usual frames a second. `sound` is the sample rate and channel count."""
        self._file = av.open(
            f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}
        )
        self._video = self._file.add_stream("libx264", Fraction(rate).limit_denominator(1001), X264)
        self._video.width, self._video.height = (side + side % 2 for side in size)
        self._video.pix_fmt = "yuv420p"
        self._video.time_base = self._video.codec_context.time_base = TICK
        self._video.codec_context.gop_size = max(1, round(2 * rate))
        self._video.codec_context.thread_type = "AUTO"
        self._reformatter = VideoReformatter()
        self._lengths: dict[int | None, int] = {}
        self._samples = 0
        if sound:
            self._audio = self._file.add_stream("aac", sound[0], layout=f"{sound[1]}c")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._file:
            if error is None:
                self._encode(None)
                if self._samples:
                    self._file.mux(self._audio.encode(None))

    def add(self, picture: np.ndarray | av.VideoFrame, start: float, end: float) -> None:
        """Show a decoded frame, or an (h, w, 3) RGB array, from `start` to `end`."""
        if isinstance(picture, np.ndarray):
            picture = self._from_rgb(picture)
        frame = self._reformatter.reformat(
            picture, self._video.width, self._video.height, "yuv420p",
            dst_color_range=ColorRange.MPEG,
        )  # fmt: skip
        if not self._video.codec_context.is_open:
            self._video.codec_context.colorspace = frame.colorspace
        frame.pts, frame.time_base, frame.pict_type = ticks(start), TICK, PictureType.NONE
        self._lengths[frame.pts] = ticks(end) - frame.pts
        self._encode(frame)

    def add_sound(self, samples: np.ndarray) -> None:
        """Append (n, channels) int16 samples."""
        block = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", self._audio.layout.name)
        block.sample_rate, block.pts = self._audio.rate, self._samples
        self._samples += len(samples)
        self._file.mux(self._audio.encode(block))

    def _from_rgb(self, picture: np.ndarray) -> av.VideoFrame:
        """H.264 needs even sides: an odd one is padded, since scaling would blur the picture."""
        height, width, _ = picture.shape
        if height % 2 or width % 2:
            picture = np.pad(picture, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        frame.colorspace, frame.color_range = _SMPTE170M, ColorRange.JPEG
        return frame

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = self._lengths.pop(packet.pts)
            self._file.mux(packet)
