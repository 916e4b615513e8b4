from datetime import datetime

import pytest

from affray.core.errors import AffrayError
from affray.footage.index import Overrides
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
