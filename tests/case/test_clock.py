from datetime import datetime

import pytest

from affray.case.clock import CorrectedClock, time_zone
from affray.core.errors import AffrayError

LONDON = time_zone("Europe/London")


def test_file_recorder_and_corrected_time_stay_distinct():
    clock = CorrectedClock(((0.0, datetime(2026, 7, 1, 0, 1)),), "name", 90.0, LONDON)
    assert clock.recorder(10.0) == datetime(2026, 7, 1, 0, 1, 10)
    assert clock.corrected(10.0).isoformat() == "2026-06-30T23:59:40+01:00"


def test_a_jump_is_followed_both_ways():
    pieces = (0.0, datetime(2026, 3, 14, 9, 0)), (60.0, datetime(2026, 3, 14, 9, 30))
    clock = CorrectedClock(pieces, "stream", 0.0, None)
    assert clock.corrected(59.0) == datetime(2026, 3, 14, 9, 0, 59)
    assert clock.corrected(61.0) == datetime(2026, 3, 14, 9, 30, 1)
    assert clock.time_of(clock.instant(75.0), 120.0) == 75.0
    assert clock.time_of(clock.instant(59.0) + 300, 120.0) is None


def test_the_hour_that_comes_twice_is_told_apart():
    pieces = (0.0, datetime(2026, 10, 25, 1, 59)), (60.0, datetime(2026, 10, 25, 1, 0))
    clock = CorrectedClock(pieces, "stream", 0.0, LONDON)
    assert clock.corrected(30.0).isoformat() == "2026-10-25T01:59:30+01:00"
    assert clock.corrected(90.0).isoformat() == "2026-10-25T01:00:30+00:00"


@pytest.mark.parametrize("name", ["Mars/Olympus", "Europe", "../London"])
def test_an_unknown_zone_is_named(name):
    with pytest.raises(AffrayError, match="not a time zone"):
        time_zone(name)
