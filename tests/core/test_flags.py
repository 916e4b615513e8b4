import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.flags import Scores, box_at, curve, find_flags, in_zones
from affray.core.geometry import Zone

HERE, NEARBY, THERE = (0, 0, 20, 20), (6, 0, 20, 20), (70, 70, 20, 20)
LEFT = ((0, 0), (0.5, 0), (0.5, 1), (0, 1))


def scores(*rows):
    """Rows of (window number, box, score)."""
    return Scores.join(
        Scores(np.array([[1.5 * n, 1.5 * n + 1.9]]), np.int32([box]), np.array([value]))
        for n, box, value in rows
    )


rows = st.tuples(st.integers(0, 20), st.sampled_from([HERE, NEARBY, THERE]), st.floats(0, 1))


@given(st.lists(rows, min_size=1))
def test_the_peak_is_the_highest_threshold_that_gives_a_flag(some):
    windows = curve(scores(*some))
    assert max(flag.score for flag in find_flags(windows, windows.peak, 3.0)) == windows.peak
    assert find_flags(windows, np.nextafter(windows.peak, 2), 3.0) == []


@given(st.lists(rows), st.floats(0, 1), st.floats(0, 1))
def test_a_lower_threshold_loses_no_flag(some, one, other):
    windows = curve(scores(*some))
    wider = find_flags(windows, min(one, other), 3.0)
    for flag in find_flags(windows, max(one, other), 3.0):
        assert any(each.start <= flag.start and flag.end <= each.end for each in wider)


def test_action_that_stays_outscores_look_alikes_that_jump_about():
    staying = curve(scores((0, HERE, 0.7), (1, NEARBY, 0.7), (2, HERE, 0.7)))
    jumping = curve(scores((0, HERE, 0.7), (1, THERE, 0.7), (2, HERE, 0.7)))
    assert staying.peak == pytest.approx(0.7)
    assert jumping.peak < 0.4


def test_one_clear_blow_survives_calm_neighbours():
    assert curve(scores((0, HERE, 1e-6), (1, HERE, 0.98), (2, HERE, 1e-6))).peak > 0.5


def test_a_lull_does_not_split_a_flag_but_a_pause_does():
    windows = scores((0, HERE, 0.6), (3, THERE, 0.9), (10, HERE, 0.7))
    assert find_flags(windows, 0.5, 3.0) == [(0.0, 6.4, 0.9, THERE), (15.0, 16.9, 0.7, HERE)]


def test_the_box_glides_along_a_track_and_jumps_between_tracks():
    windows = scores((0, HERE, 0.9), (1, NEARBY, 0.9), (2, THERE, 0.9))
    assert box_at(windows, 1.7) == (3, 0, 20, 20)
    assert box_at(windows, 3.1) == NEARBY
    assert box_at(windows, 3.3) == THERE
    assert box_at(windows, 5.0) is None


@pytest.mark.parametrize(("include", "kept"), [(True, HERE), (False, THERE)])
def test_zones_include_or_ignore(include, kept):
    regions = scores((0, HERE, 0.9), (0, THERE, 0.9))
    assert in_zones(regions, [Zone(LEFT, include)], (100, 100)).boxes.tolist() == [list(kept)]
