import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.records import MarkKind, Scoring
from affray.core.errors import AffrayError
from affray.core.flags import Scores, find_flags
from affray.core.geometry import Zone
from affray.core.span import Span, subtract
from affray.detect.violence import VIOLENCE
from affray.review.items import FRINGE_SECONDS, Place, open_flags
from tests.cases import Motion, add, spans

LEFT_HALF = ((0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (0.0, 1.0))


def test_order_and_filters(review, minute):
    gate = add(review, minute("gate.mp4"), Motion(30, 35, 0.9), Motion(45, 50, 0.6))
    add(review, minute("yard.mp4"), Motion(6, 11, 0.7))
    board = review.board
    assert [item.start for item in board.queue("score")] == [30, 6, 45]
    assert [item.start for item in board.queue("time")] == [6, 30, 45]
    assert [item.start for item in board.queue("time", board.sources[gate].camera.id)] == [30, 45]
    review.verdicts.judge(board.queue()[:1], MarkKind.UNSURE)
    assert [item.start for item in review.refresh().queue(kinds=[MarkKind.UNSURE])] == [30]
    assert review.refresh() is review.refresh()


def test_threshold_and_zones_flag_again_without_the_footage(review, minute):
    path = minute()
    key = add(review, path, Motion(6, 11, 0.9), Motion(30, 35, 0.3, box=(60, 10, 30, 30)))
    path.unlink()
    review.settings.set_threshold(0.2)
    assert review.refresh().left == 2
    camera = review.board.sources[key].camera.id
    for include, start in ((True, 6), (False, 30)):
        review.settings.set_zones(camera, [Zone(LEFT_HALF, include)])
        assert [item.start for item in review.refresh().queue()] == [start]


@pytest.mark.parametrize("threshold", [-0.1, 1.1, float("nan")])
def test_an_impossible_threshold_is_refused(review, threshold):
    with pytest.raises(AffrayError, match="between 0 and 1"):
        review.settings.set_threshold(threshold)


def test_a_flag_that_grows_past_its_verdict_asks_again_for_the_new_part(review, minute):
    add(review, minute(), Motion(6, 14, 0.9), Motion(13, 29, 0.3))
    review.verdicts.judge(review.board.queue(), MarkKind.FALSE_ALARM)
    review.settings.set_threshold(0.2)
    judged, rest = review.refresh().queue("time")
    assert rest.kind is MarkKind.UNREVIEWED
    assert spans([rest]) == [(spans([judged])[0].end, 28.9)]


@given(
    st.lists(st.sampled_from([0.1, 0.9]), min_size=1, max_size=40),
    st.lists(st.tuples(st.floats(0, 60), st.floats(0.1, 20)), max_size=4),
)
def test_no_hit_is_hidden_unless_it_is_judged_or_beside_a_verdict(values, marks):
    times = np.arange(len(values))[:, None] * 1.5 + [0.0, 1.9]
    windows = Scores(times, np.zeros((len(values), 4), np.int32), np.array(values))
    judged = [Span(start, start + length) for start, length in marks]
    shown = [
        flag.span
        for flag in open_flags(windows, Scoring("violence", VIOLENCE, threshold=0.5), judged)
    ]
    fringes = [Span(start - FRINGE_SECONDS, end + FRINGE_SECONDS) for start, end in judged]
    for middle in times[windows.values >= 0.5].mean(axis=1):
        assert any(span.holds(middle) for span in shown + fringes)
    assert subtract(shown, judged) == shown
    assert not subtract(shown, [flag.span for flag in find_flags(windows, 0.5, 3.0)])


@pytest.mark.parametrize(("second", "parts"), [("093100", [2]), ("093130", [1, 1])])
def test_a_fight_across_consecutive_files_is_one_flag(review, minute, second, parts):
    add(review, minute("ch01_20260314093000.mp4"), Motion(52, 59, 0.7))
    add(review, minute(f"ch01_20260314{second}.mp4"), Motion(1, 8, 0.9))
    add(review, minute("ch02_20260314093100.mp4"))
    queue = review.board.queue("time")
    assert [len(item.parts) for item in queue] == parts
    review.verdicts.judge(queue, MarkKind.INCIDENT)
    assert review.refresh().left == 0
    if parts == [2]:
        assert spans(review.board.queue()) == [(52.5, 60), (0, 7.9)]
        assert queue[0].score == pytest.approx(0.9, abs=0.01)


def test_next_likely_leaves_out_what_is_flagged_judged_or_watched(review, minute):
    scores = {0: 0.9, 12: 0.2, 24: 0.4, 36: 0.3, 48: 0.45}
    key = add(review, minute(), *(Motion(at, at + 4, score) for at, score in scores.items()))
    review.mark_watched(key, Span(35, 41))
    review.verdicts.add([Place(key, Span(48, 52))], MarkKind.UNSURE)
    likely = review.refresh().next_likely("violence")
    assert [item.start for item in likely] == [24, 12]
    review.verdicts.judge(likely[:1], MarkKind.INCIDENT)
    assert [item.start for item in review.refresh().next_likely("violence")] == [12]


def test_watched_stretches_add_up(review, minute):
    key = add(review, minute())
    assert review.board.next_likely("violence") == []
    for span in (Span(1, 3), Span(10, 12), Span(3, 5), Span(2, 4)):
        review.mark_watched(key, span)
    assert review.refresh().sources[key].watched == [(1, 5), (10, 12)]
