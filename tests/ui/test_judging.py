"""The queue, verdicts, marks and notes."""

import pytest
from PySide6.QtCore import QPoint

from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from tests.cases import Motion, add
from tests.ui.user import CONTROL


@pytest.fixture(autouse=True)
def three_flags(user, review, minute):
    """Unlike each other, so that a verdict on one moves no other."""
    motions = Motion(9, 16, 0.7, 11), Motion(24, 31, 0.9, 12), Motion(39, 46, 0.8, 13)
    add(review, minute(), *motions, Motion(51, 58, 0.3, 14))
    user.open_case(review)


def saved(review):
    return [(round(item.start), item.kind) for item in review.refresh().queue("time")]


def test_each_verdict_goes_straight_to_the_next_flag(user, review):
    user.press("Down", "Y", "N")
    assert user.station.tabs.tabText(0).endswith("1 left")
    assert user.playhead.direction == 1 and user.playhead.moment.time < user.chosen.start
    user.press("U")
    assert saved(review) == [
        (9, MarkKind.UNSURE),
        (24, MarkKind.INCIDENT),
        (39, MarkKind.FALSE_ALARM),
    ]


def test_undo_returns_to_the_flag_and_redo_judges_it_again(user, review):
    user.press("Down", "Y", "Ctrl+Z")
    assert (round(user.chosen.start), user.chosen.kind) == (24, MarkKind.UNREVIEWED)
    user.press("Ctrl+Shift+Z")
    assert (24, MarkKind.INCIDENT) in saved(review)
    user.press("Del")
    assert review.refresh().left == 3


def test_playing_waits_after_a_flag_so_that_a_late_key_judges_that_flag(user):
    user.press("Down", *["]"] * 4)
    flag = user.chosen
    user.until(lambda: not user.playhead.direction)
    assert user.playhead.moment.time == flag.parts[0].span.end + 2
    assert user.chosen == flag


def test_a_key_judges_the_flag_on_show_not_one_left_behind(user, review):
    user.press("Down")
    user.go_to(42)
    user.press("N")
    assert [start for start, kind in saved(review) if kind is MarkKind.FALSE_ALARM] == [39]


def test_a_key_judges_nothing_when_the_chosen_flag_is_out_of_sight(user, review):
    user.press("Down")
    user.go_to(2)
    user.press("Y")
    assert review.refresh().left == 3


def test_several_at_once(user, review):
    user.click_row(0)
    user.click_row(2, CONTROL)
    user.press("N")
    assert saved(review) == [
        (9, MarkKind.FALSE_ALARM),
        (24, MarkKind.FALSE_ALARM),
        (39, MarkKind.UNREVIEWED),
    ]
    user.press("Ctrl+A", "U")
    assert {kind for _, kind in saved(review)} == {MarkKind.UNSURE}


def test_marks_take_in_exactly_the_frames_on_show(user, review):
    user.go_to(2.04)
    user.press("I")
    user.go_to(5.07)
    user.press("O", "Y")
    [mark] = review.case.refresh().marks.values()
    assert (mark.kind, mark.parts[0].frames) == (MarkKind.INCIDENT, range(20, 51))


def test_a_bookmark_leaves_the_flag_open(user, review):
    user.go_to(26)
    user.press("B")
    assert (26, MarkKind.BOOKMARK) in saved(review)
    assert review.board.left == 3
    user.press("Y")
    assert saved(review)[1:3] == [(24, MarkKind.INCIDENT), (26, MarkKind.BOOKMARK)]


def test_typing_a_note_judges_nothing_and_the_note_stays_with_its_flag(user, review):
    user.press("Down", "T")
    user.type("<i>yes, nun</i> b")
    user.press("Down")
    notes = [(item.kind, item.note) for item in review.refresh().queue()]
    assert notes == [(MarkKind.UNREVIEWED, text) for text in ("<i>yes, nun</i> b", "", "")]
    assert user.station.verdict_bar.note.text() == ""


def test_a_note_that_is_being_typed_is_saved_on_quitting(user, review):
    user.press("Down", "T")
    user.type("red coat")
    user.quit()
    assert review.refresh().queue()[0].note == "red coat"


def test_trimming_by_dragging_and_by_keys(user):
    user.press("Down", "K")
    lanes = user.station.timeline.lanes
    area = lanes.rect_of(user.chosen.parts[0]).toRect()
    y = area.center().y()
    user.drag(lanes, QPoint(area.right(), y), QPoint(round(lanes.x_of(35.05)), y))
    assert user.chosen.parts[0].span == pytest.approx((24, 35.1), abs=0.11)
    user.go_to(20)
    user.press("I", "Shift+T")
    assert user.chosen.parts[0].span == pytest.approx((20, 35.1), abs=0.11)


def test_a_verdict_that_cannot_be_saved_is_not_acknowledged(user, monkeypatch):
    def refuse(*_):
        raise AffrayError("The disk is full.")

    user.press("Down")
    flag = user.chosen
    monkeypatch.setattr(user.station.controller.review.verdicts, "judge", refuse)
    user.press("Y")
    assert user.read_message() == "The disk is full."
    assert user.chosen == flag


def test_a_verdict_from_another_window_appears(user, review):
    review.verdicts.judge(review.board.queue()[:1], MarkKind.INCIDENT)
    user.until(lambda: user.rows[0].kind is MarkKind.INCIDENT)


def test_order_and_filter(user):
    queue = user.station.queue
    user.pick(queue.order, "By time")
    user.pick(queue.kind, "To review")
    user.press("Down", "Y")
    assert [round(item.start) for item in user.rows] == [24, 39]
    assert user.chosen == user.rows[0]


def test_sensitivity_reflags_and_verdicts_survive_it(user, review):
    user.press("Down", "Y", *["Ctrl+Up"] * 6)
    user.until(lambda: len(user.rows) == 4)
    user.press(*["Ctrl+Down"] * 16)
    user.until(lambda: len(user.rows) == 1)
    assert saved(review) == [(24, MarkKind.INCIDENT)]


def test_an_empty_queue_is_no_all_clear_and_offers_more(user, review):
    user.press("Ctrl+A", "N")
    assert "not an all-clear" in user.station.queue.empty_card.words.text()
    user.click_button("Show the next most likely")
    user.until(lambda: user.rows[0].kind is MarkKind.UNREVIEWED)
    assert 51 <= user.chosen.start < 58
    user.press("Y")
    assert saved(review)[-1][1] is MarkKind.INCIDENT


def test_a_zone_drawn_on_the_picture_takes_its_flags_away(user):
    view = user.station.wall.active
    frame = view.frame_rect().toRect()
    user.press("Z")
    for corner in (
        frame.topLeft() + QPoint(3, 30),
        frame.bottomLeft() + QPoint(frame.width() // 2, -3),
    ):
        user.click(view, corner)
    user.press("Return")
    user.until(lambda: not user.rows)
    user.press("Z")
    user.drag(view, frame.center() + QPoint(40, 0), frame.center() + QPoint(90, 40))
    user.settle()
    first, second = view.zones
    menu = user.window.commands.remove_zone
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == ["Zone 1: ignored", "Zone 2: ignored"]
    menu.actions()[0].trigger()
    user.until(lambda: user.rows)
    assert view.zones == (second,) != (first,)


def test_a_flag_that_has_grown_is_played_again_before_it_is_dismissed(user, review, minute):
    add(review, minute("gate.mp4"), Motion(9, 16, 0.99, 15), Motion(15, 28, 0.4, 15))
    user.until(lambda: len(user.rows) == 4)
    user.click_row(0)
    user.press("K")
    review.settings.set_threshold(0.35)
    user.until(lambda: user.chosen.length > 15)
    user.press("N")
    assert not review.case.refresh().marks and user.playhead.direction == 1
    user.press("N")
    assert [mark.kind for mark in review.case.refresh().marks.values()] == [MarkKind.FALSE_ALARM]


def test_a_case_that_was_begun_goes_on_from_the_first_open_flag(user, review):
    user.press("Down", "Y", "Ctrl+W")
    user.open(review.case.folder)
    user.frame()
    user.press("Down")
    assert (user.chosen.kind, user.rows[0].kind) == (MarkKind.UNREVIEWED, MarkKind.INCIDENT)
    user.until(lambda: len(user.rows) == 3)


def test_confirming_a_long_flag_that_was_barely_watched_asks_first(user, review, minute):
    key = add(review, minute("gate.mp4"), Motion(6, 55, 0.99, 15))
    review.mark_watched(key, Span(4, 11))
    user.until(lambda: len(user.rows) == 4 and user.board.sources[key].watched)
    user.click_row(0)
    user.press("Y")
    assert "watched 5 s of the 48 s of this flag" in user.dialog().text()
    user.click_button("&Watch the rest")
    assert user.playhead.moment.time >= 11 and not review.case.refresh().marks
    user.press("Y")
    user.click_button("Confirm")
    assert (6, MarkKind.INCIDENT) in saved(review)


def test_bookmarks_sort_below_incidents_and_flags(user):
    user.press("B", "Esc")
    user.click_row(0)
    user.press("Y")
    assert [user.rows[0].kind, user.rows[-1].kind] == [MarkKind.INCIDENT, MarkKind.BOOKMARK]
