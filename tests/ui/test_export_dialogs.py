import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMainWindow, QMessageBox

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.export import package
from affray.review.items import Place
from affray.ui.export.clip import ClipDialog
from affray.ui.export.editor import Editor, redact
from affray.ui.export.report import PackageDialog, ReportDialog
from affray.ui.export.still import StillDialog
from affray.ui.tasks import stop_threads
from affray.workflows.exporting import case_exhibit
from tests.export.faces import face_at, scene, shows_face
from tests.export.playing import pdf_text, play
from tests.videos import write_video

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(qtbot, themed, review):
    window = QMainWindow()
    qtbot.addWidget(window)
    window.show()
    yield window
    stop_threads(window)


@pytest.fixture
def place(review, tmp_path):
    [key] = review.add([write_video(tmp_path / "face.mp4", 60, draw=scene)]).recordings.values()
    [place] = review.verdicts.add([Place(key, Span(3, 4))], MarkKind.INCIDENT).parts
    review.refresh()
    return place


@pytest.fixture
def save(qtbot, window):
    def save(dialog, path, *, wait=True):
        dialog.open()
        dialog.path.setText(str(path))
        qtbot.keyClick(dialog.path, Qt.Key.Key_Return)
        if wait:
            qtbot.waitUntil(
                lambda: str(path) in window.statusBar().currentMessage(), timeout=20_000
            )

    return save


@pytest.fixture
def editor(qtbot, window, review, place):
    redact(window, review, [place])
    qtbot.waitUntil(lambda: window.findChild(Editor) is not None)
    editor = window.findChild(Editor)
    editor.activateWindow()
    qtbot.waitUntil(lambda: editor.canvas.image is not None and editor.isActiveWindow())
    return editor


def drag(qtbot, canvas, start, end):
    frame = canvas.frame_rect()
    one, two = (
        (frame.topLeft() + QPointF(*it) * frame.width() / 192).toPoint() for it in (start, end)
    )
    qtbot.mousePress(canvas, LEFT, pos=one)
    qtbot.mouseMove(canvas, two)
    qtbot.mouseRelease(canvas, LEFT, pos=two)


def press(box, text):
    next(button for button in box.buttons() if button.text() == text).click()


def test_the_clip_dialog_says_what_the_clip_will_hold(qtbot, window, review, place, save, tmp_path):
    dialog = ClipDialog(window, review, [place])
    dialog.lead_in.setValue(0.5)
    dialog.lead_out.setValue(1)
    qtbot.waitUntil(lambda: "frames 25 to 49" in dialog.holds.text())
    dialog.form.setCurrentIndex(1)
    qtbot.waitUntil(lambda: "frames 20 to 49" in dialog.holds.text())
    save(dialog, tmp_path / "a.mp4")
    assert len(play(tmp_path / "a.mp4").pictures) == 30


def test_a_dialog_grows_to_show_all_of_its_text(qtbot, window, review, place):
    dialog = StillDialog(window, review, place.recording, 1.0)
    dialog.open()
    dialog.show_problem("A long explanation. " * 40)
    words = dialog.problem
    qtbot.waitUntil(lambda: words.height() >= words.heightForWidth(words.width()))


def test_the_clip_dialog_stays_open_on_damage(
    qtbot, window, review, recorder_files, save, tmp_path
):
    [key] = review.add([recorder_files / "damaged-middle.mp4"]).recordings.values()
    dialog = ClipDialog(window, review, [Place(key, Span(6, 14))])
    qtbot.waitUntil(lambda: "damaged" in dialog.problem.text())
    save(dialog, tmp_path / "a.mp4", wait=False)
    assert dialog.isVisible()


def test_a_file_is_replaced_only_after_asking(qtbot, window, review, place, save, tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"mine")
    dialog = StillDialog(window, review, place.recording, 1.0)
    save(dialog, path, wait=False)
    assert path.read_bytes() == b"mine"
    press(dialog.findChild(QMessageBox), "Replace")
    qtbot.waitUntil(lambda: str(path) in window.statusBar().currentMessage())
    assert path.read_bytes().startswith(b"\x89PNG")


def test_a_source_is_not_offered_for_replacing(window, review, place, save, tmp_path):
    dialog = ClipDialog(window, review, [place])
    save(dialog, tmp_path / "face.mp4", wait=False)
    assert "never overwritten" in dialog.problem.text()


def test_report_and_package(qtbot, window, review, place, save, tmp_path):
    dialog = ReportDialog(window, review)
    dialog.tables.setChecked(True)
    save(dialog, tmp_path / "a.pdf")
    assert "Incident 1" in pdf_text(tmp_path / "a.pdf")
    assert (tmp_path / "a tables/incidents.csv").exists()
    dialog = PackageDialog(window, review)
    assert dialog.path.text().startswith(str(tmp_path))
    save(dialog, tmp_path / "out", wait=False)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None, timeout=20_000)
    found = package.verify(tmp_path / "out")
    said = window.findChild(QMessageBox).text()
    assert found.intact and found.seal in said and found.fingerprint in said


def test_a_face_is_boxed_tracked_and_hidden(qtbot, editor, window, review, place, save, tmp_path):
    x, y, width, height = face_at(0)
    drag(qtbot, editor.canvas, (x - 4, y - 4), (x + width + 4, y + height + 4))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_F)
    qtbot.waitUntil(lambda: editor.number == 59 and editor.buttons["Save"].isEnabled())
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    save(ClipDialog(window, review, [place]), tmp_path / "a.mp4")
    assert [shows_face(picture) for picture in play(tmp_path / "a.mp4").pictures] == [False] * 60


def test_boxes_are_moved_resized_ended_and_undone(qtbot, editor, review, place):
    drag(qtbot, editor.canvas, (20, 20), (60, 60))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_PageDown)
    qtbot.waitUntil(lambda: editor.number == 10)
    drag(qtbot, editor.canvas, (40, 40), (80, 40))
    drag(qtbot, editor.canvas, (100, 60), (120, 70))
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_O)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Delete)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    [mask] = case_exhibit(review, place.recording).masks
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
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    assert [mask.keys[0] for mask in case_exhibit(review, place.recording).masks] == [first, third]


def test_the_editor_plays_and_asks_before_discarding(qtbot, editor, review, place):
    qtbot.keyClick(editor.canvas, Qt.Key.Key_N)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: editor.number >= 3)
    qtbot.keyClick(editor.canvas, Qt.Key.Key_Escape)
    assert editor.isVisible()
    with qtbot.waitSignal(editor.rejected):
        press(editor.findChild(QMessageBox), "Discard")
    assert review.redactions(place.recording) == []
