"""Area, Line and Change, on drawn scenes and with no video between."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.clock import CorrectedClock
from affray.core.coverage import State
from affray.core.progress import silent
from affray.core.span import Span
from affray.search.area import stirs_in, stretches
from affray.search.changes import ChangeFinder
from affray.search.crossings import crossings
from affray.search.difference import Alteration
from affray.search.places import search_place
from affray.search.query import PlaceQuery, rectangle, spans_in_hours
from affray.search.traced import traced_chunks
from affray.workflows.searching import scan_for_search
from tests.scan.scenes import InlinePool
from tests.search.yard import SIZE, THING, Walker, film, ground, picture, traces

PLACE = rectangle(
    *(np.divide(it, SIZE).tolist() for it in [THING[:2], np.add(THING[:2], THING[2:])])
)
PLACE = tuple(map(tuple, PLACE))


@pytest.fixture(scope="module")
def passing():
    """Two chunks. One walker crosses the middle at their join, and two meet on it."""
    walkers = [Walker(6.1, 40, 60), Walker(9, 40, 120), Walker(9, -40, 124), Walker(3, -60, 190)]
    return [traces(lambda at: picture(at, walkers), *span) for span in [(0, 6), (6, 12)]]


def test_each_crossing_counts_once_at_a_join_and_where_two_meet(passing):
    found = crossings([it.paths for it in passing], (0.5, 0), (0.5, 1))
    assert found.times == pytest.approx([3, 6.1, 9, 9], abs=0.3)
    assert found.forward[:2].tolist() == [False, True] and found.forward.sum() == 2


def test_a_line_ends_where_it_is_drawn_and_has_a_direction(passing):
    found = crossings([it.paths for it in passing], (0.5, 1), (0.5, 0.75))
    assert found.times == pytest.approx([3], abs=0.3) and found.forward.all()


def test_an_area_has_only_its_own_movement_of_the_right_size(passing):
    def spans(corners, heights=(0.0, 1.0)):
        query = PlaceQuery("area", corners, heights)
        return stretches([stirs_in(it.movement, query) for it in passing])[0].spans

    top = rectangle((0.45, 0.1), (0.55, 0.3))
    assert spans(top) == pytest.approx(np.array([[5.5, 6.7]]), abs=0.55)
    assert len(spans(top, (0.15, 0.3))) == 1
    assert not len(spans(top, (0.4, 1.0))) and not len(spans(top, (0.0, 0.03)))
    assert not len(spans(rectangle((0.0, 0.0), (1.0, 0.05))))


def changes(draw):
    finder = ChangeFinder(PLACE, 4.0)
    for span in [(0, 6), (6, 12)]:
        finder.add(traces(draw, *span).scenery, 0.0, [])
    return [(it.alteration, it.span) for it in finder.finish(12.0, None) if it.alteration]


def dusk(at, scene):
    return scene * (1 - at / 18)


def night_mode(at, scene):
    return scene if at < 5 else 30 + 150 * (scene / 255) ** 2 + 8 * (ground(1) > 160)


def shadow(at, scene):
    scene[:, 242:] *= 0.55 if at > 5 else 1
    return scene


@pytest.mark.parametrize("light", [dusk, night_mode, shadow])
def test_light_and_passers_by_are_no_change_and_hide_none(light):
    walkers = [Walker(3, 50, 170, 245)]
    assert changes(lambda at: picture(at, walkers, True, light)) == []
    [(what, span)] = changes(lambda at: picture(at, walkers, at < 5.6, light))
    assert what is Alteration.WENT and span.holds(5.6)


def test_a_thing_that_stays_only_briefly_is_no_change():
    assert changes(lambda at: picture(at, thing=3 < at < 6.5)) == []
    came, went = changes(lambda at: picture(at, thing=2.5 < at < 9))
    assert (came[0], went[0]) == (Alteration.CAME, Alteration.WENT)


@given(st.times(), st.times(), st.floats(0, 2 * 86_400))
def test_hours_follow_the_clock_past_midnight_and_summer_time(opens, closes, at):
    opens, closes = (time(it.hour, it.minute) for it in (opens, closes))
    start = datetime(2026, 3, 28, 13, 7, 1)
    pieces = (0.0, start), (9000.0, start + timedelta(hours=5))
    clock = CorrectedClock(pieces, "name", 0.0, ZoneInfo("Europe/London"))
    now = clock.corrected(at).time()
    wanted = opens <= now < closes if opens <= closes else not closes <= now < opens
    spans = spans_in_hours(clock, 3 * 86_400, (opens, closes))
    if 0.01 < now.second + now.microsecond / 1e6 < 59.99:
        assert any(Span.holds(it, at) for it in spans) == wanted


def test_idle_stretches_count_as_searched_and_hide_nothing(review, tmp_path):
    path = film(tmp_path / "yard.mp4", 50, [Walker(40, 80)], lambda at: at < 23)
    [key] = review.add([path]).recordings.values()
    scan_for_search(review, [key], silent, InlinePool())
    board = review.refresh()
    claims = [
        it for chunk in traced_chunks(review.case, board.sources[key]) for it in chunk.coverage
    ]
    assert sum(it.span.length for it in claims if it.state is State.IDLE) > 15
    for query, when in [
        (PlaceQuery("change", PLACE), 23),
        (PlaceQuery("line", ((0.5, 0), (0.5, 1))), 40),
    ]:
        result = search_place(review.case, board, [key], query)
        assert [hit.span.holds(when) for hit in result.hits] == [True]
        assert result.searched == 50 and not result.unsearched
