"""What holds across the window: keys, names, size and background work."""

import threading
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QSlider,
    QTabBar,
    QToolButton,
)

from affray.ui.tasks import RequestThread, TaskBar, run_task
from tests.cases import Motion, add

CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider


@pytest.fixture
def case(user, review, minute):
    add(review, minute("ch01_20260314235900.mp4"), Motion(9, 16, 0.9))
    user.open_case(review)


def test_no_key_has_two_meanings_and_the_list_has_them_all(user):
    actions = [it for it in user.window.findChildren(QAction) if it.shortcuts()]
    uses = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert max(uses.values()) == 1
    user.press("?")
    listed = {it.text() for it in user.dialog().findChildren(QLabel)}
    assert {action.text().removesuffix("…") for action in actions} <= listed


@pytest.mark.parametrize(
    "key", ["K", "Q", "G", "Ctrl+I", "Ctrl+T", "Alt+Return", "Ctrl+Shift+L", "?"]
)
def test_every_screen_fits_a_small_laptop_and_names_its_controls(user, case, key):
    user.press("Down", key)
    screen = user.window if key in "KQ" else user.dialog()
    least = screen.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 690
    for control in (it for kind in CONTROLS for it in screen.findChildren(kind)):
        part = isinstance(control.parent(), (*CONTROLS, QTabBar)) or isinstance(
            control, QHeaderView
        )
        worded = isinstance(control, QAbstractButton) and not isinstance(control, QToolButton)
        assert control.accessibleName() or worded or part or not control.isVisible(), control
    assert all(
        it.textFormat() == Qt.TextFormat.PlainText
        for it in screen.findChildren(QLabel)
        if it.text()
    )


def test_escape_closes_the_brightness_panel_and_keeps_the_chosen_flag(user, case):
    user.press("Down", "Ctrl+B")
    assert user.station.wall.adjust.isVisible()
    user.press("Esc")
    assert user.station.wall.adjust.isHidden() and user.chosen


def endless(progress):
    while True:
        progress(0.5, "Working")
        threading.Event().wait(0.005)


def test_cancel_ends_a_task_without_its_result(user):
    results = []
    run_task(user.window, "Exporting", endless, results.append)
    cancel = user.window.findChild(TaskBar).findChild(QToolButton)
    user.until(cancel.isVisible)
    user.click(cancel)
    user.until(lambda: not any(bar.running for bar in user.window.findChildren(TaskBar)))
    assert results == []


def test_quitting_during_an_export_asks_first(user, case):
    run_task(user.window, "Exporting fight.mp4", endless, print)
    user.press("Ctrl+Q")
    assert "fight.mp4" in user.dialog().text()
    user.click_button("Cancel")
    assert user.window.isVisible()
    user.press("Ctrl+Q")
    user.click_button("Stop")
    user.until(user.window.isHidden)


def test_only_the_newest_waiting_request_is_answered(user):
    started, go, answered = threading.Event(), threading.Event(), []

    def answer(request):
        started.set()
        go.wait()
        answered.append(request)

    thread = RequestThread(user.window, answer)
    thread.ask(1)
    started.wait()
    for request in (2, 3, 4):
        thread.ask(request)
    go.set()
    user.until(lambda: 4 in answered)
    assert answered == [1, 4]
