import pytest
from PySide6.QtCore import Qt

from affray.case.records import MarkKind
from affray.case.redactions import Redactions
from affray.core.geometry import Box
from affray.core.span import Span
from affray.export.exhibit import PLAIN
from affray.review.items import Place
from affray.review.redacting import redactions_of
from affray.review.session import Review
from affray.ui.export.clip import ClipDialog
from affray.ui.export.redacting import redact
from affray.ui.export.report import PackageDialog
from affray.ui.export.still import StillDialog
from affray.workflows import redacting
from affray.workflows.exporting import case_exhibit
from tests.export.faces import add_two_cameras, face_at, shows_face
from tests.export.playing import first_clip, loud, play
from tests.ui.export.dialogs import LEFT, drag, editor_in, message_in, press, save_unseen, step_to

FACE_PATH = Box(5, 45, 155, 65)


@pytest.fixture
def editor(qtbot, window, review, place):
    redact(window, review, [[place]])
    return editor_in(qtbot, window)


@pytest.fixture
def keys(review, tmp_path):
    return add_two_cameras(review, tmp_path)


@pytest.fixture
def views(keys):
    """Five frames on each side of a file join, and five from the second camera."""
    first, second, other = keys
    return [[Place(first, Span(2.5, 3)), Place(second, Span(0, 0.5))], [Place(other, Span(3, 3.5))]]


@pytest.fixture
def long_editor(qtbot, window, review, views):
    redact(window, review, views, PLAIN)
    return editor_in(qtbot, window)


def cleared(review, keys):
    return [redactions_of(review.case.refresh(), key).cleared for key in keys]


def hide(review, place):
    excerpt = case_exhibit(review, place.recording).during(place.span)
    redacting.clear(review, excerpt, [FACE_PATH])


def test_a_face_is_boxed_tracked_and_hidden(qtbot, editor, window, review, place, save, tmp_path):
    x, y, width, height = face_at(0)
    drag(qtbot, editor.canvas, (x - 4, y - 4), (x + width + 4, y + height + 4))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_F)
    qtbot.waitUntil(lambda: editor.position == 59 and editor.buttons["Save"].isEnabled())
    save_unseen(qtbot, editor)
    save(ClipDialog(window, review, [place]), tmp_path / "a.mp4")
    assert [shows_face(picture) for picture in play(tmp_path / "a.mp4").pictures] == [False] * 60


def test_boxes_are_moved_resized_ended_and_undone(qtbot, editor, review, place):
    drag(qtbot, editor.canvas, (20, 20), (60, 60))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_PageDown)
    qtbot.waitUntil(lambda: editor.position == 10)
    drag(qtbot, editor.canvas, (40, 40), (80, 40))
    drag(qtbot, editor.canvas, (100, 60), (120, 70))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_O)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Delete)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    save_unseen(qtbot, editor)
    [mask] = case_exhibit(review, place.recording).redaction.masks
    assert (mask.keys, mask.frames) == ({0: (20, 20, 40, 40), 10: (60, 22, 60, 50)}, range(11))


def test_undone_edits_can_be_redone_until_a_new_edit(qtbot, editor, review, place):
    control, shift = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
    first, second, third = (20, 20, 40, 40), (100, 20, 30, 30), (100, 80, 30, 30)
    drag(qtbot, editor.canvas, (20, 20), (60, 60))
    drag(qtbot, editor.canvas, (100, 20), (130, 50))
    assert not editor.buttons["Redo"].isEnabled()
    for modifiers, expected in [
        (control, [first]),
        (control, []),
        (control | shift, [first]),
        (control | shift, [first, second]),
        (control, [first]),
    ]:
        qtbot.keyClick(editor.canvas, Qt.Key.Key_Z, modifiers)
        assert list(editor.boxes.at(0).values()) == expected
        assert editor.list.currentRow() == len(expected) - 1
        assert editor.boxes.edited == editor.buttons["Undo"].isEnabled() == bool(expected)
    drag(qtbot, editor.canvas, (100, 80), (130, 110))
    assert not editor.buttons["Redo"].isEnabled()
    save_unseen(qtbot, editor)
    assert [mask.keys[0] for mask in case_exhibit(review, place.recording).redaction.masks] == [
        first,
        third,
    ]


def test_the_editor_plays_and_asks_before_discarding(qtbot, editor, review, place):
    qtbot.keyClick(editor.canvas, Qt.Key.Key_N)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: editor.position >= 3)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Escape)
    assert editor.isVisible()
    with qtbot.waitSignal(editor.rejected):
        press(message_in(qtbot, editor), "Discard")
    assert not review.case.refresh().of(Redactions)


def test_one_editor_runs_across_a_join_and_into_a_linked_view(qtbot, long_editor, review, keys):
    editor = long_editor
    drag(qtbot, editor.canvas, (50, 50), (120, 100))
    step_to(qtbot, editor, 9)
    assert "100003" in editor.heading.text() and editor.boxes.at(9)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: editor.position == 14)
    assert editor.heading.text().startswith("ch2") and not editor.buttons["Delete box"].isEnabled()
    with qtbot.waitSignal(editor.accepted):
        qtbot.mouseClick(editor.buttons["Save"], LEFT)
    assert cleared(review, keys) == [(range(25, 30),), (range(5),), (range(30, 35),)]
    assert [len(case_exhibit(review, key).redaction.masks) for key in keys] == [1, 1, 0]


def test_saving_names_what_was_never_shown_and_asks(qtbot, long_editor, review, keys):
    editor = long_editor
    step_to(qtbot, editor, 6)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    question = message_in(qtbot, editor)
    assert "frames 2 to 4" in question.text() and "ch2, 0:00:03.000" in question.text()
    press(question, "Show them")
    qtbot.waitUntil(lambda: editor.position == 7)
    assert cleared(review, keys) == [(), (), ()]
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    press(message_in(qtbot, editor), "Clear only what I saw")
    assert cleared(review, keys) == [(range(25, 30),), (range(3),), ()]


def test_frames_on_which_a_box_has_since_moved_must_be_seen_again(qtbot, long_editor, review, keys):
    editor = long_editor
    drag(qtbot, editor.canvas, (50, 50), (120, 100))
    step_to(qtbot, editor, 4)
    drag(qtbot, editor.canvas, (80, 80), (20, 80))
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    press(message_in(qtbot, editor), "Clear only what I saw")
    assert cleared(review, keys) == [(range(25, 26), range(29, 30)), (), ()]


def test_the_log_says_which_frames_were_cleared_unseen(qtbot, long_editor, review):
    step_to(qtbot, long_editor, 6)
    save_unseen(qtbot, long_editor)
    logged = [entry.fields["details"]["unseen"] for entry in review.case.entries()[-3:]]
    assert logged == [[], [[2, 5]], [[30, 35]]]


def test_cancelling_clears_nothing(qtbot, long_editor, review):
    step_to(qtbot, long_editor, 14)
    with qtbot.waitSignal(long_editor.rejected):
        qtbot.keyClick(long_editor.canvas, Qt.Key.Key_Escape)
    assert not review.case.refresh().of(Redactions)


def test_undoing_an_edit_in_another_view_goes_back_to_it(qtbot, long_editor):
    qtbot.keyClick(long_editor.canvas, Qt.Key.Key_N)
    long_editor.views.setCurrentRow(1)
    qtbot.waitUntil(lambda: long_editor.position == 10)
    qtbot.keyClick(long_editor.canvas, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: long_editor.position == 0)


def test_a_stretch_is_muted_in_a_clip_that_keeps_its_sound(
    qtbot, long_editor, window, review, views, save, tmp_path
):
    step_to(qtbot, long_editor, 11)
    qtbot.keyClick(long_editor.canvas, Qt.Key.Key_M)
    step_to(qtbot, long_editor, 13)
    qtbot.keyClick(long_editor.canvas, Qt.Key.Key_U)
    save_unseen(qtbot, long_editor)
    dialog = ClipDialog(window, review, views[1])
    dialog.lead_in.setValue(0)
    dialog.lead_out.setValue(0)
    assert not dialog.sound.isChecked()
    dialog.sound.click()
    save(dialog, tmp_path / "a.mp4")
    assert loud(tmp_path / "a.mp4")[:5] == [True, False, False, True, True]


def test_the_key_opens_every_linked_view(qtbot, user, review, views):
    items = [review.verdicts.add(view, MarkKind.INCIDENT) for view in views]
    review.verdicts.link(items)
    user.open_case(review)
    user.station.selection.choose([user.board.items[items[0].key]])
    user.press("X")
    editor = editor_in(qtbot, user.window)
    assert (len(editor.reel.pieces), editor.views.count()) == (3, 2)
    editor.reject()


def test_a_dialog_names_uncleared_frames_and_opens_them(qtbot, window, review, views):
    hide(review, views[0][0])
    dialog = StillDialog(window, review, views[1][0].recording, 3.0)
    dialog.open()
    qtbot.waitUntil(lambda: "frame 30" in dialog.uncleared.text())
    qtbot.mouseClick(dialog.open_editor, LEFT)
    editor = editor_in(qtbot, dialog)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_N)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    qtbot.waitUntil(lambda: "boxes are filled" in dialog.holds.text())
    assert not dialog.open_editor.isVisible()


def test_a_refused_package_opens_its_stretches_and_then_goes_ahead(
    qtbot, window, review, views, save, tmp_path
):
    for view in views:
        review.verdicts.add(view, MarkKind.INCIDENT)
    hide(review, views[0][0])
    hide(review, views[1][0])
    dialog = PackageDialog(window, review)
    dialog.lead_in.setValue(0)
    dialog.lead_out.setValue(0)
    save(dialog, tmp_path / "out", wait=False)
    refusal = message_in(qtbot, window)
    assert "100003.mov: frames 0 to 4" in refusal.text()
    press(refusal, "Open in the editor")
    editor = editor_in(qtbot, window)
    assert (editor.reel.views, editor.position) == ([range(10)], 5)
    step_to(qtbot, editor, 9)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    assert "Exported the package" in message_in(qtbot, window).text()
    assert not any(map(shows_face, play(first_clip(tmp_path / "out")).pictures))


def test_a_dialog_opened_before_another_windows_box_exports_with_it(
    qtbot, window, review, keys, save, tmp_path
):
    dialog = ClipDialog(window, review, [Place(keys[2], Span(3, 4))])
    qtbot.waitUntil(lambda: "Nothing is redacted" in dialog.holds.text())
    assert dialog.sound.isChecked()
    with Review(review.case.folder) as other:
        hide(other, Place(keys[2], Span(0, 6)))
    save(dialog, tmp_path / "a.mp4")
    assert not any(map(shows_face, play(tmp_path / "a.mp4").pictures))
    assert loud(tmp_path / "a.mp4") is None
    assert "boxes are filled" in window.statusBar().currentMessage()
