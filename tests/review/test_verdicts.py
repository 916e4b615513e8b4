import pytest

from affray.case import audit, intake
from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.geometry import Zone
from affray.core.span import Span
from affray.footage.index import Overrides
from affray.review.items import Place
from affray.review.session import Review
from tests.cases import Motion, add, spans

EVERYWHERE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


@pytest.fixture
def yard(review, minute):
    return add(review, minute(), Motion(6, 14, 0.9), Motion(30, 35, 0.6))


def kinds(review):
    return [item.kind for item in review.refresh().queue("time")]


def test_a_verdict_keeps_its_key_and_survives_a_restart(review, yard):
    first, _ = review.board.queue()
    review.verdicts.judge([first], MarkKind.INCIDENT)
    with Review(review.case.folder) as again:
        item = again.board.items[first.key]
        assert (item.kind, item.score, item.box) == (MarkKind.INCIDENT, first.score, first.box)
        assert again.case.records.marks[first.key].parts[0].frames == range(60, 139)
        assert again.board.left == 1


def test_verdicts_survive_any_threshold_and_zone(review, yard):
    review.verdicts.judge(review.board.queue(), MarkKind.FALSE_ALARM)
    judged = review.refresh().queue()
    review.settings.set_threshold(1.0)
    assert review.refresh().queue() == judged
    review.settings.set_threshold(0.01)
    assert review.refresh().queue() == judged
    review.settings.set_zones(review.board.sources[yard].camera.id, [Zone(EVERYWHERE, False)])
    assert review.refresh().queue() == judged


def test_a_frame_rate_override_leaves_everything_on_its_frames(review, yard):
    item = review.verdicts.add([Place(yard, Span(10, 20))], MarkKind.INCIDENT)
    review.mark_watched(yard, Span(40, 50))
    review.settings.set_overrides(yard, Overrides(rate=20.0))
    board = review.refresh()
    assert review.case.records.marks[item.key].parts[0].frames == range(100, 200)
    assert spans([board.items[item.key]]) == [(5, 10)]
    assert board.sources[yard].watched == [(20, 25)]
    assert board.sources[yard].status == "partial"


def test_several_at_once_are_undone_and_redone_together(review, yard):
    review.verdicts.judge(review.board.queue(), MarkKind.UNSURE)
    review.verdicts.judge(review.refresh().queue()[:1], MarkKind.INCIDENT)
    review.verdicts.undo()
    assert kinds(review) == [MarkKind.UNSURE] * 2
    review.verdicts.undo()
    assert kinds(review) == [MarkKind.UNREVIEWED] * 2
    assert (review.verdicts.undo_label, review.verdicts.undo()) == (None, [])
    review.verdicts.redo()
    assert kinds(review) == [MarkKind.UNSURE] * 2
    review.verdicts.set_note(review.board.queue(), "dark")
    assert review.verdicts.redo_label is None


def test_trimming_does_not_bring_the_rest_of_the_flag_back(review, yard):
    flag = review.board.queue()[0]
    trimmed = review.verdicts.trim(flag, [Place(yard, Span(10, 11))])
    assert review.refresh().left == 2
    review.verdicts.judge([trimmed], MarkKind.INCIDENT)
    assert spans(review.refresh().queue("time")) == [(10, 11), (30, 34.9)]
    review.verdicts.remove([trimmed])
    assert review.refresh().queue()[0] == flag


def test_a_note_on_a_flag_stays_through_its_verdict(review, yard):
    flag = review.board.queue()[0]
    review.verdicts.set_note([flag], "red coat")
    [judged] = review.verdicts.judge([flag], MarkKind.INCIDENT)
    assert judged.note == "red coat"


def test_a_bookmark_answers_no_flag(review, yard):
    review.verdicts.judge(review.board.queue()[:1], MarkKind.BOOKMARK)
    assert sorted(kinds(review)) == [MarkKind.BOOKMARK, MarkKind.UNREVIEWED, MarkKind.UNREVIEWED]


def test_linking_joins_groups_of_views(review, yard, minute):
    add(review, minute("gate.mp4"), Motion(6, 14, 0.8))
    first, second, third = review.board.queue()
    _, second = review.verdicts.link([first, second])
    review.verdicts.link([second, third])
    board = review.refresh()
    assert len(board.views(board.items[first.key])) == 3
    review.verdicts.unlink([board.items[first.key]])
    assert len(review.refresh().views(review.board.items[third.key])) == 2


def test_a_second_window_cannot_overwrite_a_verdict_unseen(review, yard):
    flag, other_flag = review.board.queue()
    with Review(review.case.folder) as second:
        review.verdicts.judge([flag], MarkKind.INCIDENT)
        with pytest.raises(AffrayError, match="another window"):
            second.verdicts.judge([other_flag, flag], MarkKind.FALSE_ALARM)
        assert kinds(second) == [MarkKind.INCIDENT, MarkKind.UNREVIEWED]
        second.verdicts.judge([second.board.items[flag.key]], MarkKind.UNSURE)
    with pytest.raises(AffrayError, match="changed since"):
        review.verdicts.undo()
    assert kinds(review) == [MarkKind.UNSURE, MarkKind.UNREVIEWED]


@pytest.mark.parametrize("span", [Span(60, 70), Span(5, 5), Span(9, 3)])
def test_a_stretch_without_frames_is_refused(review, yard, span):
    with pytest.raises(AffrayError, match="no frame"):
        review.verdicts.add([Place(yard, span)], MarkKind.INCIDENT)


def test_the_log_says_who_did_what_to_which_frames(review, yard):
    digest = intake.verify(review.case, review.case.recording(yard)).sha256
    review.settings.describe(title="", reference="R/1", reviewer="A. Reviewer", notes="")
    review.verdicts.judge(review.board.queue()[:1], MarkKind.INCIDENT)
    review.verdicts.undo()
    review.settings.set_threshold(0.3)
    entries = [entry.fields for entry in review.case.entries()]
    actions = ["intake", "details", "verdict", "undo verdict", "threshold"]
    assert [entry["action"] for entry in entries[-5:]] == actions
    [part] = entries[-3]["details"]["now"]["parts"]
    assert (entries[-3]["who"], part["sha256"], part["first"]) == ("A. Reviewer", digest, 60)
    assert audit.first_break(review.case.entries()) is None
