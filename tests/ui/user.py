"""Works the window as a person would: with the mouse and the keys."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMessageBox

from affray.case import intake
from affray.ui.tasks import TaskBar
from affray.ui.window import MainWindow
from tests.videos import number_of

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.start()

    def start(self):
        self.window = MainWindow()
        self._qtbot.addWidget(self.window)
        self.window.showNormal()
        self.window.resize(1366, 720)
        self._front()

    def quit(self):
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        self.until(lambda: not any(bar.running for bar in self.window.findChildren(TaskBar)))
        self.window.close()

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    @property
    def station(self):
        return self.window.workstation

    @property
    def board(self):
        return self.station.controller.board

    @property
    def playhead(self):
        return self.station.playhead

    @property
    def chosen(self):
        return self.station.selection.current

    @property
    def rows(self):
        return self.station.queue.rows.items

    def open(self, *paths):
        before = self.station
        self.window.open_paths(paths)
        self.until(lambda: self.station is not before)

    def open_case(self, review):
        """Open a prepared case, with nothing left to scan."""
        for key in review.refresh().sources:
            intake.verify(review.case, review.case.recording(key))
        self.open(review.case.folder)
        self.frame()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        offered = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPoint(300, 300), offered, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(self.window, event)
        return event.dropAction()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focus(), combination.key(), combination.keyboardModifiers())
        self.settle()

    def settle(self):
        """Wait until the window shows all that has been saved."""
        if station := self.station:
            saved = station.controller.review.case.records.revision
            self.until(lambda: station.controller.board.inputs.records.revision >= saved)

    def type(self, text, into=None):
        if into:
            self._front()
            into.setFocus()
            into.selectAll()
        QTest.keyClicks(self._focus(), text)

    def click(self, widget, point=None, held=PLAIN):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, held, point or widget.rect().center())

    def click_button(self, text):
        buttons = self._front().findChildren(QAbstractButton)
        [found] = [it for it in buttons if it.isVisible() and it.text().startswith(text)]
        self.click(found)

    def click_row(self, number, held=PLAIN):
        view = self.station.queue.list
        self.click(view.viewport(), view.visualRect(view.model().index(number)).center(), held)

    def click_entry(self, entry):
        tree = entry.treeWidget()
        self.click(tree.viewport(), tree.visualItemRect(entry).center())

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, PLAIN, start)
        QTest.mouseMove(widget, (start + end) / 2)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)

    def scroll(self, widget, point, notches):
        place, turn = QPointF(point), QPoint(0, 120 * notches)
        buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, place, QPoint(), turn, buttons, PLAIN, phase, False)
        QApplication.sendEvent(widget, event)

    def pick(self, box, text):
        self._front()
        box.setFocus()
        for _ in range(box.count()):
            if box.currentText() != text:
                self.press("Down" if box.currentIndex() < box.findText(text) else "Up")
        assert box.currentText() == text
        box.clearFocus()

    def go_to(self, time):
        self.press("G")
        self.type(str(time), into=self.dialog().time)
        self.press("Return")

    def dialog(self):
        self.until(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def choose_folder(self, folder):
        self.type(str(folder), into=self.dialog().findChild(QLineEdit))
        self.dialog().accept()

    def read_message(self):
        self.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        text = self.dialog().text()
        self.click_button("OK")
        return text

    def frame(self, view=None):
        """The number written in the picture, once that has settled. None if there is no picture."""
        view = view or self.station.wall.active
        self.until(lambda: not view.busy)
        return None if view.image is None else number_of(pixels(view.image))

    def _front(self):
        window = QApplication.activeModalWidget() or self.window
        if not window.isActiveWindow() or QApplication.activeWindow() is not window:
            window.activateWindow()
            self.until(lambda: QApplication.activeWindow() is window)
        return window

    def _focus(self):
        window = self._front()
        return QApplication.focusWidget() or window


def pixels(image):
    rgb = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(rgb.constBits()).reshape(rgb.height(), rgb.width(), 4)[..., :3]
