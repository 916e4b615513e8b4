"""Re-ranking, find similar, the library view, learning and rolling back."""

import pytest
from PySide6.QtCore import Qt

from affray.case.records import MarkKind
from affray.detect.violence import versions
from affray.learn import library
from affray.ui.learning.library import LibraryDialog
from affray.ui.tasks import RequestThread
from tests.cases import Motion, add

CLEANER = 40  # a kind of motion


@pytest.fixture(autouse=True)
def a_cleaner_passes_twice(user, review, minute):
    motions = Motion(3, 10, 0.9, CLEANER), Motion(21, 28, 0.8, CLEANER), Motion(39, 46, 0.7)
    add(review, minute(), *motions)
    user.open_case(review)


def test_a_false_alarm_moves_its_like_down_with_the_reason(user):
    user.press("Down", "N")
    user.until(lambda: [round(item.start) for item in user.rows] == [3, 39, 21])
    user.click_row(2)
    assert "↓ Like false alarm" in user.station.verdict_bar.detail.text()


def test_find_similar_lists_the_like_first_until_it_is_left(user):
    user.press("Down", "Ctrl+F")
    user.until(user.station.queue.heading.isVisible)
    assert [round(item.start) for item in user.rows] == [21, 39]
    assert "alike" in user.rows[0].reason
    user.press("Esc")
    assert len(user.rows) == 3


def test_the_library_plays_relabels_and_deletes(user):
    user.press("Down", "N")
    user.until(library.clips)
    user.press("Ctrl+Shift+L")
    view = user.dialog()
    user.until(lambda: view.player.image)
    user.click_button("Relabel as incident")
    user.click_button("Relabel")
    user.until(lambda: view.summary.text() == "1 clip: 1 violent")
    user.until(lambda: MarkKind.INCIDENT in [item.kind for item in user.rows])
    user.until(lambda: view.player.image)
    user.click_entry(view.tree.topLevelItem(0))
    user.click_button("Delete")
    user.click_button("Delete")
    user.until(lambda: view.summary.text().startswith("0 clips"))
    assert not list(library.folder().glob("*/*.mp4"))


def test_closing_the_library_at_once_leaves_nothing_playing(user):
    user.press("Down", "N")
    user.until(library.clips)
    user.window.commands.library.trigger()
    view = user.window.findChild(LibraryDialog)
    view.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
    view.reject()
    user.until(view.tree.topLevelItemCount)
    assert not any(thread.isRunning() for thread in view.findChildren(RequestThread))


def test_learning_shows_before_and_after_and_rolls_back(user):
    user.press("Down", "N")
    user.until(library.clips)
    user.window.commands.learn.trigger()
    view = user.dialog()
    user.click_button("Learn now")
    user.until(view.roll_back.isEnabled)
    assert "1 before, 0 after" in view.words.text()
    user.click_button("Use the active model")
    user.until(
        lambda: "learned" in user.board.scorings["violence"].model.name and user.board.left == 1
    )
    user.window.commands.learn.trigger()
    user.click_button("Roll back")
    user.until(lambda: versions.active().number == versions.SHIPPED)


def test_learning_from_an_empty_library_says_what_to_do(user):
    user.window.commands.learn.trigger()
    user.click_button("Learn now")
    user.until(lambda: "The library is empty" in user.dialog().words.text())
