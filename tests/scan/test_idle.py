"""Skipping must never cost an incident."""

import cv2
import numpy as np
import pytest

from affray.core.span import Span
from affray.detect.windows import plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.scan.idle import find_idle
from tests.scan.scenes import scan
from tests.videos import write_video

SIZE = 320, 180
STREET = cv2.resize(np.random.default_rng(0).integers(60, 180, (18, 32), np.uint8), SIZE)
CONSTANT = "bitrate=150:vbv-maxrate=150:vbv-bufsize=150:nal-hrd=cbr"


def street(path, action=None, *, noise=0.0, side=40, top=80, back=False, clock=False, **options):
    """Twenty seconds in which a figure stands still, but for the span of the action."""

    def draw(number, _):
        picture, time = STREET.copy(), number / 10
        moved = np.clip(time - action.start, 0, action.length) if action else 0
        left = 100 + int(moved * side * (not back or time < action.end))
        picture[top : top + side, left : left + side // 2] = 230
        if clock:
            cv2.putText(
                picture, f"09:30:{int(time):02}", (200, 14), cv2.FONT_HERSHEY_PLAIN, 0.7, 255
            )
        grain = np.random.default_rng(number).normal(0, noise, picture.shape)
        return (picture + grain).clip(0, 255).astype(np.uint8)

    return write_video(path / "a.mkv", 200, size=SIZE, draw=draw, **options)


def idle_windows(path):
    index = read_index(path)
    windows = plan_windows(index)
    with Reader(index) as reader:
        return [Span(*window) for window in windows[find_idle(reader, windows)]]


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"noise": 3, "params": CONSTANT},
        {"noise": 3, "params": CONSTANT, "side": 6},
        {"codec": "libx265", "b_frames": 3},
        {"gop": 5},
        {"back": True},
        {"back": True, "params": f"{CONSTANT}:qpmin=24"},  # mostly padding
        {"clock": True},
        {"clock": True, "side": 8, "top": 6},
    ],
    ids=str,
)
def test_a_one_second_blow_survives_and_the_rest_is_skipped(tmp_path, kind):
    blow = Span(10.4, 11.4)
    idle = idle_windows(street(tmp_path, blow, **kind))
    assert not any(window.overlap(blow) for window in idle)
    assert len(idle) >= 5


def test_a_distant_figure_where_a_clock_might_be_is_not_taken_for_one(tmp_path):
    assert idle_windows(street(tmp_path, Span(0, 20), side=8, top=6)) == []


def test_distant_keyframes_prove_nothing(tmp_path):
    assert idle_windows(street(tmp_path, gop=80)) == []


def test_thorough_skips_nothing_and_scores_the_same(tmp_path):
    path = street(tmp_path, Span(9, 12))
    [quick], [thorough] = scan(path), scan(path, thorough=True)
    assert "idle" in [stretch.state for stretch in quick.coverage]
    assert thorough.coverage == [(0, 20, "analysed", None)]
    assert quick.peak_score == thorough.peak_score > 0
