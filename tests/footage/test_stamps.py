"""Timestamps that cannot be true, and sound whose timestamps are not the picture's."""

from fractions import Fraction

import av
import numpy as np
import pytest

from affray.core.coverage import State
from affray.core.span import Span
from affray.footage import repair
from affray.footage.index import read_index
from tests.footage import recorders
from tests.footage.recorders import remux, write
from tests.footage.test_damage import read_all
from tests.footage.test_sound import loud_tenths

EVEN = np.arange(100) / 10


def restamped(tmp_path, suffix, stamps, codec="h264", **options):
    """`stamps` are in seconds, for the packets in the order of decoding."""
    stamps = iter(stamps)

    def stamp(packet, _):
        packet.time_base, packet.duration = Fraction(1, 90_000), 0
        packet.pts = packet.dts = round(next(stamps) * 90_000)

    whole = write(tmp_path / "whole.mp4", 100, codec, **options)
    return remux(whole, tmp_path / f"a.{suffix}", stamp)


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize("b_frames", [0, 2])
@pytest.mark.parametrize(
    ("suffix", "tick"), [("mp4", 1 / 90_000), ("mkv", 0.001), ("ts", 1 / 90_000)]
)
def test_stamps_one_tick_apart(tmp_path, codec, b_frames, suffix, tick):
    index = read_all(restamped(tmp_path, suffix, np.arange(100) * tick, codec, b_frames=b_frames))
    assert (index.duration, index.timing, index.gaps) == (10, "stated rate", [])
    assert "impossibly close" in index.warnings[0]


def test_stamps_one_tick_apart_with_no_rate_to_go_by(tmp_path):
    stamps = np.arange(100) / 90_000
    index = read_index(restamped(tmp_path, "mp4", stamps, "hevc", params="vui-timing-info=0"))
    assert (index.duration, index.timing) == (4, "assumed")


@pytest.mark.parametrize("size", [2, 5, 10, 40])
@pytest.mark.parametrize("apart", [0, 0.003, 0.01])
def test_bursts_are_spread(size, apart):
    stamps = np.arange(100) // size * size / 10 + np.arange(100) % size * apart
    assert repair.spread(stamps, 0.04) == (pytest.approx(EVEN), "spread")


@pytest.mark.parametrize("stamped_by", [0, -1], ids=["first frame", "last frame"])
@pytest.mark.parametrize("seed", range(5))
def test_bursts_of_any_sizes_do_not_drift(stamped_by, seed):
    chance, true = np.random.default_rng(seed), np.arange(900) / 15
    bursts = np.split(true, np.cumsum(chance.integers(1, 25, 36)))
    stamps = [it[stamped_by] + np.cumsum(chance.uniform(0, 0.002, len(it))) for it in bursts[:-1]]
    times, _ = repair.spread(np.concatenate(stamps), 0.04)
    assert times == pytest.approx(true[: len(times)], abs=0.15)


def test_a_pause_between_bursts_stays():
    pause = 60.0 * (EVEN >= 5)
    assert repair.spread(EVEN // 1 + pause, 0.04)[0] == pytest.approx(EVEN + pause)


def test_frames_that_were_held_up_and_came_at_once():
    stamps = EVEN.copy()
    stamps[30:50] = 4.9 - np.arange(20)[::-1] * 0.002
    assert repair.spread(stamps, 0.04)[0] == pytest.approx(EVEN)


def test_stamps_that_stop_counting_midway():
    stamps = np.minimum(EVEN, 3 + np.arange(-30, 70) / 90_000)
    assert repair.spread(stamps, 0.04)[0] == pytest.approx(EVEN)


@pytest.mark.parametrize(
    "stamps",
    [
        np.arange(500) / 240,
        np.r_[0 : 2 : 1 / 120, 30 : 32 : 1 / 120],
        np.r_[0:2:0.04, 2:30:1.0],
        np.sort(EVEN + np.random.default_rng(0).uniform(-0.06, 0.06, 100)),
    ],
    ids=["fast", "fast with a pause", "variable", "jitter"],
)
def test_true_stamps_are_left_alone(stamps):
    assert repair.spread(stamps, 0.04) == (pytest.approx(stamps), None)


@pytest.mark.parametrize("wild", [EVEN < 0.05, EVEN < 0.15, EVEN < 9.85])
@pytest.mark.parametrize("suffix", ["mkv", "ts"])
def test_a_wild_stamp_at_either_end(tmp_path, wild, suffix):
    index = read_all(restamped(tmp_path, suffix, EVEN + 600 * ~wild))
    assert (index.duration, index.gaps) == (10, [])
    assert "far from the rest" in index.warnings[0]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("late", ["audio", "video"])
def test_sound_that_is_stamped_hours_from_its_picture(tmp_path, suffix, late):
    whole = write(tmp_path / f"whole.{suffix}", 120, sound="aac")
    at_once = {"max_interleave_delta": "1"} if suffix == "ts" else {}  # as a recorder writes it
    with (
        av.open(str(whole)) as old,
        av.open(str(tmp_path / f"a.{suffix}"), "w", options=at_once) as new,
    ):
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in filter(lambda packet: packet.size, old.demux()):
            shift = int(7200 / packet.time_base) * (packet.stream.type == late)
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
            packet.stream = streams[packet.stream.index]
            new.mux(packet)
    index = read_index(tmp_path / f"a.{suffix}")
    assert (index.problem, index.duration) == (None, 12)
    assert "out of step" in index.warnings[0]
    for start in (0, 8):
        heard = loud_tenths(index, Span(start, start + 2))
        assert (heard[2:9], heard[12:19]) == ([False] * 7, [True] * 7)


def xiongmai(tmp_path, clock):
    bare = write(tmp_path / "a.h264", 200)
    (path := tmp_path / "a").write_bytes(bytes(700) + recorders.xiongmai(bare, 10, clock))
    return read_index(path)


def test_a_xiongmai_pause_shows_in_its_dates(tmp_path):
    index = xiongmai(tmp_path, lambda time: time + 300 * (time >= 8))
    assert [(gap.state, *gap.span) for gap in index.gaps] == [(State.NOT_RECORDED, 8, 308)]
    assert (index.clock.start, len(index.clock.pieces)) == (recorders.START, 1)


@pytest.mark.parametrize("slower", [1.25, 2.5])
def test_a_xiongmai_camera_that_falls_behind_its_rate(tmp_path, slower):
    index = xiongmai(tmp_path, lambda time: time * slower)
    assert (index.duration, index.gaps) == (pytest.approx(20 * slower, abs=0.6), [])
