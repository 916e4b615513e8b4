"""Work that runs off the window's thread."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, Signal
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QProgressBar, QWidget

from affray.core.errors import Cancelled
from affray.core.progress import Progress
from affray.ui.messages import complain, explain
from affray.ui.widgets import ElidedLabel, icon_button

T = TypeVar("T")


class Task(QThread):
    """One piece of work. It emits `succeeded` or `failed`, unless cancelled; then `finished`."""

    progressed = Signal(float, str)
    succeeded = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject, work: Callable[[Progress], object]) -> None:
        super().__init__(parent)
        self._work = work
        self._reported = 0.0
        self.finished.connect(self.deleteLater)

    def cancel(self) -> None:
        self.requestInterruption()

    def run(self) -> None:
        try:
            self.succeeded.emit(self._work(self._report))
        except Cancelled:
            pass
        except Exception as error:
            self.failed.emit(explain(error))

    def _report(self, done: float, step: str) -> None:
        if self.isInterruptionRequested():
            raise Cancelled
        if time.monotonic() - self._reported > 0.1:
            self._reported = time.monotonic()
            self.progressed.emit(done, step)


class TaskBar(QWidget):
    """A task's title, progress and cancel button. It goes when the task ends."""

    def __init__(self, title: str, task: Task) -> None:
        super().__init__()
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        self._bar.setFixedWidth(110)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 0, 0)
        row.addWidget(ElidedLabel(title))
        row.addWidget(self._bar)
        row.addWidget(icon_button("close", f"Cancel: {title}", task.cancel))
        task.progressed.connect(self._show)
        task.finished.connect(self.deleteLater)

    def _show(self, done: float, step: str) -> None:
        self._bar.setMaximum(1000)
        self._bar.setValue(round(done * 1000))
        self._bar.setAccessibleDescription(step)


def run_task(
    parent: QWidget, title: str, work: Callable[[Progress], T], then: Callable[[T], object]
) -> Task:
    """Do `work` in the background, with progress and cancel in the main window's status bar.

    `then` gets the result on the window's thread; an error is shown to the user. The task belongs
    to the main window, so it outlives a dialog that starts it.
    """
    window = main_window(parent)
    task = Task(window, work)
    window.statusBar().addPermanentWidget(TaskBar(title, task))
    queued = Qt.ConnectionType.QueuedConnection
    task.succeeded.connect(lambda result: then(result), queued)
    task.failed.connect(lambda message: complain(window, message, title), queued)
    task.start()
    return task


def main_window(widget: QObject | None) -> QMainWindow:
    while not isinstance(widget, QMainWindow):
        assert widget is not None, "tasks need a main window"
        widget = widget.parent()
    return widget


def stop_tasks(owner: QObject) -> None:
    """Cancel every task under `owner`, and wait for it."""
    tasks = owner.findChildren(Task)
    for task in tasks:
        task.cancel()
    for task in tasks:
        task.wait()


class Newest(QThread):
    """Answers requests on one thread, newest first, and forgets all but the last `keep`."""

    answered = Signal(object, object)
    failed = Signal(object, str)

    def __init__(self, parent: QObject, answer: Callable[[Any], object], keep: int = 1) -> None:
        super().__init__(parent)
        self._answer = answer
        self._keep = keep
        self._waiting: list[object] = []
        self._wake = threading.Condition()
        self.start()

    def ask(self, request: object) -> None:
        with self._wake:
            self._waiting = [*self._waiting, request][-self._keep :]
            self._wake.notify()

    def stop(self) -> None:
        self.requestInterruption()
        self.ask(None)
        self.wait()

    def run(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._waiting)
                request = self._waiting.pop()
            if self.isInterruptionRequested():
                return
            try:
                self.answered.emit(request, self._answer(request))
            except Exception as error:
                self.failed.emit(request, explain(error))
