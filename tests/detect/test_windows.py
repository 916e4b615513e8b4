import weakref
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from affray.core.coverage import State, Stretch
from affray.core.span import Span, merge
from affray.detect.observe import observe
from affray.detect.violence.describe import describe
from affray.detect.windows import SHORTEST, frames_of, plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.workflows.batch import scan_files
from tests.streets import SIZE, street
from tests.videos import write_video

lengths = st.floats(SHORTEST + 0.01, 30)


@given(lengths, lengths)
def test_windows_cover_all_footage_and_no_gap(before, after):
    gap = Stretch(before, before + 5, State.UNREADABLE)
    windows = plan_windows(SimpleNamespace(duration=gap.end + after, gaps=[gap]))
    covered = merge(Span(*window) for window in windows.tolist())
    assert covered == [(0, gap.start), (gap.end, gap.end + after)]


@given(st.sampled_from([10, 12.5, 25, 29.97, 60]), st.integers(0, 50))
def test_frames_are_picked_by_time(rate, number):
    times, start = np.arange(100 * rate) / rate, 1.5 * number
    picked = times[frames_of(SimpleNamespace(times=times), np.array([start, start + 1.9]))]
    assert len(picked) >= 18
    assert np.abs(picked[:, None] - (start + np.arange(19) / 10)).min(axis=0).max() <= 1.01 / rate


def test_a_window_looks_the_same_alone_as_among_others(tmp_path):
    def draw(number, size):
        return street((50 + 2 * number, 100 + 6 * np.sin(number)))

    index = read_index(write_video(tmp_path / "walk.mp4", 70, size=SIZE, draw=draw))
    windows = plan_windows(index)
    with Reader(index) as reader:
        among = describe(list(observe(reader, windows))[2])
        [alone] = map(describe, observe(reader, windows[2:3]))
    np.testing.assert_equal(alone.regions, among.regions)


def test_a_described_window_lets_go_of_its_frames_at_once(tmp_path):
    path = write_video(tmp_path / "a.mp4", 30, size=SIZE, draw=lambda n, _: street((50 + n, 100)))
    index = read_index(path)
    with Reader(index) as reader:
        [window] = observe(reader, plan_windows(index)[:1])
    describe(window)
    assert window.brightened is window
    alive = weakref.ref(window)
    del window
    assert alive() is None


def test_two_pictures_a_second_in_a_file_of_25_do_not_pass_as_clean(tmp_path):
    def draw(number, size):
        return street((50 + 10 * (number // 12), 100))

    path = write_video(tmp_path / "choppy.mp4", 150, rate=25, size=SIZE, draw=draw)
    [result] = scan_files([path]).recordings
    assert [stretch.state for stretch in result.coverage] == [State.TOO_POOR]
    assert "too few new pictures" in result.warnings[0]
