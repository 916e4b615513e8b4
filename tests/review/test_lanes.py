from dataclasses import replace
from datetime import datetime

import pytest

from affray.core.errors import AffrayError
from affray.export.strips import camera_strips
from affray.footage.clock import Piece, RecorderClock
from affray.footage.index import Overrides
from affray.review.lanes import Moment
from affray.review.lining_up import lined_up_error
from tests.cases import add


@pytest.fixture
def keys(review, minute):
    names = "ch01_20260314093100.mp4", "ch01_20260314093000.mp4", "ch02_20260314093020.mp4"
    return [add(review, minute(name)) for name in names]


def camera_of(review, key):
    return review.refresh().sources[key].camera.id


def test_consecutive_files_form_one_lane_and_cameras_line_up(review, keys):
    later, first, other = keys
    timeline = review.board.timeline
    assert [[slot.offset for slot in lane.slots] for lane in timeline.lanes.values()] == [
        [0, 60],
        [20],
    ]
    assert timeline.lanes[camera_of(review, first)].at(65.0) == (later, 5.0)
    assert timeline.same_moment(later, 5.0, camera_of(review, other)) == (other, 45.0)
    assert timeline.same_moment(first, 5.0, camera_of(review, other)) is None
    assert timeline.lanes[camera_of(review, other)].nearest(5.0) == (other, 0.0)
    assert timeline.clock_at(65.0) == datetime(2026, 3, 14, 9, 31, 5)


def test_a_clock_error_and_a_zone_move_the_lane(review, keys):
    _, first, other = keys
    camera = camera_of(review, other)
    review.settings.set_clock(camera_of(review, first), 0.0, "Europe/London")
    review.settings.set_clock(camera, -3590.0, "Europe/Paris", "speaking clock")
    board = review.refresh()
    assert board.timeline.same_moment(first, 15.0, camera) == (other, 5.0)
    assert board.timeline.at_clock(camera, datetime(2026, 3, 14, 10, 30, 15)) == (other, 5.0)
    assert board.sources[other].clock.recorder(5.0) == datetime(2026, 3, 14, 9, 30, 25)


def test_a_burnt_in_clock_places_a_file_and_stays_on_its_frame(review, keys, minute):
    key = add(review, minute("phone.mp4"))
    assert review.board.sources[key].clock is None
    review.settings.set_burnt_in(key, 10.04, datetime(2026, 3, 14, 9, 30, 40))
    assert review.refresh().timeline.slots[key].offset == 30.0
    review.settings.set_overrides(key, Overrides(rate=20.0))
    assert review.refresh().sources[key].clock.corrected(5.0) == datetime(2026, 3, 14, 9, 30, 40)


def test_files_without_clocks_follow_each_other_by_name(review, minute):
    keys = [add(review, minute(f"part{number}.mp4")) for number in (10, 2)]
    review.settings.move(keys, "Door")
    [lane] = review.refresh().timeline.lanes.values()
    assert [(slot.source.id, slot.offset) for slot in lane.slots] == [(keys[1], 0), (keys[0], 60)]
    assert [camera.name for camera in review.case.records.cameras.values()] == ["Door"]


def test_two_cameras_cannot_share_a_name(review, keys):
    with pytest.raises(AffrayError, match="camera called ch02"):
        review.settings.rename_camera(camera_of(review, keys[0]), "ch02")


def test_a_stated_offset_lines_cameras_up_and_stands_for_those_with_none(review, minute):
    names = "a_2026-03-14T10-30-00+0100.mp4", "b_1773480610.mp4", "c_20260314103020.mp4"
    keys = [add(review, minute(name)) for name in names]
    board = review.refresh()
    assert [board.timeline.slots[key].offset for key in keys] == [0, 10, 20]
    assert board.sources[keys[0]].clock.corrected(0).isoformat() == "2026-03-14T10:30:00+01:00"
    review.settings.set_clock(camera_of(review, keys[1]), 0.0, "Asia/Tokyo")
    clock = review.refresh().sources[keys[1]].clock
    assert clock.recorder(0).isoformat() == "2026-03-14T09:30:10+00:00"
    assert clock.corrected(0).isoformat() == "2026-03-14T18:30:10+09:00"


def test_recordings_of_one_camera_that_overlap_get_lanes_of_their_own(review, keys):
    later, first, other = keys
    review.settings.move(keys, "Door")
    board = review.refresh()
    lanes = {lane.name: lane for lane in board.timeline.lanes.values()}
    assert {name: lane.at(70.0).recording for name, lane in lanes.items()} == {
        "Door": later,
        "Door, lane 2": other,
    }
    assert lanes["Door"].at(30.0) == (first, 30.0)
    assert [strip.camera for strip in camera_strips(board, {})] == ["Door", "Door, lane 2"]


def test_a_clock_that_was_read_wrongly_from_a_name_stays_and_is_pointed_out(review, minute):
    recording = review.case.recording(add(review, minute("yard_2026-03-14_09-30-00_PM.mp4")))
    assert not review.refresh().sources[recording.id].warnings
    morning = RecorderClock((Piece(0.0, datetime(2026, 3, 14, 9, 30)),), "name")
    with review.case.change() as change:
        change.update(recording, facts=replace(recording.facts, clock=morning))
    source = review.refresh().sources[recording.id]
    assert source.clock.recorder(0).hour == 9
    assert "gives 2026-03-14 21:30:00" in source.warnings[0]


@pytest.mark.parametrize("wrong", ["20260314093020", "20260701120000", "20000101000000"])
def test_lining_up_gives_both_moments_one_time_even_across_summer_time(review, minute, wrong):
    trusted = Moment(add(review, minute("ch01_20260314093000.mp4")), 12.3)
    other = Moment(add(review, minute(f"ch02_{wrong}.mp4")), 40.0)
    review.settings.set_clock(camera_of(review, trusted.recording), 7.0, "Europe/London")
    camera = camera_of(review, other.recording)
    review.settings.set_clock(camera, lined_up_error(review.board.timeline, trusted, other), None)
    assert review.refresh().timeline.same_moment(*trusted, camera).time == pytest.approx(40.0)


def test_a_file_with_no_clock_cannot_be_lined_up(review, keys, minute):
    other = Moment(add(review, minute()), 0.0)
    with pytest.raises(AffrayError, match=r"yard\.mp4 has no clock"):
        lined_up_error(review.board.timeline, Moment(keys[0], 0.0), other)
