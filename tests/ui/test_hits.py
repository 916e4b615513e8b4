"""How the window shows the result of any kind of search."""

import pytest

from affray.case.records import MarkKind
from affray.case.searches import SavedSearch
from affray.core.geometry import Box
from affray.core.span import Span
from affray.review.items import Place
from affray.search.results import Hit, SearchResult, Unsearched
from tests.cases import Motion, add


@pytest.fixture
def key(user, review, minute):
    key = add(review, minute(), Motion(9, 16, 0.9))
    user.open_case(review)
    return key


def present(user, key, starts, unsearched=()):
    hits = [Hit(key, Span(it, it + 2), Box(8, 8, 20, 30), it + 1, "Forward") for it in starts]
    scope = [Place(key, Span(0, 60))]
    user.station.search_card.present(SearchResult("toy", "Toys.", 1, scope, hits, unsearched))
    return user.station.search_card


def test_a_hit_plays_takes_no_verdict_and_is_bookmarked_with_one_key(user, review, key):
    card = present(user, key, [10, 40])
    assert card.heading.text() == "2 hits in 1 min: 2 forward"
    assert [it.start for it in user.rows] == [10, 40]
    user.press("N")
    assert review.refresh().left == 1  # the flag under the hit is still open
    user.click(user.station.timeline.lanes, lane_point(user, user.rows[1]))
    assert user.chosen.start == 40 and user.playhead.direction == 1
    user.press("B")
    [mark] = review.case.refresh().marks.values()
    assert (mark.kind, mark.parts[0].frames) == (MarkKind.BOOKMARK, range(400, 420))
    present(user, key, [10, 40])
    assert [it.is_hit for it in user.rows] == [True, False]
    [saved] = review.case.refresh().of(SavedSearch).values()
    assert (saved.question, saved.hits, saved.searched) == ("Toys.", 2, 60)
    user.press("Esc")
    assert not card.isVisible() and len(user.rows) == 2


def test_finding_nothing_where_nothing_was_searched_is_no_answer(user, key):
    card = present(user, key, [], [Unsearched(key, Span(0, 60), "Damaged")])
    assert card.heading.text() == "Nothing could be searched"
    assert card.warning.isVisible() and card.warning.text() == "Not searched: 1 min (damaged)."


def lane_point(user, item):
    return user.station.timeline.lanes.rect_of(item.parts[0]).center().toPoint()
