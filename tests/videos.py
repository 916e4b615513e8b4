"""Small videos in which every frame shows its own number, as in tests/recorder-files."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

BARS = 12
_BAR_SHARE = 8  # the bars take an eighth of the picture's height
_MUXERS = {".264": "h264", ".265": "hevc", ".mpg": "vob"}


def numbered(number: int, size: tuple[int, int] = (192, 144)) -> np.ndarray:
    """A grey picture with a moving square, under bars that spell its number."""
    width, height = size
    picture = np.full((height, width), 110, np.uint8)
    left, side = number * 3 % (width - height // 4), height // 4
    picture[height // 2 : height // 2 + side, left : left + side] = 220
    bits = number >> (np.arange(width) * BARS // width) & 1
    picture[: height // _BAR_SHARE] = bits * 255
    return picture


def number_of(picture: np.ndarray, bars: int = BARS) -> int:
    """Read the bars of an upright picture, grey or coloured, of any size."""
    height, width = picture.shape[:2]
    row = picture[height // (4 * _BAR_SHARE)]
    middles = (np.arange(bars) * 2 + 1) * width // (2 * bars)
    return sum(int(np.mean(row[x]) > 127) << bit for bit, x in enumerate(middles))


def write_video(
    path: Path,
    frames: int = 100,
    *,
    rate: int = 10,
    size: tuple[int, int] = (192, 144),
    codec: str = "libx264",
    gop: int = 20,
    b_frames: int = 0,
    params: str = "",
    times: Iterable[float] | None = None,
    sound: str | None = None,
    draw: Callable[[int, tuple[int, int]], np.ndarray] = numbered,
) -> Path:
    """Write a video in the container that its suffix names.

    `params` go to x264 or x265. `times` replace the even spacing. `sound` names a codec, and gives
    a tone in the odd seconds and silence in the even ones.
    """
    times = [number / rate for number in range(frames)] if times is None else list(times)
    tick = Fraction(1, rate if np.allclose(np.diff(times), 1 / rate) else 1000)
    with av.open(str(path), "w", format=_MUXERS.get(path.suffix)) as container:
        video = container.add_stream(codec, rate, _options(codec, gop, b_frames, params))
        video.width, video.height = size
        video.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        video.codec_context.time_base = tick
        video.codec_context.thread_count = 1
        audio = container.add_stream(sound, 8000, layout="mono") if sound else None
        for number, (time, end) in enumerate(
            zip(times, [*times[1:], times[-1] + 1 / rate], strict=True)
        ):
            pixels = draw(number, size)
            frame = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")
            frame = frame.reformat(format=video.pix_fmt, dst_color_range="MPEG")
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(video.encode(frame))
            if audio:
                container.mux(audio.encode(_beeps(round(time * 8000), round(end * 8000))))
        for stream in container.streams:
            container.mux(stream.encode(None))
    return path


def _options(codec: str, gop: int, b_frames: int, params: str) -> dict[str, str]:
    shared = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={b_frames}:b-adapt=0"
    if codec == "libx264":
        return {"preset": "veryfast", "x264-params": f"{shared}:{params}"}
    if codec == "libx265":
        quiet = "log-level=none:pools=none:frame-threads=1"
        return {"preset": "ultrafast", "x265-params": f"{shared}:{quiet}:{params}"}
    return {"g": str(gop), "bf": str(b_frames)}


def _beeps(first: int, stop: int) -> av.AudioFrame:
    seconds = np.arange(first, stop) / 8000
    samples = np.sin(2 * np.pi * 440 * seconds) * 12_000 * (seconds.astype(int) % 2)
    frame = av.AudioFrame.from_ndarray(samples.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 8000, first, Fraction(1, 8000)
    return frame
