import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.coverage import Cause, State, Stretch, cover
from affray.core.errors import AffrayError
from affray.core.span import Span, merge, subtract
from affray.core.timecode import format_time, parse_time

spans = st.builds(lambda start, n: Span(start, start + n), st.integers(0, 40), st.integers(0, 12))


def seconds(some):
    return [second for span in some for second in range(int(span.start), int(span.end))]


@given(st.lists(spans))
def test_merging_keeps_every_second_once(some):
    assert seconds(merge(some)) == sorted(set(seconds(some)))


@given(st.lists(spans), st.lists(spans))
def test_subtracting_is_set_difference(some, holes):
    assert seconds(subtract(some, holes)) == sorted(set(seconds(some)) - set(seconds(holes)))


@given(st.lists(st.tuples(spans, st.sampled_from(State))))
def test_coverage_gives_every_second_its_gravest_state(claims):
    coverage = cover(45, [Stretch(*span, state) for span, state in claims])
    assert seconds(coverage) == list(range(45))
    for stretch in coverage:
        for second in seconds([stretch]):
            states = [state for span, state in claims if span.holds(second)]
            assert stretch.state is max(states, key=list(State).index, default=State.NOT_ANALYSED)


@given(st.integers(0, 400_000_000))
def test_a_written_time_reads_back(millis):
    assert parse_time(format_time(millis / 1000)) == pytest.approx(millis / 1000, abs=1e-6)


@pytest.mark.parametrize(("text", "time"), [("75.5", 75.5), (" 1:15.5 ", 75.5), ("90:00", 5400)])
def test_times_as_people_type_them(text, time):
    assert parse_time(text) == time


@pytest.mark.parametrize("text", ["", "-1", "1:75", "1:60:00", "nan", "1e9", "1:2:3:4"])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(AffrayError, match="not a time"):
        parse_time(text)


def test_coverage_keeps_causes_apart():
    repeated = Stretch(0, 6, State.TOO_POOR, Cause.REPEATED_FRAMES)
    covered = Stretch(4, 8, State.TOO_POOR, Cause.NO_PICTURE)
    assert cover(9, [covered, Stretch(0, 9, State.ANALYSED), repeated]) == [
        repeated._replace(end=4),
        covered,
        Stretch(8, 9, State.ANALYSED),
    ]
