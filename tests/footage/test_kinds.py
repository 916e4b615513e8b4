"""Every container, with either codec, with and without B-frames and open groups of pictures."""

import random
from datetime import timedelta

import numpy as np
import pytest

from affray.case.clock import CorrectedClock
from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.footage.index import Overrides, read_index
from affray.footage.reader import Reader
from tests.footage import recorders
from tests.footage.recorders import remux, write
from tests.videos import number_of, numbered

KINDS = [
    *(
        (codec, suffix, b_frames)
        for codec in ("h264", "hevc")
        for suffix in ("mp4", "mkv", "ts", "mpg", "dav", "hx", "xm", codec)
        for b_frames in (0, 3)
    ),
    *[("h264", "mov", 3), ("h264", "avi", 3), ("h264", "asf", 3), ("h264", "flv", 3)],
    *[("mpeg4", "avi", 2), ("mjpeg", "avi", 0), ("wmv2", "asf", 0), ("mpeg2video", "mpg", 2)],
]


def recorder_time(index, time):
    return CorrectedClock(index.clock.pieces, index.clock.origin, 0.0, None).recorder(time)


def numbers(path, overrides=Overrides()):  # noqa: B008
    index = read_index(path, overrides)
    with Reader(index) as reader:
        return [number_of(luma) for _, luma in reader.luma(range(len(index.times)))]


@pytest.mark.parametrize(("codec", "suffix", "b_frames"), KINDS)
def test_any_frame_is_exact(tmp_path, monkeypatch, codec, suffix, b_frames):
    monkeypatch.setattr("affray.footage.cursor._NEAR_ROWS", 30)  # so that a short file has to seek
    written = write(tmp_path / f"a.{suffix}", 120, codec, b_frames=b_frames, params="open-gop=1")
    index = read_index(written.rename(tmp_path / "misnamed.txt"))
    assert index.times == pytest.approx(np.arange(120) / 10)
    assert (index.duration, index.gaps, index.warnings) == (12, [], [])
    with Reader(index) as reader:
        for number in random.Random(1).sample(range(120), 20):
            assert number_of(reader.picture(number).rgb()) == number
        assert [number_of(luma) for _, luma in reader.luma(range(1, 120, 3))] == [*range(1, 120, 3)]
        assert number_of(reader.picture(117).rgb()) == 117  # it was passed over just now
        assert number_of(reader.keyframe(2).rgb()) == index.keyframes[2]
    excerpt = index.excerpt(Span(9, 10))
    with Reader(excerpt) as reader:
        lumas = reader.luma(excerpt.frames_in(Span(9, 10)))
        assert [number_of(luma) for _, luma in lumas] == [*range(90, 100)]


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize(("second_start", "resumes"), [(100, 4), (1000, 4), (1604, 604)])
def test_timestamps_that_jump_among_b_frames(tmp_path, codec, second_start, resumes):
    halves = [
        write(
            tmp_path / f"{first}.ts",
            codec=codec,
            b_frames=3,
            times=start + np.arange(40) / 10,
            draw=lambda number, size, first=first: numbered(first + number, size),
        ).read_bytes()
        for first, start in [(0, 1000), (40, second_start)]
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(halves))
    index = read_index(path)
    assert index.times == pytest.approx(np.r_[0:4:0.1, resumes + np.arange(40) / 10])
    assert [gap[:3] for gap in index.gaps] == [(4, 604, State.NOT_RECORDED)] * (resumes > 4)
    assert numbers(path) == [*range(80)]


def test_an_edit_list_hides_its_lead_in(tmp_path):
    def earlier(packet, _):
        packet.pts, packet.dts = (
            t - int(0.7 / packet.time_base + 0.5) for t in (packet.pts, packet.dts)
        )

    path = remux(write(tmp_path / "a.mp4", 50, b_frames=2), tmp_path / "cut.mp4", earlier)
    assert numbers(path) == [*range(7, 50)]
    assert (read_index(path).duration, read_index(path).problem) == (4.3, None)


def test_a_picture_refreshed_in_strips(tmp_path):
    index = read_index(write(tmp_path / "a.mkv", 100, params="intra-refresh=1"))
    with Reader(index) as reader:
        assert [number_of(reader.picture(n).rgb()) for n in (83, 62, 41)] == [83, 62, 41]


def test_metadata_that_a_strict_decoder_refuses_is_not_damage(tmp_path):
    path = write(tmp_path / "a.hevc", 60, "hevc", params="open-gop=0:info=0")
    slice_start, cut_sei = b"\0\0\1\x28\1", b"\0\0\1\x4e\1\5\x70abc\x80"
    assert slice_start in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(slice_start, cut_sei + slice_start))
    assert numbers(path) == [*range(60)]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_rotation_is_honoured_and_can_be_overridden(tmp_path, turn):
    def on_its_side(number, _):
        return np.ascontiguousarray(np.rot90(numbered(number), turn // 90))

    size = (192, 144) if turn == 180 else (144, 192)
    plain = write(tmp_path / "a.mp4", 20, size=size, draw=on_its_side)
    marked = remux(plain, tmp_path / "b.mp4", lambda _, stream: stream.set_display_rotation(-turn))
    for index in (read_index(marked), read_index(plain, Overrides(rotation=turn))):
        with Reader(index) as reader:
            picture = reader.picture(13)
        assert index.size == picture.rgb().shape[1::-1] == (192, 144)
        assert number_of(picture.rgb()) == number_of(picture.luma()) == 13


def test_shape_can_be_overridden(tmp_path):
    index = read_index(write(tmp_path / "a.mp4", 5, size=(96, 108)), Overrides(aspect=16 / 9))
    with Reader(index) as reader:
        assert reader.picture(3).rgb().shape == (108, 192, 3)


def test_an_interlaced_frame_shows_one_moment(tmp_path):
    def woven(number, size):
        picture = numbered(2 * number, size)
        picture[1::2] = numbered(2 * number + 1, size)[1::2]
        return picture

    index = read_index(write(tmp_path / "a.ts", 20, params="tff=1:qp=10", draw=woven))
    with Reader(index) as reader:
        picture = reader.picture(5)
    assert (index.format.interlaced, index.size) == (True, (192, 144))
    for pixels in (picture.rgb(), picture.luma()):
        assert pixels[:6, 8].max() < 40  # the lowest bar is white only in the other field
        assert number_of(pixels) == 10


def test_a_rate_that_is_assumed_or_overridden_is_said_so(tmp_path):
    path = write(tmp_path / "a.hevc", 50, "hevc", params="vui-timing-info=0")
    assumed, overridden = read_index(path), read_index(path, Overrides(rate=12.5))
    assert (assumed.duration, overridden.duration) == (2, 4)
    assert "assumed" in assumed.warnings[0]
    assert "overridden" in overridden.warnings[0]


def test_a_printed_time_names_its_frame(tmp_path):
    index = read_index(write(tmp_path / "a.mp4", 60, rate=30))
    assert [index.frame_at(round(time, 3)) for time in index.times] == [*range(60)]
    assert index.frames_in(Span(0.333, 0.667)) == range(10, 20)


def test_there_is_no_frame_where_nothing_was_recorded(recorder_files):
    index = read_index(recorder_files / "recording-gap.ts")
    assert (index.frame_on_show(11.99), index.frame_on_show(612)) == (119, 120)
    assert index.frames_in(Span(100, 612.2)) == range(120, 122)
    assert index.span_of(range(100, 120)) == (10, 12)
    for time, why in [(12, "recorded nothing"), (624, "outside")]:
        with pytest.raises(AffrayError, match=why):
            index.frame_on_show(time)


def dav(tmp_path, **clocks):
    (path := tmp_path / "a.dav").write_bytes(
        recorders.dav(write(tmp_path / "a.h264"), 10, **clocks)
    )
    return read_index(path)


def test_a_dav_that_starts_within_a_second_has_no_false_step(tmp_path):
    index = dav(tmp_path, clock=lambda time: time + 0.7)
    assert index.times == pytest.approx(np.arange(100) / 10)
    assert index.clock.origin == "stream"
    assert recorder_time(index, 5) == recorders.START + timedelta(seconds=5.7)


def test_a_dav_pause_longer_than_its_counter(tmp_path):
    def paused(time):
        return time + 300.4 * (time >= 4)

    index = dav(tmp_path, clock=paused, counter=paused)
    assert [gap[:3] for gap in index.gaps] == [(4, 304.4, State.NOT_RECORDED)]
    assert len(index.clock.pieces) == 1


@pytest.mark.parametrize("leap", [-3600, 3600, 400 * 86_400])
def test_a_dav_whose_clock_is_set(tmp_path, leap):
    index = dav(tmp_path, clock=lambda time: time + leap * (time >= 4))
    assert index.times == pytest.approx(np.arange(100) / 10)
    assert recorder_time(index, 3) == recorders.START + timedelta(seconds=3)
    assert recorder_time(index, 5) == recorders.START + timedelta(seconds=5 + leap)


def test_a_dav_with_no_counter(tmp_path):
    assert dav(tmp_path, counter=lambda _: 0).times == pytest.approx(np.arange(100) / 10)
