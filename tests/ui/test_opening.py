"""Opening footage and cases, and what the window says about files that are in trouble."""

import json
import os
import shutil
import sys

import pytest
from PySide6.QtWidgets import QPushButton, QTreeWidget, QTreeWidgetItemIterator

from affray.case.records import MarkKind
from affray.scan import tasks
from tests.cases import Motion, add, tamper
from tests.scan import faults
from tests.videos import write_video


def listed(user):
    entries = (it.value() for it in QTreeWidgetItemIterator(user.station.footage.tree))
    return {entry.text(0): entry for entry in entries}


@pytest.mark.parametrize("name", ["missing.mp4", "folder"])
def test_with_nothing_to_open_the_first_screen_stays(user, tmp_path, name):
    (tmp_path / "folder").mkdir()
    user.drop(tmp_path / name)
    assert name in user.read_message()
    assert user.window.welcome.isVisible()


def test_every_kind_of_recorder_file_shows_the_right_frames(user, plain, recorder_files):
    expected = json.loads((recorder_files / "expected.json").read_text(encoding="utf-8"))
    user.open(recorder_files)
    user.press("K", "Q")
    user.until(lambda: all(it.status != "waiting" for it in user.board.sources.values()))
    user.press("Ctrl+P")
    assert user.station.scan_bar.words.text().startswith("Scan paused")
    assert "could not be read in full" in user.station.notices.case.words.text()
    assert listed(user)["README.md"].parent().text(0) == "Skipped"
    for name, answers in expected.items():
        entry = listed(user)[name]
        user.station.footage.tree.scrollToItem(entry)
        user.click_entry(entry)
        assert user.playhead.slot.source.path.name == name
        word = {"partial": "Partial", "unreadable": "Unreadable"}.get(answers["status"])
        assert entry.text(1) == word if word else entry.text(1) not in ("Partial", "Unreadable")
        if answers["status"] == "unreadable":
            assert user.station.wall.active.message == user.playhead.slot.source.problem
        for time, number in answers.get("frame_at", []):
            user.go_to(time)
            assert user.frame() == number, f"{name} at {time}"
        if "aspect" in answers:
            shown = user.station.wall.active.frame_rect()
            assert shown.width() / shown.height() == pytest.approx(answers["aspect"], abs=0.01)
        for state, words in [("not_recorded", "recorded nothing"), ("unreadable", "damaged")]:
            if state in answers:
                user.go_to(sum(answers[state]) / 2)
                assert user.frame() is None
                assert words in user.station.wall.active.message


def test_a_cancelled_scan_does_not_look_clean_and_can_go_on(user, plain, tmp_path):
    user.open(write_video(tmp_path / "yard.mp4", 60))
    user.window.commands.cancel_scan.trigger()
    words = user.station.scan_bar.words
    user.until(lambda: words.text().startswith("Scan stopped"))
    assert user.station.queue.empty_card.heading.text() == "The scan is not finished"
    user.press("Ctrl+P")
    user.until(lambda: words.text() == "6 s analysed")


def test_a_file_that_no_scan_has_read_still_plays(user, plain, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "hash_file", faults.hang)
    user.open(write_video(tmp_path / "yard.mp4", 60))
    user.window.commands.cancel_scan.trigger()
    user.until(lambda: user.playhead.moment.time > 0.2)
    user.until(lambda: user.station.scan_bar.words.text().endswith("6 s not analysed"))


def test_a_file_that_crashed_the_scan_is_decoded_only_when_asked(
    user, review, tmp_path, monkeypatch
):
    monkeypatch.setattr(tasks, "analyse", faults.crash)
    [key] = review.add([write_video(tmp_path / "torn.mp4", 30)]).recordings.values()
    user.open(review.case.folder)
    user.until(lambda: "crashed" in user.station.notices.recording.words.text())
    user.press("Ctrl+W")
    user.open(review.case.folder)
    assert user.frame() is None
    assert user.station.queue.thumbnails.get(user.board.sources[key], 1, 0).isNull()
    user.click_button("Play it anyway")
    assert user.frame() == 0


def test_a_recent_case_is_one_click_away(user, review, minute):
    add(review, minute(), Motion(10, 16, 0.9))
    user.open_case(review)
    user.press("Down", "U", "Ctrl+I")
    user.type("<b>CR/7</b>")
    user.press("Return")
    user.until(lambda: user.window.windowTitle().startswith("<b>CR/7</b>"))
    user.press("Ctrl+W")
    recent = user.window.welcome.findChild(QTreeWidget)
    user.until(lambda: recent.isVisible() and "CR/7" in recent.topLevelItem(0).text(0))
    user.click_entry(recent.topLevelItem(0))
    user.until(lambda: user.station)
    user.press("Down", "Y", "Ctrl+Z")  # keys act once, and on the case that is now open
    assert [item.kind for item in user.rows] == [MarkKind.UNSURE]


def test_a_failed_open_keeps_the_case_that_is_open(user, review, minute, tmp_path):
    add(review, minute())
    user.open_case(review)
    user.window.open_paths([tmp_path / "gone.mp4"])
    assert "gone.mp4" in user.read_message()
    user.press(".")
    assert user.frame() == 1


def test_moved_footage_is_announced_and_found_again(user, review, minute, tmp_path):
    add(review, path := minute(), Motion(10, 16, 0.9))
    user.open_case(review)
    user.press("Ctrl+W")
    (tmp_path / "elsewhere").mkdir()
    shutil.move(path, tmp_path / "elsewhere" / "renamed.mp4")
    user.open(review.case.folder)
    assert "yard.mp4: The file is missing" in user.station.notices.lost.words.text()
    user.click_button("Find it")
    user.choose_folder(tmp_path / "elsewhere")
    assert user.read_message() == "Found 1 recording by hash."
    user.until(user.station.notices.lost.isHidden)
    assert user.frame() == 0


def test_changed_footage_is_announced_and_not_shown(user, review, minute):
    add(review, path := minute(), Motion(10, 16, 0.9))
    user.open_case(review)
    user.press("Ctrl+W")
    write_video(path, 50)
    user.open(review.case.folder)
    user.until(lambda: "CHANGED" in user.station.notices.lost.words.text())
    assert user.frame() is None


def test_a_corrected_frame_rate_keeps_a_verdict_on_its_frames(user, review, minute):
    add(review, minute(), Motion(9, 16, 0.9))
    user.open_case(review)
    user.press("Down", "Y", "Alt+Return")
    start = user.chosen.start
    user.type("20000/1000", into=user.dialog().rate)
    user.type("16x9", into=user.dialog().aspect.lineEdit())
    user.press("Return")
    user.until(lambda: user.playhead.slot.source.duration == 30)
    assert user.chosen.start == pytest.approx(start / 2)
    assert "overridden" in user.station.notices.recording.words.text()
    user.go_to(5)
    assert user.frame() == 100
    shown = user.station.wall.active.frame_rect()
    assert shown.width() / shown.height() == pytest.approx(16 / 9, abs=0.01)


def test_dropped_footage_joins_the_case_and_can_be_regrouped_and_taken_out(user, review, minute):
    first = "ch01_20260314235900.mp4"
    add(review, minute(first), Motion(10, 16, 0.9))
    user.open_case(review)
    user.drop(minute("gate.mp4"))
    user.until(lambda: user.playhead.slot.source.path.name == "gate.mp4")
    user.window.commands.move.trigger()
    user.type("ch01", into=user.dialog().camera.lineEdit())
    user.click_button("Move")
    user.until(lambda: len(user.board.timeline.lanes) == 1)
    user.click_row([user.board.sources[it.recording].path.name for it in user.rows].index(first))
    user.window.commands.take_out.trigger()
    user.click_button("Take out")
    user.until(lambda: len(user.board.sources) == 1)
    assert user.playhead.slot.source.path.name == "gate.mp4"


def test_a_case_that_was_altered_outside_says_so(user, review, minute):
    add(review, minute(), Motion(10, 16, 0.9))
    review.verdicts.judge(review.board.queue(), MarkKind.INCIDENT)
    tamper(review.case.folder, "DELETE FROM records WHERE kind = 'Mark'")
    user.open_case(review)
    user.until(user.station.notices.altered.isVisible)
    assert "“incident”: removed outside Affray" in user.station.notices.altered.words.text()
    user.click(user.station.notices.altered.findChild(QPushButton))
    assert "Restore the case from a backup" in user.read_message()


@pytest.mark.skipif(sys.platform != "linux", reason="only here can a name be any bytes")
def test_a_name_that_is_not_utf8_is_listed_and_plays(user, plain, tmp_path):
    (folder := tmp_path / os.fsdecode(b"entr\xe9e")).mkdir()
    write_video(tmp_path / "a.mp4", 20).rename(folder / os.fsdecode(b"caf\xe9.mp4"))
    user.open(folder)
    user.until(lambda: user.playhead.slot.source.status == "complete")
    user.go_to("1.5s")
    assert user.frame() == 15
    user.station.tabs.setCurrentWidget(user.station.footage)
    assert any(name.startswith("caf") and name.endswith(".mp4") for name in listed(user))
