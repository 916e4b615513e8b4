import pytest
from PySide6.QtCore import QPointF, Qt

from affray.core.span import Span
from affray.export.exhibit import PLAIN
from affray.review.items import Place
from affray.review.redacting import redactions_of
from affray.ui.export.clip import ClipDialog
from affray.ui.export.hiding import HideDialog
from affray.ui.export.redacting import redact
from affray.workflows import redacting
from affray.workflows.exporting import case_excerpts
from tests.export.playing import play
from tests.export.walkers import BLUE, RED, install_colour_finder, street, visible
from tests.ui.export.dialogs import LEFT, editor_in, message_in, press, step_to
from tests.videos import write_video

BLUE_AT_FIRST, BLUE_AT_TEN = (148, 28), (118, 28)


@pytest.fixture
def view(review, tmp_path):
    """Ten frames on each side of a file join."""
    files = [
        write_video(tmp_path / "ch1_20260314100000.mov", 20, draw=street),
        write_video(tmp_path / "ch1_20260314100002.mov", 10, draw=lambda n, _: street(n + 20)),
    ]
    first, second = map(review.add(files).recordings.get, files)
    return [Place(first, Span(1, 2)), Place(second, Span(0, 1))]


def open_dialog(qtbot, window, review, view):
    redact(window, review, [view], PLAIN)
    editor = editor_in(qtbot, window)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_H)
    return editor, editor.findChild(HideDialog)


def found_in(qtbot, window, review, view):
    editor, dialog = open_dialog(qtbot, window, review, view)
    dialog.submit_button.click()
    qtbot.waitUntil(editor.buttons["Save"].isEnabled, timeout=60_000)
    editor.activateWindow()
    qtbot.waitUntil(editor.isActiveWindow)
    return editor


def click(qtbot, editor, point, held=Qt.KeyboardModifier.NoModifier):
    frame = editor.canvas.frame_rect()
    place = frame.topLeft() + QPointF(*point) * frame.width() / 192
    qtbot.mouseClick(editor.canvas, LEFT, held, place.toPoint())


def test_everyone_is_hidden_but_who_is_clicked_and_for_as_long_as_asked(
    qtbot, window, review, view, save, tmp_path, monkeypatch
):
    install_colour_finder(monkeypatch)
    editor = found_in(qtbot, window, review, view)
    assert len(editor.boxes.in_view()) == 2
    click(qtbot, editor, BLUE_AT_FIRST)
    assert len(editor.boxes.at(19)) == 1
    step_to(qtbot, editor, 10)
    click(qtbot, editor, BLUE_AT_TEN, Qt.KeyboardModifier.ShiftModifier)
    step_to(qtbot, editor, 19)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    dialog = ClipDialog(window, review, view)
    dialog.lead_in.setValue(0)
    save(dialog, tmp_path / "a.mp4")
    pictures = play(tmp_path / "a.mp4").pictures
    assert (visible(pictures, RED), visible(pictures, BLUE)) == ([], list(range(10)))


def test_found_boxes_count_only_once_seen_even_on_frames_that_were_cleared(
    qtbot, window, review, view, monkeypatch
):
    install_colour_finder(monkeypatch)
    for excerpt in case_excerpts(review, view):
        redacting.clear(review, excerpt)
    editor = found_in(qtbot, window, review, view)
    step_to(qtbot, editor, 2)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    press(message_in(qtbot, editor), "Clear only what I saw")
    saved = [redactions_of(review.case.refresh(), place.recording) for place in view]
    assert [(len(it.boxes), it.cleared) for it in saved] == [(2, (range(10, 13),)), (2, ())]


def test_without_the_networks_it_says_where_to_get_them(qtbot, window, review, view):
    editor, dialog = open_dialog(qtbot, window, review, view)
    dialog.submit_button.click()
    assert "Learn menu" in dialog.problem.text()
    dialog.reject()
    assert not editor.boxes.edited
    editor.reject()
