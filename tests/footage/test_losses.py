"""Frames that never arrived, and streams that stop inside a frame."""

import random

import numpy as np
import pytest

from affray.core.coverage import State
from affray.footage.bits import Bits
from affray.footage.continuity import Break
from affray.footage.h264 import FrameNumbers
from affray.footage.index import read_index
from affray.footage.reader import Reader
from tests.footage.recorders import packets, remux, write
from tests.footage.test_damage import grainy, read_all
from tests.videos import number_of


def without(tmp_path, suffix, codec, lost, **options):
    whole = write(tmp_path / f"whole.{codec if suffix == 'bare' else 'mp4'}", 160, codec, **options)
    if suffix != "bare":
        return remux(whole, tmp_path / f"a.{suffix}", lost=lost)
    kept = [data for row, (data, _) in enumerate(packets(whole)) if row not in lost]
    (path := tmp_path / "a").write_bytes(b"".join(kept))
    return path


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize("suffix", ["mp4", "ts", "bare"])
@pytest.mark.parametrize("lost", [range(85, 86), range(85, 100), range(80, 81), range(75, 90)])
def test_lost_frames_spoil_the_rest_up_to_a_keyframe(tmp_path, codec, suffix, lost):
    index = read_index(without(tmp_path, suffix, codec, lost, gop=40))
    assert [(gap.state, *gap.span) for gap in index.gaps] == [
        (State.UNREADABLE, pytest.approx(lost.start / 10), 12)
    ]
    assert read_all(index.path).duration == 16


def test_a_loss_that_takes_the_frame_counter_just_around(tmp_path):
    index = read_index(without(tmp_path, "mp4", "h264", range(85, 101), gop=40))
    assert [gap.span for gap in index.gaps] == [(8.5, 12)]
    paused = np.r_[0:8.5:0.1, 10.1:17:0.1]  # the same stamps, from a camera that lost nothing
    assert read_index(write(tmp_path / "b.mp4", gop=40, times=paused)).gaps == []


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize(
    "params", ["open-gop=0", "open-gop=1", "b-pyramid=0:ref=3", "intra-refresh=1"]
)
def test_whatever_is_lost_no_picture_is_wrong(tmp_path, codec, params):
    b_frames = 0 if "refresh" in params else 3
    whole = write(tmp_path / "whole.mkv", 70, codec, b_frames=b_frames, params=params)
    with Reader(read_index(whole)) as reader:
        true = [picture.luma().copy() for picture in reader.pictures(range(70))]
    chance = random.Random(0)
    for first in chance.sample(range(5, 50), 10):
        lost = range(first, first + chance.choice([1, 1, 2, 5]))
        index = read_index(remux(whole, tmp_path / "a.mkv", lost=lost))
        with Reader(index) as reader:
            for picture in reader.pictures(range(len(index.times))):
                assert np.array_equal(picture.luma(), true[round(picture.time * 10)]), lost


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_losing_frames_that_nothing_is_built_on_is_no_damage(tmp_path, codec):
    whole = write(tmp_path / "whole.mp4", 60, codec, b_frames=1, params="b-pyramid=0:open-gop=0")
    numbers = read_index(whole).rows["number"]
    lost = np.flatnonzero(np.diff(numbers, prepend=0) < 0)[3:20].tolist()
    assert read_all(remux(whole, tmp_path / "a.mp4", lost=lost)).gaps == []


@pytest.mark.parametrize(
    ("codec", "params"),
    [
        ("h264", "tff=1:open-gop=1"),
        ("h264", "slices=3:cabac=0:cqm=jvt"),
        ("h264", "b-pyramid=strict:ref=6:weightp=2"),
        ("hevc", "temporal-layers=3"),
        ("hevc", "scaling-list=default:ref=4:repeat-headers=1"),
        ("hevc", "log2-max-poc-lsb=4:radl=1:open-gop=0"),
    ],
)
@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_valid_streams_show_no_loss(tmp_path, codec, params, suffix):
    path = write(tmp_path / f"a.{suffix}", 90, codec, gop=41, b_frames=3, params=params)
    assert read_index(path).gaps == []
    assert read_index(remux(path, tmp_path / "b.mp4", lost=range(49, 55))).problem


def unit(header, *fields):
    """A NAL unit. A number is written in Exp-Golomb code, and a string is bits as they are."""
    bits = "".join(
        it if isinstance(it, str) else f"{it + 1:b}".zfill(2 * (it + 1).bit_length() - 1)
        for it in fields
    )
    return bytes([header]) + int((bits + "1").ljust(96, "0"), 2).to_bytes(12)


def breaks(numbers, *, gaps="0", references=1, fields=False, restart=None):
    """What the headers of an IDR slice, and of P slices with these frame numbers, show."""
    stream, field = FrameNumbers(), "10" * fields
    size = 11, 8, "00" if fields else "1"
    stream.follow(unit(0x67, f"{66:08b}{30:016b}", 0, 0, 2, references, gaps, *size))
    stream.follow(unit(0x68, 0, 0, "00", 0, 0, 0, "000", 0, 0, 0, "000"))
    stream.follow(unit(0x65, 0, 7, 0, "0000", field))
    found = []
    for place, number in enumerate(numbers):
        marking = ("1", 1, 0, 5, 0) if place == restart else ("0",)
        found.append(stream.follow(unit(0x41, 0, 5, 0, f"{number:04b}", field, "00", *marking)))
    return [it.kind for it in found if it.kind]


def test_what_h264_allows_of_its_frame_numbers():
    assert breaks([1, 2, 4]) == breaks([1, 2, 2]) == breaks([1, 2, 3, 1]) == [Break.CERTAIN]
    assert breaks([1, 2, 3, 1], restart=2) == []
    assert breaks([0, 1, 1, 2, 2], fields=True) == []
    assert breaks([2, 4, 6], gaps="1", references=2) == []
    assert breaks([1, 5], gaps="1") == [Break.POSSIBLE]
    assert breaks([0, 0, 0]) == []


def test_a_header_that_ends_too_soon():
    with pytest.raises(ValueError, match="negative shift"):
        Bits(b"\0\1").golomb()


def test_two_streams_in_turn_are_not_blended(tmp_path):
    streams = [
        packets(write(tmp_path / f"{n}.h264", 40, draw=it)) for n, it in enumerate([grainy] * 2)
    ]
    (path := tmp_path / "a").write_bytes(
        b"".join(data for pair in zip(*streams, strict=True) for data, _ in pair)
    )
    index = read_index(path)
    assert sum(gap.span.length for gap in index.gaps) > 0.8 * index.duration
    assert index.problem


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [
        *((codec, suffix) for codec in ("h264", "hevc") for suffix in (codec, "mpg", "ts")),
        *[("mpeg2video", "mpg"), ("mpeg2video", "m2v"), ("mjpeg", "mjpeg")],
    ],
)
@pytest.mark.parametrize("b_frames", [0, 2])
def test_a_stream_cut_inside_a_frame(tmp_path, codec, suffix, b_frames):
    path = write(
        tmp_path / f"a.{suffix}", 50, codec, b_frames=b_frames * (codec != "mjpeg"), draw=grainy
    )
    data, whole = path.read_bytes(), read_index(path)
    assert whole.problem is None
    block = {"mpg": 2048, "ts": 188}.get(suffix, 1)  # so that no header shows the cut
    for row in np.flatnonzero(whole.rows["position"] > 0)[[-2, -7, -10]]:
        cut = int(whole.rows["position"][row] + whole.rows["size"][row] // 2)
        path.write_bytes(data[: cut - cut % -block])
        assert "cut short" in read_index(path).problem


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_stream_cut_among_the_headers_of_a_frame(tmp_path, codec):
    path = write(tmp_path / f"a.{codec}", 30, codec, params="repeat-headers=1")
    path.write_bytes(path.read_bytes()[: read_index(path).rows["position"][20] + 33])
    assert "cut short" in read_index(path).problem


@pytest.mark.parametrize("suffix", ["mpg", "dav", "xm", "h264"])
@pytest.mark.parametrize("blank", [b"\0", b"\xff"])
def test_a_file_of_fixed_size_is_whole_if_its_last_frame_is(tmp_path, suffix, blank):
    path = write(tmp_path / f"a.{suffix}", 50, draw=grainy)
    data = path.read_bytes()
    path.write_bytes(data.ljust(1 << 20, blank))
    index = read_index(path)
    assert (index.problem, index.duration) == (None, 5)
    with Reader(index) as reader:
        assert number_of(reader.picture(49).rgb()) == 49
    path.write_bytes(data[: len(data) * 3 // 4].ljust(1 << 20, blank))
    assert read_all(path).problem


def test_real_footage_shows_no_loss_and_no_second_camera(footage):
    for path in random.Random(0).sample(sorted(footage.rglob("*.mp4")), 30):
        index = read_index(path)
        assert (index.problem, index.further, index.notes) == (None, (), ()), path
