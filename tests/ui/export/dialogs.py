"""Working the export dialogs and the redaction editor as a reviewer does."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMessageBox

from affray.ui.export.editor import Editor

LEFT = Qt.MouseButton.LeftButton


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


def message_in(qtbot, widget):
    def shown():
        return [box for box in widget.findChildren(QMessageBox) if box.isVisible()]

    qtbot.waitUntil(lambda: bool(shown()), timeout=20_000)
    return shown()[0]


def editor_in(qtbot, widget):
    qtbot.waitUntil(lambda: widget.findChild(Editor) is not None)
    editor = widget.findChild(Editor)
    editor.activateWindow()
    qtbot.waitUntil(lambda: editor.canvas.image is not None and editor.isActiveWindow())
    return editor


def step_to(qtbot, editor, position):
    """Look at every frame on the way."""
    for wanted in range(editor.position + 1, position + 1):
        with qtbot.waitSignal(editor.transport.arrived):
            qtbot.keyClick(editor.canvas, Qt.Key.Key_Right)
        assert editor.position == wanted


def save_unseen(qtbot, editor):
    qtbot.mouseClick(editor.buttons["Save"], LEFT)
    press(message_in(qtbot, editor), "Clear them unseen")
