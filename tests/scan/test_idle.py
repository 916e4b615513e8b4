"""Skipping must never cost an incident."""

import cv2
import numpy as np
import pytest

from affray.core.coverage import State
from affray.core.span import Span
from affray.detect.windows import plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.scan.events import Analysed, Job
from affray.scan.idle import Skipper, find_idle
from affray.scan.scanner import Scanner
from tests.scan.scenes import InlinePool, scan
from tests.streets import texture
from tests.videos import write_video

SIZE = 320, 180
CONSTANT = "bitrate=150:vbv-maxrate=150:vbv-bufsize=150"
PADDED = f"{CONSTANT}:nal-hrd=cbr:qpmin=24"


def street(path, action=None, *, seconds=20, noise=0.0, side=40, clock=False, **options):
    """A figure that sways during the action, and stands in one and the same place otherwise."""
    grain = np.random.default_rng(0).normal(0, noise, (7, *SIZE[::-1])).astype(np.int16)

    def draw(number, _):
        picture, time = texture(0, SIZE).copy(), number / 10
        left = 100 + (round(side / 4 * np.sin(9 * time)) if action and action.holds(time) else 0)
        picture[80 : 80 + side, left : left + side // 2] = 40
        if clock:
            cv2.putText(picture, f"09:30:{int(time):02}", (200, 14), 1, 0.7, 255)
        return (picture + grain[number % 7]).clip(0, 255).astype(np.uint8)

    return write_video(path, seconds * 10, size=SIZE, draw=draw, **options)


def idle_windows(path):
    index = read_index(path)
    windows = plan_windows(index)
    with Reader(index) as reader:
        return [Span(*window) for window in windows[find_idle(reader, windows)]]


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"b_frames": 3},
        {"params": PADDED},
        {"params": "qp=36", "side": 9},
        {"codec": "libx265", "b_frames": 3},
        {"gop": 5},
        {"gop": 300},
    ],
    ids=str,
)
def test_a_blow_between_like_keyframes_survives_and_the_rest_is_idle(tmp_path, kind):
    blow = Span(10.4, 11.4)
    idle = idle_windows(street(tmp_path / "a.mkv", blow, **kind))
    assert not any(window.overlap(blow) > 0.2 for window in idle)
    assert len(idle) >= 5


@pytest.mark.parametrize(
    "kind", [{"noise": 6, "params": CONSTANT}, {"codec": "mjpeg"}, {"gop": 1}], ids=str
)
def test_packets_that_could_hold_a_figure_are_never_idle(tmp_path, kind):
    assert idle_windows(street(tmp_path / "a.mkv", seconds=6, **kind)) == []


def test_a_figure_that_moves_only_in_keyframes_is_not_idle(tmp_path):
    def draw(number, _):
        picture, left = texture(0, SIZE).copy(), 100 + 20 * (number // 5 % 2) * (number > 80)
        picture[80:120, left : left + 20] = 40
        return picture

    idle = idle_windows(write_video(tmp_path / "a.mp4", 160, size=SIZE, draw=draw, gop=5))
    assert 6 < max(window.end for window in idle) <= 8.5


def test_most_of_a_still_recording_is_not_decoded(tmp_path):
    index = read_index(street(tmp_path / "a.mp4", seconds=60, params="qp=26"))
    with Reader(index) as reader:
        skipper = Skipper(reader, plan_windows(index))
        assert len(list(skipper.observe())) < len(skipper.idle) / 2
    assert skipper.idle.all()


@pytest.mark.parametrize("seed", range(16))
def test_the_default_gives_what_thorough_gives(tmp_path, seed):
    rng = np.random.default_rng(seed)
    codec = ["libx264", "libx265", "libx264", "mpeg4" if seed % 8 < 4 else "mjpeg"][seed % 4]
    rates = ["crf=23", "crf=38", "crf=48", "qp=30", CONSTANT, "bitrate=8"]
    start = rng.uniform(0.2, 9)
    path = street(
        tmp_path / f"a.{rng.choice(['mp4', 'ts']) if codec != 'mjpeg' else 'avi'}",
        Span(start, start + rng.uniform(0.8, 3)),
        seconds=12,
        noise=rng.choice([0, 0, 0, 1, 6]),
        side=rng.choice([9, 20, 60]),
        codec=codec,
        params=rng.choice(rates + [PADDED] * (codec == "libx264")),
        gop=rng.choice([1, 4, 20, 40, 300]),
        b_frames=rng.choice([0, 3]) * (codec != "mjpeg"),
    )
    [quick], [thorough] = scan(path), scan(path, thorough=True)
    assert quick.flags == thorough.flags
    for name in ("spans", "boxes", "values"):
        assert np.array_equal(*(getattr(it.curves["violence"], name) for it in (quick, thorough)))
    unjudged = [[it for it in each.coverage if not it.state.judged] for each in (quick, thorough)]
    assert unjudged[0] == unjudged[1]
    assert State.IDLE not in [stretch.state for stretch in thorough.coverage]


def order_of(paths, stage, focus=(None, 0.0)):
    with Scanner([stage], likely_first=True, pool=InlinePool()) as scanner:
        for path in paths:
            scanner.add(path.stem, Job(path))
        scanner.focus(*focus)
        events = []
        while scanner.busy:
            events += scanner.poll()
    return {(it.key, it.number): it.analyses for it in events if isinstance(it, Analysed)}


def test_likely_chunks_go_first_unless_the_playhead_is_elsewhere(tmp_path, stage, monkeypatch):
    monkeypatch.setenv("AFFRAY_CACHE_MB", "0")
    monkeypatch.setattr("affray.scan.scanner._INDEXES_KEPT", 0)
    paths = [
        street(tmp_path / "quiet.mp4", noise=3, clock=True),
        street(tmp_path / "fight.mp4", Span(13, 17), seconds=30, noise=3, clock=True),
        street(tmp_path / "last.mp4", Span(0, 5), seconds=5, noise=3),
    ]
    usual, watched = order_of(paths, stage), order_of(paths, stage, ("quiet", 12.0))
    likely = [("fight", 1), ("last", 0)]
    assert list(usual) == [*likely, ("quiet", 0), ("quiet", 1), ("fight", 0), ("fight", 2)]
    assert list(watched)[:3] == [("quiet", 1), *likely]
    assert usual == watched


def test_a_window_of_too_few_decoded_frames_is_not_analysed(tmp_path, monkeypatch):
    luma = Reader.luma

    def with_a_hole(reader, numbers):
        return (frame for frame in luma(reader, numbers) if not 30 <= frame[0] < 48)

    monkeypatch.setattr(Reader, "luma", with_a_hole)
    [result] = scan(street(tmp_path / "a.mp4", Span(0, 8), seconds=8))
    assert [it[2:] for it in result.coverage][1] == ("too_poor", "few_frames")
    assert result.coverage[1].span == pytest.approx((3.4, 4.5))
