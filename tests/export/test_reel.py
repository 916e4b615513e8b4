"""From a sitting in the editor to the case's records."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from affray.case.redactions import RedactionEdit, Redactions
from affray.core.documents import from_json, to_json
from affray.core.geometry import Box
from affray.core.span import Span
from affray.export.redaction import Mask, uncovered
from affray.export.reel import Marking, Reel
from affray.review.items import Place
from affray.review.redacting import redactions_of, save_edits
from affray.review.session import Review
from affray.workflows import redacting
from affray.workflows.exporting import case_excerpts, case_exhibit
from tests.export.faces import add_two_cameras

LEFT, RIGHT = Box(10, 10, 20, 20), Box(100, 10, 20, 20)


@pytest.fixture
def keys(review, tmp_path):
    return add_two_cameras(review, tmp_path)


@pytest.fixture
def second_window(review, keys):
    with Review(review.case.folder) as other:
        yield other


def reel_of(review, *places):
    excerpts = case_excerpts(review, [Place(key, Span(*span)) for key, *span in places])
    return Reel(excerpts, review.refresh())


def save(review, reel, masks, seen=None, muted=()):
    edits = reel.edits(Marking(tuple(masks), muted), (reel.positions,) if seen is None else seen)
    return save_edits(review.case, edits, reel.board.inputs.records)


def saved(review, key):
    return redactions_of(review.case.refresh(), key)


def replayed(review, key):
    """A recording's redactions, from the log alone."""
    record = Redactions(key)
    for fields in (entry.fields for entry in review.case.entries()):
        if fields["action"] == "redaction edit" and fields["details"]["recording"] == key:
            edit = from_json(to_json(fields["details"]), RedactionEdit, review.case.folder)
            record = record.edited(edit)
    return record


def boxes_on(review, key, number):
    masks = case_exhibit(review, key).redaction.masks
    return [box for mask in masks if (box := mask.box_at(number))]


def test_files_that_run_on_are_one_view_and_each_frame_comes_once(review, keys):
    first, second, other = keys
    reel = reel_of(
        review, (second, 0, 1), (other, 1, 3), (first, 2, 3), (other, 2, 4), (first, 0, 1)
    )
    assert reel.views == [range(10), range(10, 30), range(30, 60)]
    assert [piece.saved.id for piece in reel.pieces] == [first, first, second, other]


def test_a_box_across_a_join_is_saved_in_both_files_and_opens_as_one(review, keys):
    places = (keys[0], 2, 3), (keys[1], 0, 1)
    mask = Mask({0: LEFT, 18: RIGHT}, range(20))
    save(review, reel_of(review, *places), [mask])
    assert boxes_on(review, keys[0], 29) == [mask.box_at(9)]
    assert boxes_on(review, keys[1], 0) == [mask.box_at(10)]
    reel, before = reel_of(review, *places), review.case.entries()
    [opened] = reel.marking().masks
    assert [opened.box_at(n) for n in range(20)] == [mask.box_at(n) for n in range(20)]
    save(review, reel, [opened], seen=())
    assert review.case.entries() == before


def test_a_box_carries_on_into_frames_that_nobody_has_cleared(review, keys):
    save(review, reel_of(review, (keys[0], 1, 3)), [Mask({0: LEFT}, range(5, 20))])
    reel = reel_of(review, (keys[0], 0, 3), (keys[1], 0, 1))
    [mask] = reel.marking().masks
    assert mask.frames == range(15, 40)
    assert reel.still_cleared([mask.with_keys({39: RIGHT})]) == (range(10, 30),)


def test_an_edit_changes_no_frame_off_the_reel_and_unclears_what_was_not_seen(review, keys):
    key = keys[2]
    save(review, reel_of(review, (key, 0, 6)), [Mask({0: LEFT, 45: RIGHT}, range(60))])
    before = [boxes_on(review, key, number) for number in range(60)]
    reel = reel_of(review, (key, 2, 4))
    [mask] = reel.marking().masks
    save(review, reel, [mask.with_keys({10: Box(0, 90, 9, 9)})], seen=(range(10, 20),))
    for number in [*range(20), *range(40, 60)]:
        assert boxes_on(review, key, number) == before[number]
    assert boxes_on(review, key, 30) == [(0, 90, 9, 9)]
    assert saved(review, key).cleared == (range(21), range(30, 60))  # the key on 20 has not moved


def test_two_windows_keep_each_others_boxes_clearing_and_muting(review, keys, second_window):
    key = keys[2]
    mine, theirs = reel_of(review, (key, 0, 3)), reel_of(second_window, (key, 2, 5))
    assert save(second_window, theirs, [Mask({0: RIGHT}, range(30))], muted=(range(5),))
    assert save(review, mine, [Mask({0: LEFT}, range(30))], muted=(range(5),))
    assert boxes_on(review, key, 25) == [RIGHT, LEFT]
    assert saved(review, key).cleared == (range(50),)
    assert saved(review, key).muted == (range(5), range(20, 25))


def test_frames_are_not_cleared_on_the_strength_of_a_box_that_has_gone(review, keys, second_window):
    key = keys[2]
    save(review, reel_of(review, (key, 0, 6)), [Mask({0: LEFT}, range(10, 20))])
    reel = reel_of(review, (key, 0, 6))
    redacting.remove_boxes(second_window, key, [1])
    assert not save(review, reel, reel.marking().masks)
    assert saved(review, key) == Redactions(key, cleared=(range(10), range(20, 60)))


RUNS = st.lists(st.integers(0, 60), min_size=2, max_size=2, unique=True).map(
    lambda ends: range(*sorted(ends))
)
BOXES = st.builds(Box, st.integers(0, 150), st.integers(0, 100), st.just(20), st.just(20))
MASKS = st.builds(Mask, st.dictionaries(st.integers(0, 59), BOXES, min_size=1, max_size=3), RUNS)


@given(MASKS, MASKS, st.integers(0, 59), BOXES)
def test_a_frame_is_uncovered_wherever_its_box_has_moved(mask, other, number, box):
    after = [other, mask.with_keys({number: box})]
    found = set().union(*uncovered([mask], after))
    assert found <= set(mask.frames)
    for frame in set(mask.frames) - found:
        boxes = filter(None, (it.box_at(frame) for it in after))
        assert pytest.approx(mask.box_at(frame), abs=1) in list(boxes)
    assert uncovered([mask], [mask.pinned()]) == ()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(masks=st.lists(MASKS, max_size=3), seen=RUNS, kept=st.integers(0, 2))
def test_what_is_saved_is_what_the_editor_showed_and_the_log_leads_to_it(
    masks, seen, kept, review, keys
):
    """Each example edits what the one before left."""
    reel = reel_of(review, (keys[0], 0, 3), (keys[1], 0, 3))
    masks = [*reel.marking().masks[:kept], *masks]
    save(review, reel, masks, seen=(seen,), muted=(seen,))
    again = reel_of(review, (keys[0], 0, 3), (keys[1], 0, 3))
    for piece in again.pieces:
        for position in piece.positions:
            stored = [it.box_at(position - piece.offset) for it in piece.saved_masks.values()]
            for shown in filter(None, (mask.box_at(position) for mask in masks)):
                assert any(box == pytest.approx(shown, abs=1) for box in filter(None, stored))
    assert again.muted == (seen,)
    assert {n for run in again.cleared for n in run} == {
        n for run in [seen, *reel.still_cleared(masks)] for n in run
    }
    assert all(replayed(review, key) == saved(review, key) for key in keys)
