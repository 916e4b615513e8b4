"""Unusual pixel formats give true pictures, wherever reading starts."""

import av
import numpy as np
import pytest

from affray.core.span import Span
from affray.footage.index import Overrides, read_index
from affray.footage.reader import Reader
from tests.videos import number_of, numbered


def write(path, codec, pixel_format, frame_of):
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, 10, width=192, height=144, pix_fmt=pixel_format)
        for number in range(30):
            file.mux(video.encode(frame_of(number)))
        file.mux(video.encode(None))
    return path


def check(path):
    index = read_index(path)
    with Reader(index) as reader:
        for number in (27, 3, 14):
            picture = reader.picture(number)
            assert np.abs(picture.rgb()[..., 1].astype(int) - numbered(number)).mean() < 8
            assert number_of(picture.luma()) == number
        assert number_of(reader.keyframe(-1).rgb()) == index.keyframes[-1]
    excerpt = index.excerpt(Span(2.5, 3))
    with Reader(excerpt) as reader:
        lumas = reader.luma(excerpt.frames_in(Span(2.5, 3)))
        assert [number_of(luma) for _, luma in lumas] == [*range(25, 30)]
    with Reader(read_index(path, Overrides(rotation=90))) as reader:
        assert number_of(np.rot90(reader.picture(21).rgb())) == 21


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [("rawvideo", "avi"), ("rawvideo", "mov"), ("png", "avi"), ("msrle", "avi")],
)
@pytest.mark.parametrize("changes", [False, True])
def test_a_palette(tmp_path, codec, suffix, changes):
    def frame_of(number):
        shift = 40 + 70 * (number // 10) * (changes and suffix == "avi")
        palette = np.full((256, 4), 255, np.uint8)
        palette[:, 1:] = ((np.arange(256) - shift) % 256)[:, None]
        return av.VideoFrame.from_ndarray((numbered(number) + np.uint8(shift), palette), "pal8")

    check(write(tmp_path / f"a.{suffix}", codec, "pal8", frame_of))


@pytest.mark.parametrize(
    ("codec", "pixel_format", "suffix"),
    [
        *(("rawvideo", it, "avi") for it in ("bgr24", "rgb555le", "yuyv422", "gray", "nv12")),
        *(("ffv1", it, "mkv") for it in ("gray16le", "yuv410p", "yuv411p", "yuva420p", "gbrp10le")),
        *(("libx264", it, "mp4") for it in ("yuv420p10le", "yuv444p", "gray")),
        *[("libx264rgb", "rgb24", "mkv"), ("mjpeg", "yuvj422p", "avi"), ("png", "rgba", "mov")],
    ],
)
def test_other_formats(tmp_path, codec, pixel_format, suffix):
    def frame_of(number):
        frame = av.VideoFrame.from_ndarray(np.dstack([numbered(number)] * 3), "rgb24")
        return frame.reformat(format=pixel_format)

    check(write(tmp_path / f"a.{suffix}", codec, pixel_format, frame_of))
