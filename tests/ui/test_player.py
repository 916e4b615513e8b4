"""Which frame is on show, for one camera and for several."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSlider

from affray import demo
from affray.case.records import MarkKind
from affray.ui.player import sound
from tests.cases import Motion, add
from tests.ui.user import CONTROL, pixels
from tests.videos import number_of, write_video


@pytest.fixture
def yard(user, review, minute):
    add(review, minute(), Motion(9, 13, 0.9), Motion(39, 46, 0.2))
    user.open_case(review)


@pytest.fixture
def cameras(user, review, minute):
    """ch02 starts 20 s after ch01, whose fight runs on into its second file."""
    add(review, minute("ch01_20260314235900.mp4"), Motion(51, 60, 0.9))
    add(review, minute("ch01_20260315000000.mp4"), Motion(0, 7, 0.9))
    add(review, minute("ch02_20260314235920.mp4"), Motion(33, 43, 0.8, 5), camera=1)
    user.open_case(review)


def frames_shown(user):
    numbers, view = [], user.station.wall.active
    view.shown.connect(lambda: numbers.append(number_of(pixels(view.image))))
    return numbers


def test_stepping_through_b_frames_and_past_keyframes(user, review, tmp_path):
    add(review, write_video(tmp_path / "b.mp4", 60, gop=12, b_frames=3))
    user.open_case(review)
    user.go_to(2)
    for key, numbers in [(".", range(21, 28)), (",", range(26, 8, -1))]:
        for number in numbers:
            user.press(key)
            assert user.frame() == number
    user.press(*"......")  # faster than pictures arrive
    assert user.frame() == 15
    assert "frame 15" in user.station.controls.detail.text()


@pytest.mark.parametrize("presses", [1, 3, 5])
def test_playing_backwards_stops_on_the_first_frame(user, yard, presses):
    user.go_to(0.7 * 2 ** (presses - 1))
    user.frame()
    shown = frames_shown(user)
    user.press(*["J"] * presses)
    assert user.playhead.speed == 2 ** (presses - 1)
    user.until(lambda: not user.playhead.direction)
    assert user.frame() == 0
    assert shown == sorted(shown, reverse=True)


def test_pausing_from_full_speed_shows_the_exact_frame(user, yard):
    user.press(*["L"] * 5)
    user.until(lambda: user.playhead.moment.time > 5)
    user.press("K")
    assert user.frame() == int(user.playhead.moment.time * 10 + 0.005)


def test_a_loop_stays_within_the_flag(user, yard):
    user.press("Down", "R", "]", "]", "]")
    user.frame()
    shown = frames_shown(user)
    user.until(lambda: sum(later < earlier for earlier, later in pairwise(shown)) >= 2)
    start, end = user.chosen.parts[0].span
    assert all(start * 10 <= number < end * 10 for number in shown)


def test_motion_only_jumps_what_is_still_and_that_is_not_watched(user, yard, review):
    user.press("A", "L", "L", "L")
    user.until(lambda: user.playhead.moment.time > 41)
    user.press("K")
    user.quit()
    [source] = review.refresh().sources.values()
    assert source.watched
    assert all(9 <= start < end <= 13 or 39 <= start < end <= 46 for start, end in source.watched)


def test_skimming_at_full_speed_does_not_count_as_watching(user, yard, review):
    user.press(*["]"] * 4, "Space")
    user.until(lambda: user.playhead.moment.time > 10)
    user.quit()
    assert [source.watched for source in review.refresh().sources.values()] == [[]]


def test_zoom_keeps_the_point_under_the_mouse_and_drag_pans(user, yard):
    view = user.station.wall.active
    user.scroll(view, view.rect().center(), 8)
    point, before = view.rect().center() + QPoint(60, 20), view.frame_rect()
    user.scroll(view, point, 2)
    after = view.frame_rect()
    assert after.width() > before.width()
    assert (point.x() - after.x()) / after.width() == pytest.approx(
        (point.x() - before.x()) / before.width()
    )
    user.drag(view, point, point + QPoint(30, 0))
    assert view.frame_rect().x() == pytest.approx(after.x() + 30)


def test_brightness_and_the_foreground_change_the_view(user, review):
    add(review, demo.scene_path())
    user.open_case(review)
    view = user.station.wall.active
    user.go_to(3)
    user.frame()
    plain = pixels(view.image).astype(int)
    user.press("Shift+V")
    user.frame()
    tinted = (pixels(view.image) != plain).any(axis=2)
    assert 0 < tinted.mean() < 0.2  # people walk, and the street stays
    user.press("Shift+V", "Ctrl+B")
    user.station.wall.findChild(QSlider).setValue(60)
    user.frame()
    assert pixels(view.image).mean() > plain.mean() + 20


def test_full_screen_hides_all_but_the_player_and_keys_still_work(user, yard):
    user.press("F", ".")
    assert user.window.isFullScreen() and not user.station.timeline.isVisible()
    assert user.frame() == 1
    user.press("Esc")
    assert not user.window.isFullScreen() and user.station.timeline.isVisible()


def test_sound_is_that_of_the_moment_and_mute_stops_it(user, review, tmp_path, monkeypatch):
    heard = []

    class Loudspeaker:
        queued = 0

        def __init__(self, parent):
            heard.append(b"")

        def write(self, samples):
            heard[-1] += samples[:2880]
            return len(samples[:2880])

        def close(self):
            heard.append(None)

    pytest.importorskip("PySide6.QtMultimedia", exc_type=ImportError)
    monkeypatch.setattr(sound, "Output", Loudspeaker)
    add(review, write_video(tmp_path / "beeps.mov", 100, sound="pcm_alaw"))
    user.open_case(review)
    for second, loud in [(2, False), (5, True)]:  # it beeps in odd seconds
        heard.clear()
        user.go_to(second + 0.1)
        user.press("Space")
        user.until(lambda: any(heard))
        user.press("M")
        user.until(lambda: heard[-1] is None)
        user.press("K", "M")
        assert (np.frombuffer(next(filter(None, heard))[:2880], np.int16).max() > 5000) == loud


def test_stepping_and_playing_run_on_into_the_next_file(user, cameras):
    user.go_to(59.9)
    user.frame()
    user.press(".")
    assert user.frame() == 0
    assert user.station.controls.clock.text() == "2026-03-15 00:00:00.000"
    user.press(",")
    assert user.frame() == 599
    user.press("Space")
    user.until(lambda: user.playhead.slot.source.path.name == "ch01_20260315000000.mp4")


def test_switching_camera_keeps_the_moment(user, cameras):
    user.go_to(25)
    user.press("C")
    assert user.frame() == 50
    user.press("Left", "Left")
    assert user.frame() is None  # before this camera's footage begins
    user.press("C")
    assert user.frame() == 150


def test_going_to_a_time_of_day_past_midnight(user, cameras):
    user.press("G")
    user.type("0:00:12.3")
    user.press("Return")
    assert user.frame() == 123
    user.press("G")
    user.type("04:00")
    user.press("Return")
    assert user.dialog().problem.text() == "ch01 has no footage at 04:00."


def test_side_by_side_follows_a_corrected_clock(user, cameras):
    user.go_to(25)
    user.press("2")
    left, right = user.station.wall.views[:2]
    assert (user.frame(left), user.frame(right)) == (250, 50)
    user.click(right)
    user.press("Ctrl+T")
    user.type("23:59:22", into=user.dialog().corrected)
    assert user.dialog().error.text() == "0:00:03.000"
    user.press("Return")
    user.until(lambda: user.frame(left) == 220)
    assert user.frame(right) == 50
    assert user.station.controls.clock.text() == "2026-03-14 23:59:22.000"
    assert "recorder 2026-03-14 23:59:25" in user.station.controls.detail.text()


def test_a_burnt_in_clock_gives_a_file_its_clock(user, yard):
    user.go_to(12.55)
    user.frame()
    user.press("Ctrl+T")
    user.type("2026-06-01 08:00:00")
    user.type("Europe/London", into=user.dialog().zone.lineEdit())
    user.dialog().submit_button.click()
    user.until(lambda: user.station.controls.clock.text() == "2026-06-01 08:00:00.000 BST")


def test_views_of_one_incident_are_linked(user, cameras, review):
    assert [len(item.parts) for item in user.rows] == [2, 1]
    user.click_row(0)
    user.click_row(1, CONTROL)
    user.press("Ctrl+L", "Y")
    board = review.refresh()
    assert [item.kind for item in board.views(board.queue()[0])] == [MarkKind.INCIDENT] * 2


def test_two_cameras_are_lined_up_on_one_moment_and_each_tile_shows_its_clock(user, cameras):
    user.go_to(25)
    user.press("2", "Ctrl+Shift+T")
    dialog = user.dialog()
    assert (user.frame(dialog.trusted.view), user.frame(dialog.other.view)) == (250, 50)
    user.press("PgUp", "Left", "Left")
    assert user.frame(dialog.other.view) == 98
    assert "is 0:00:04.800 ahead" in dialog.outcome.text()
    user.press("Return")
    left, right = user.station.wall.views[:2]
    user.until(lambda: user.frame(right) == 98)
    assert left.clock == right.clock == "2026-03-14 23:59:25.000"
    reference = user.board.timeline.cameras[1].clock_reference
    assert reference.startswith("frame 250 of ch01_") and "frame 98 of ch02_" in reference


def test_a_camera_is_not_lined_up_with_itself(user, cameras):
    user.press("Ctrl+Shift+T")
    dialog = user.dialog()
    dialog.other.recording.setCurrentIndex(0)
    assert user.frame(dialog.other.view) == user.frame(dialog.trusted.view) == 0
    user.press("Return")
    assert dialog.problem.text() == "Choose two different cameras."


def test_three_cameras_fill_the_wall_and_the_case_reopens_as_it_was_left(user, review, minute):
    for camera in (1, 2, 3):
        add(review, minute(f"ch0{camera}_20260314235900.mp4"))
    user.open_case(review)
    user.go_to(25)
    user.press("C", "3", "Ctrl+W")
    user.open(review.case.folder)
    wall = user.station.wall
    assert [user.frame(view) for view in wall.views[:3]] == [250] * 3
    assert (user.playhead.slot.source.camera.name, user.playhead.direction) == ("ch02", 0)
    areas = [view.width() * view.height() / wall.width() / wall.height() for view in wall.views[:3]]
    assert areas == pytest.approx([1 / 6, 2 / 3, 1 / 6], abs=0.01)
