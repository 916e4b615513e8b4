import numpy as np
import pytest

from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.review.items import Item, Place
from affray.search.resemblance import find_similar, rerank
from tests.cases import FIGHT, Motion, add

FLAPPING, RUNNING = 11, 12


@pytest.fixture
def keys(review, minute):
    yard = Motion(0, 5, 0.95, FLAPPING), Motion(15, 20, 0.8, RUNNING), Motion(30, 35, 0.7, FIGHT)
    gate = Motion(6, 11, 0.9, FLAPPING), Motion(21, 26, 0.6, FIGHT), Motion(45, 50, 0.1, FLAPPING)
    return add(review, minute("yard.mp4"), *yard), add(review, minute("gate.mp4"), *gate)


def waiting(review):
    rerank(review)
    return review.refresh().queue(kinds=[MarkKind.UNREVIEWED])


def test_flags_move_towards_the_verdicts_that_they_resemble(review, keys):
    flapping, _, _, fight, _ = before = waiting(review)
    review.verdicts.judge([flapping], MarkKind.FALSE_ALARM)
    review.verdicts.judge([fight], MarkKind.INCIDENT)
    assert [(item.start, np.sign(item.nudge), item.reason) for item in waiting(review)] == [
        (21, 1, "Like incident at 0:00:30 on yard"),
        (15, 0, ""),
        (6, -1, "Like false alarm at 0:00:00 on yard"),
    ]
    review.verdicts.undo()
    review.verdicts.undo()
    assert waiting(review) == before


def test_unsure_and_bookmarks_move_nothing(review, keys):
    first, *rest = waiting(review)
    review.verdicts.judge([first], MarkKind.UNSURE)
    review.verdicts.judge([first], MarkKind.BOOKMARK)
    assert waiting(review) == rest


def test_find_similar_reaches_other_cameras_and_below_the_threshold(review, keys):
    query = review.board.queue()[0]
    found = find_similar(review, query)
    flagged, faint = sorted(found[:2], key=lambda item: item.start)
    assert flagged.key == review.board.queue()[1].key
    assert (faint.recording, faint.start // 5, round(faint.score, 2)) == (keys[1], 9, 0.1)
    assert query.key not in [item.key for item in found]


def test_find_similar_takes_any_stretch_in_which_something_moves(review, keys):
    def stretch(start, end):
        return Item("", MarkKind.UNREVIEWED, "violence", (Place(keys[0], Span(start, end)),))

    assert find_similar(review, stretch(29, 36))[0].start == 21
    with pytest.raises(AffrayError, match="Nothing moves"):
        find_similar(review, stretch(50, 55))
