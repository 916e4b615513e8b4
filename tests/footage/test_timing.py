import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.coverage import Cause, State
from affray.footage import timing

STAMP = st.floats(-1e5, 1e5) | st.just(np.nan)


@given(st.floats(-1e5, 1e5), st.lists(STAMP, max_size=40))
def test_times_rise_from_zero_whatever_the_stamps(first, rest):
    times = timing.to_times(np.array([first, *rest]), 0.04)
    assert times[0] == 0
    assert (np.diff(times) > 0.001).all()


@given(st.integers(1, 48), st.floats(10, 1e4))
def test_a_jump_back_takes_no_time(at, size):
    stamps = np.arange(50) * 0.04
    stamps[at:] -= size
    assert timing.to_times(stamps, 0.04) == pytest.approx(np.arange(50) * 0.04)


@given(st.integers(1, 48), st.floats(10, 1e4), st.sampled_from([-1, 1]))
def test_one_wild_stamp_is_no_gap(at, size, sign):
    stamps = np.arange(50) * 0.04
    stamps[at] += sign * size
    assert timing.to_times(stamps, 0.04) == pytest.approx(np.arange(50) * 0.04)


@given(st.integers(1, 30), st.floats(0.5, 1e3), st.integers(0, 7), st.booleans())
def test_reordered_frames_are_sorted_on_each_side_of_a_jump_back(groups, size, b_frames, at_key):
    group = np.roll(np.arange(1, b_frames + 2), 1)
    half = np.concatenate([[0], *(group + n * len(group) for n in range(groups))])
    numbers = np.concatenate([half, half + len(half)])
    stamps = numbers * 0.04 - (numbers >= len(half)) * (size if at_key else size + 4)
    keys = (numbers == 0) | (numbers == len(half) * at_key)
    assert numbers[timing.showing_order(stamps, keys)].tolist() == sorted(numbers)


def test_a_stamp_given_to_the_frame_before_its_own():
    stamps = np.array([0, 0.1, 0.2, 0.4, np.nan, 0.5, 0.6, 0.7])
    assert timing.to_times(stamps, 0.04) == pytest.approx(np.arange(8) / 10)


def test_jitter_does_not_drift():
    stamps = np.arange(5000) * 0.04 + np.random.default_rng(0).uniform(-0.03, 0.03, 5000)
    assert timing.to_times(stamps, 0.04)[-1] == pytest.approx(4999 * 0.04, abs=0.1)


def test_a_time_lapse_is_too_poor_rather_than_a_row_of_pauses():
    assert timing.sparse_stretches(np.arange(20) * 10.0, 200) == [
        (0, 200, State.TOO_POOR, Cause.FEW_FRAMES)
    ]


def test_overriding_the_rate_keeps_a_pause():
    times = np.r_[0:2:0.1, 100:102:0.1]
    assert np.diff(timing.at_rate(times, 20)) == pytest.approx([0.05] * 19 + [98.1] + [0.05] * 19)
