from datetime import datetime, timedelta
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

from affray.case.records import MarkKind
from affray.core.coverage import State
from affray.core.span import Span
from affray.ui import theme
from affray.ui.timeline import marks
from affray.ui.timeline.drawing import BAND, DrawRequest, draw_lanes
from affray.ui.timeline.ruler import ticks
from affray.ui.timeline.scale import SHORTEST, Scale
from tests.cases import Motion, add
from tests.ui.user import pixels
from tests.videos import number_of


@pytest.fixture
def lanes(user, review, minute):
    add(review, minute(), Motion(30, 37, 0.9))
    user.open_case(review)
    return user.station.timeline.lanes


def test_zooming_in_to_single_frames_and_clicking_one(user, lanes):
    point = QPoint(round(lanes.x_of(20)), 60)
    user.scroll(lanes, point, 30)
    assert user.station.timeline.scale.shown.length == pytest.approx(SHORTEST)
    user.click(lanes, QPoint(round(lanes.x_of(20.15)), 60))
    assert user.frame() == 201
    user.press("0")
    assert user.station.timeline.scale.shown == (0, 60)


def test_hovering_shows_the_picture_of_that_moment(user, lanes):
    QTest.mouseMove(lanes, QPoint(round(lanes.x_of(45.55)), 60))
    user.until(lambda: lanes.preview.image)
    assert number_of(pixels(lanes.preview.image)) == 455
    assert lanes.preview.words == "0:00:45  ·  Analysed"


def test_a_short_flag_still_shows_in_a_whole_day(user, lanes):
    request = DrawRequest(
        user.board, "violence", tuple(user.board.timeline.lanes), Span(-43_200, 43_200), 1000, 80, 1
    )
    drawn = pixels(draw_lanes(request))
    assert tuple(drawn[BAND // 2, 501]) == theme.AMBER.getRgb()[:3]
    assert drawn[BAND + 15, 500, 2] > theme.RAISED.blue() + 40  # and so does its score


@pytest.mark.parametrize(
    ("draw", "things"), [(marks.draw_coverage, State), (marks.draw_item, MarkKind)]
)
def test_things_differ_by_more_than_colour(themed, draw, things):
    def shape(thing):
        image = QImage(32, 16, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            draw(painter, QRectF(image.rect()), thing)
        return (pixels(image) != pixels(image)[0, 0]).any(axis=2)

    assert all((shape(one) != shape(other)).any() for one, other in combinations(things, 2))


@given(st.floats(0, 1e6), st.floats(SHORTEST, 1e7), st.floats(0, 86_400))
def test_the_ruler_is_neither_crowded_nor_bare(start, length, offset):
    origin = datetime(2026, 3, 14) + timedelta(seconds=offset)
    found = ticks(Span(start, start + length), 12, lambda at: origin + timedelta(seconds=at))
    assert 3 <= len(found) <= 13
    assert all(start - 1e-3 <= position <= start + length + 1e-3 for position, _ in found)


def test_the_ruler_marks_round_times_of_the_clock():
    origin = datetime(2026, 3, 14, 23, 58, 41, 300_000)
    found = ticks(Span(0, 180), 3, lambda at: origin + timedelta(seconds=at))
    assert [words for _, words in found] == ["23:59", "Sun 15 Mar", "00:01"]
    assert found[0][0] == pytest.approx(18.7)


@given(st.lists(st.tuples(st.floats(0.01, 100), st.floats(0, 5000), st.floats(-1e4, 1e4))))
def test_the_view_never_leaves_the_case(moves):
    scale = Scale(None)
    scale.set_whole(Span(0, 5000))
    for factor, around, seconds in moves:
        scale.zoom(factor, around)
        scale.pan(seconds)
        assert 0 <= scale.shown.start < scale.shown.end <= 5000 + 1e-6
        assert scale.shown.length >= SHORTEST - 1e-6


def test_overlapping_recordings_of_one_camera_can_each_be_seen(user, review, minute):
    names = "a_2026-03-14T09-30-00+0100.mp4", "b_2026-03-14T09-30-20+0100.mp4"
    keys = [add(review, minute(name), Motion(25, 32, 0.9)) for name in names]
    review.settings.move(keys, "Door")
    user.open_case(review)
    user.go_to(30)
    user.press("2")
    views = user.station.wall.views[:2]
    assert [(view.caption, user.frame(view)) for view in views] == [
        ("Door", 300),
        ("Door, lane 2", 100),
    ]
    one, other = (user.station.timeline.lanes.rect_of(item.parts[0]) for item in user.rows)
    assert abs(one.top() - other.top()) >= one.height() > 0
    user.press("C")
    assert user.playhead.moment == (keys[1], pytest.approx(10))
