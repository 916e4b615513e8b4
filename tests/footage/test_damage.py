"""Damage costs only the damaged stretch, is always reported, and never yields a wrong frame."""

import random

import numpy as np
import pytest

from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.footage.index import read_index
from affray.footage.reader import Reader
from tests.footage.recorders import write
from tests.videos import number_of, numbered

KINDS = [
    *((codec, suffix) for codec in ("h264", "hevc") for suffix in ("mp4", "mkv", "ts", "mpg")),
    *((codec, suffix) for codec in ("h264", "hevc") for suffix in ("dav", "hx", "xm", codec)),
    *[("h264", "avi"), ("h264", "asf"), ("mpeg4", "mp4"), ("mjpeg", "avi")],
]


def grainy(number, size):
    """Frames of about equal weight, so that a share of the bytes is that share of the time."""
    picture = numbered(number, size)
    picture[30:46] = np.random.default_rng(number).integers(0, 255, (16, size[0]))
    return picture


def read_all(path):
    """Check that every frame given is the right one. Return the index with all damage known."""
    index = read_index(path)
    with Reader(index) as reader:
        shown = {number: number_of(luma) for number, luma in reader.luma(range(len(index.times)))}
    assert shown == {number: round(index.times[number] * 10) for number in shown}
    index = index.with_gaps(Stretch(*span, State.UNREADABLE) for span in reader.damage)
    assert set(shown) == {n for n, time in enumerate(index.times) if not index.gap_at(time)}
    return index


@pytest.mark.parametrize(("codec", "suffix"), KINDS)
@pytest.mark.parametrize("b_frames", [0, 3])
def test_a_ruined_stretch(tmp_path, codec, suffix, b_frames):
    b_frames *= codec != "mjpeg"
    path = write(tmp_path / f"a.{suffix}", 120, codec, b_frames=b_frames, draw=grainy)
    data, positions = path.read_bytes(), np.maximum.accumulate(read_index(path).rows["position"])
    start, stop = positions[47] + 300, positions[70] + 300
    for rubbish in (bytes(stop - start), random.Random(0).randbytes(stop - start)):
        path.write_bytes(data[:start] + rubbish + data[stop:])
        index = read_all(path)
        [gap] = index.gaps
        assert (index.duration, gap.state) == (12, State.UNREADABLE)
        assert 3.7 <= gap.start <= 5
        assert 6.7 <= gap.end <= 8
        assert "damaged" in index.problem


@pytest.mark.parametrize("suffix", ["mkv", "avi", "asf", "ts", "dav", "hx", "xm"])
def test_a_copy_that_stopped(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", 100, draw=grainy)
    path.write_bytes(path.read_bytes()[: read_index(path).rows["position"][70] + 333])
    index = read_all(path)
    assert index.problem
    assert index.gaps[0].start == pytest.approx(7, abs=0.3)
    states_length = suffix in ("mkv", "avi", "asf")
    assert index.gaps[0].end == index.duration == pytest.approx(10 if states_length else 7, abs=0.3)


def test_a_stream_that_ends_in_zeros_is_not_complete(tmp_path):
    path = write(tmp_path / "a.ts", 40)
    path.write_bytes(path.read_bytes() + bytes(100_000))
    assert "cut short" in read_index(path).problem


def test_a_stream_that_starts_between_keyframes(tmp_path):
    path = write(tmp_path / "a.ts", 60)
    path.write_bytes(path.read_bytes()[read_index(path).rows["position"][5] :])
    index = read_index(path)
    assert index.gaps == [(0, 1.5, State.UNREADABLE, None)]
    with Reader(index) as reader:
        assert number_of(reader.picture(index.frame_on_show(1.5)).rgb()) == 20


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_damage_that_only_decoding_finds(tmp_path, codec):
    path = write(tmp_path / "a.mp4", 80, codec, params="open-gop=0", draw=grainy)
    data, at = bytearray(path.read_bytes()), read_index(path).rows["position"][27]
    rest = at + (7 if codec == "h264" else 10)  # of the slice's header, after what indexing reads
    data[rest : rest + 4] = b"\xe0\x00\x10\x01"
    path.write_bytes(data)
    index = read_index(path)
    assert index.problem is None
    with Reader(index) as reader:
        with pytest.raises(AffrayError, match="damaged"):
            reader.picture(33)
        assert [number_of(reader.picture(n).rgb()) for n in (26, 40)] == [26, 40]
        assert reader.damage == [(2.7, 4.0)]
    assert read_all(path).gaps == [(2.7, 4.0, State.UNREADABLE, None)]


def test_zeros_in_every_keyframe_are_a_vendors_habit_and_not_damage(tmp_path):
    path = write(tmp_path / "a.h264", 80)
    slice_start, private = b"\0\0\1\x65", b"\0\0\1\x1e\7" + bytes(60) + b"\7"
    path.write_bytes(path.read_bytes().replace(slice_start, private + slice_start))
    index = read_all(path)
    assert (index.rows["doubtful"].sum(), index.problem) == (4, None)


def test_a_file_replaced_under_a_reader_gives_no_frame_of_the_new_one(tmp_path):
    index = read_index(write(tmp_path / "a.ts", 60))
    write(index.path, 60, draw=grainy)
    with Reader(index) as reader, pytest.raises(AffrayError, match="changed"):
        reader.picture(30)


def test_a_failing_drive_is_not_taken_for_the_end_of_the_file(tmp_path, monkeypatch):
    path = write(tmp_path / "a.ts", 300, draw=grainy)
    real_open = type(path).open

    class Failing:
        def __init__(self, *arguments, **options):
            self.file = real_open(path, *arguments, **options)
            self.seek, self.tell, self.close = self.file.seek, self.file.tell, self.file.close

        def read(self, count):
            if self.tell() > 200_000:
                raise OSError(5, "Input/output error")
            return self.file.read(count)

    monkeypatch.setattr(type(path), "open", lambda _, *rest, **options: Failing(*rest, **options))
    with pytest.raises(AffrayError, match="drive still connected"):
        read_index(path)
