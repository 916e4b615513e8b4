"""Every recording in a file is found, and none holds another's pictures."""

import random
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.footage import copying
from affray.footage.index import read_index, read_numbered
from affray.footage.reader import Reader
from tests.footage.recorders import camera, dav_records, together, write
from tests.videos import number_of

NAME = "yard_2026-03-14_09-30-00"


def two_cameras(tmp_path, suffix, frames=40, codecs=("h264", "h264"), **options):
    """Frames count from 0 in the first and from 1000 in the second."""
    return [
        write(tmp_path / f"{n}.{suffix or it}", frames, it, draw=camera(n, 1000 * n), **options)
        for n, it in enumerate(codecs)
    ]


def read_all(path):
    """Each recording's index and the numbers that its frames show."""
    found = []
    for number in range(1, len(read_index(path).further) + 2):
        index = read_numbered(path, number)
        with Reader(index) as reader:
            shown = [number_of(luma) for _, luma in reader.luma(range(len(index.times)))]
            for frame in random.Random(0).sample(range(len(shown)), 5):
                assert number_of(reader.picture(frame).rgb()) == shown[frame]
        late = index.excerpt(span := Span(index.times[-4], index.duration))
        with Reader(late) as reader:
            assert [number_of(it) for _, it in reader.luma(late.frames_in(span))] == shown[-4:]
        assert index.problem is None
        found.append((index, shown))
    return found


def check_both(path, frames=40):
    (first, ones), (second, others) = read_all(path)
    assert (ones, others) == ([*range(frames)], [*range(1000, 1000 + frames)])
    assert first.duration == second.duration == pytest.approx(frames / 10)
    return first, second


def joined(target, parts):
    target.write_bytes(b"".join(part.read_bytes() for part in parts))
    return target


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "vob"])
def test_a_second_video_track(tmp_path, suffix):
    sources = two_cameras(tmp_path, "mp4" if suffix in ("mp4", "mkv") else "ts")
    first, second = check_both(together(sources, tmp_path / f"{NAME}.{suffix}"))
    assert first.clock == second.clock
    assert "other recordings" in first.warnings[0]
    with pytest.raises(AffrayError, match="no recording 3: it holds 2"):
        read_numbered(first.path, 3)


def test_each_video_track_has_its_own_sound(tmp_path):
    sounds = ["pcm_alaw", "pcm_mulaw"]
    path = together(
        [write(tmp_path / f"{it}.mov", 10, sound=it) for it in sounds], tmp_path / "a.mov"
    )
    assert [read_numbered(path, number).format.sound for number in (1, 2)] == sounds


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "asf", "flv"])
def test_files_joined_by_cat(tmp_path, suffix):
    first, second = check_both(joined(tmp_path / NAME, two_cameras(tmp_path, suffix)))
    assert (first.clock.start, second.clock) == (datetime(2026, 3, 14, 9, 30), None)


@pytest.mark.parametrize("kind", ["matroska", "avi"])
def test_joined_files_that_state_no_size(tmp_path, kind):
    with (path := tmp_path / "a").open("wb") as file:
        for source in two_cameras(tmp_path, "ts"):
            together([source], SimpleNamespace(write=file.write), kind)
    check_both(path)


def test_what_follows_a_file_is_never_passed_over_if_it_could_be_video(tmp_path):
    one, other = (part.read_bytes() for part in two_cameras(tmp_path, "mp4"))
    (path := tmp_path / "a").write_bytes(one + bytes(777) + other)
    check_both(path)
    rubbish = random.Random(0).randbytes(200_000)
    for trailer, further in [(rubbish[:2000], 0), (bytes(200_000), 0), (rubbish, 1)]:
        path.write_bytes(one + trailer)
        assert len(read_index(path).further) == further


def test_each_joined_file_leads_to_the_next(tmp_path):
    parts = [
        write(tmp_path / f"{n}.{it}", 10 + n) for n, it in enumerate(["mp4", "mkv", "mp4", "ts"])
    ]
    path = joined(tmp_path / "a", parts)
    assert [len(read_numbered(path, number).times) for number in (1, 2, 3, 4)] == [10, 11, 12, 13]


@pytest.mark.parametrize("codecs", [("h264", "h264"), ("h264", "hevc")])
def test_fragmented_mp4s_joined_by_cat(tmp_path, codecs):
    flags = "frag_keyframe+empty_moov+default_base_moof+skip_trailer"
    parts = [
        together([source], source.with_suffix(".f.mp4"), movflags=flags)
        for source in two_cameras(tmp_path, "mp4", codecs=codecs)
    ]
    check_both(joined(tmp_path / "a", parts))
    whole = parts[0].read_bytes()
    header, second = whole[: whole.index(b"moof") - 4], whole.rindex(b"moof") - 4
    (path := tmp_path / "repeated").write_bytes(whole[:second] + header + whole[second:])
    assert [shown for _, shown in read_all(path)] == [[*range(40)]]


@pytest.mark.parametrize("frames", [40, 200], ids=["listed by FFmpeg", "too late for it"])
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_transport_stream_whose_pid_changes(tmp_path, frames, goes_on):
    parts = []
    for n in range(2):
        times = np.arange(frames) / 10 + n * goes_on * frames / 10
        source = write(tmp_path / f"{n}.ts", times=times, draw=camera(n, 1000 * n))
        parts.append(together([source], tmp_path / f"p{n}.ts", mpegts_start_pid=str(256 + 50 * n)))
    first, second = check_both(joined(tmp_path / NAME, parts), frames)
    assert second.track.goes_on == goes_on
    if goes_on:
        assert (second.clock.start - first.clock.start).total_seconds() == frames / 10
    else:
        assert second.clock is None


@pytest.mark.parametrize("codecs", [("h264", "h264"), ("h264", "hevc")])
@pytest.mark.parametrize("order", ["in turn", "second first", "one after the other"])
def test_two_channels_in_a_dav(tmp_path, codecs, order):
    bares = two_cameras(tmp_path, None, codecs=codecs)
    one, other = (dav_records(bare, 10, channel=3 + n) for n, bare in enumerate(bares))
    pairs = {"in turn": zip(one, other, strict=True), "second first": zip(other, one, strict=True)}
    path = tmp_path / "a.dav"
    path.write_bytes(b"".join(b"".join(each) for each in pairs.get(order, [one, other])))
    first, second = check_both(path)
    assert first.clock == second.clock
    copying.copy(second, range(20, 40), tmp_path / "clip", "mp4", sound=False)
    assert read_all(tmp_path / "clip")[0][1] == [*range(1020, 1040)]


@pytest.mark.parametrize(
    ("codec", "suffix", "b_frames"), [("h264", "mp4", 0), ("hevc", "mkv", 3), ("mjpeg", "avi", 0)]
)
@pytest.mark.parametrize(
    "turns", [[0, 1], [0, 1, 2, 3], [0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 2, 1, 1]], ids=str
)
def test_cameras_that_take_turns(tmp_path, codec, suffix, b_frames, turns):
    def draw(number, size):
        return camera(turns[number % len(turns)])(number, size)

    path = write(tmp_path / f"a.{suffix}", 84, codec, rate=25, b_frames=b_frames, draw=draw)
    found = read_all(path)
    assert [shown for _, shown in found] == [
        [number for number in range(84) if turns[number % len(turns)] == view]
        for view in sorted(set(turns))
    ]
    for index, shown in found:
        assert index.times == pytest.approx((np.array(shown) - shown[0]) / 25)
    with pytest.raises(AffrayError, match="re-encoded"):
        copying.copyable(found[0][0], range(5))


def test_turns_that_begin_later(tmp_path):
    def draw(number, size):
        return camera(number % 2 * (number >= 30))(number, size)

    found = read_all(write(tmp_path / "a.mp4", 100, draw=draw))
    assert [shown for _, shown in found] == [[*range(30), *range(30, 100, 2)], [*range(31, 100, 2)]]


@pytest.mark.parametrize(
    "draw",
    [
        lambda number, size: camera(0)(number, size) // (1 + number % 2),
        lambda number, size: camera(number)(number, size),
        lambda number, size: camera(number >= 3)(number, size),
    ],
    ids=["flicker", "never the same", "one cut"],
)
def test_one_camera_is_not_taken_for_several(tmp_path, draw):
    index = read_index(write(tmp_path / "a.mp4", 60, draw=draw))
    assert (len(index.times), index.further) == (60, ())


@pytest.mark.parametrize("lead", [b"", b"DHII", b"\x8a\x83"])
def test_a_dav_that_does_not_start_with_a_record(tmp_path, lead):
    path = write(tmp_path / "a.dav", 40, "hevc")
    path.write_bytes(lead + random.Random(0).randbytes(100_000) + path.read_bytes())
    [(index, shown)] = read_all(path)
    assert (shown, index.clock.origin) == ([*range(40)], "stream")
    assert "before the first keyframe" in index.warnings[0]
