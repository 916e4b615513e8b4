"""Work that runs off the window's thread."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, Signal
from PySide6.QtWidgets import QMainWindow, QProgressBar, QSizePolicy, QWidget

from affray.core.errors import Cancelled
from affray.core.progress import Progress
from affray.ui.messages import complain, explain
from affray.ui.widgets import ElidedLabel, icon_button, row, tip

T = TypeVar("T")


class BackgroundTask(QThread):
    """One piece of work. It emits `succeeded` or `failed`, unless cancelled; then `finished`."""

    progressed = Signal(float, str)
    succeeded = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject, work: Callable[[Progress], object]) -> None:
        super().__init__(parent)
        self._work = work
        self._cancelled = False
        self._reported = 0.0
        self.finished.connect(self.deleteLater)

    def cancel(self) -> None:
        self._cancelled = True

    def run(self) -> None:
        try:
            self.succeeded.emit(self._work(self._report))
        except Cancelled:
            pass
        except Exception as error:
            self.failed.emit(explain(error))

    def _report(self, done: float, step: str) -> None:
        if self._cancelled:
            raise Cancelled
        if time.monotonic() - self._reported > 0.1:
            self._reported = time.monotonic()
            self.progressed.emit(done, step)


class TaskBar(QWidget):
    """A task's title, progress and cancel button. It passes on the result, then removes itself."""

    def __init__(
        self, title: str, task: BackgroundTask, then: Callable[[Any], object], outlives_case: bool
    ) -> None:
        super().__init__()
        self.title, self.running, self.outlives_case = title, True, outlives_case
        self._task, self._then = task, then
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        self._bar.setFixedWidth(110)
        cancel = icon_button("close", f"Cancel: {title}", task.cancel)
        cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(ElidedLabel(title), self._bar, cancel))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        task.progressed.connect(self._show)
        task.succeeded.connect(self._succeed)
        task.failed.connect(self._fail)
        task.finished.connect(self._remove)

    def abandon(self) -> None:
        """Cancel the task, wait for it, and ignore whatever it has done."""
        if self.running:
            self.running = False
            self._task.cancel()
            self._task.wait()

    def _show(self, done: float, step: str) -> None:
        self._bar.setMaximum(1000)
        self._bar.setValue(round(done * 1000))
        self._bar.setToolTip(tip(step))

    def _succeed(self, result: object) -> None:
        if self.running:
            self.running = False
            self._then(result)

    def _fail(self, message: str) -> None:
        if self.running:
            complain(self.window(), message, self.title)

    def _remove(self) -> None:
        self.running = False
        self.deleteLater()


def run_task(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    then: Callable[[T], object],
    *,
    outlives_case: bool = False,
) -> BackgroundTask:
    """Do `work` in the background, with progress and cancel in the main window's status bar.

    `then` gets the result on the window's thread; an error is shown to the user. The task belongs
    to the main window, so it outlives a dialog that starts it. Leaving the case ends it, unless it
    `outlives_case`.
    """
    window = main_window(parent)
    task = BackgroundTask(window, work)
    window.statusBar().addPermanentWidget(TaskBar(title, task, then, outlives_case))
    task.start()
    return task


def main_window(widget: QObject | None) -> QMainWindow:
    while not isinstance(widget, QMainWindow):
        assert widget is not None, "tasks need a main window"
        widget = widget.parent()
    return widget


class RequestThread(QThread):
    """Answers requests on one thread, newest first, and forgets all but the last `keep`.

    Between requests it calls `meanwhile`, for as long as that says there is more to do.
    """

    answered = Signal(object, object)
    failed = Signal(object, str)

    def __init__(
        self,
        parent: QObject,
        answer: Callable[[Any], object],
        keep: int = 1,
        meanwhile: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__(parent)
        self._answer, self._keep, self._meanwhile = answer, keep, meanwhile
        self._waiting: list[object] = []
        self._wake = threading.Condition()
        self.start()

    def ask(self, request: object = None) -> None:
        with self._wake:
            others = [waiting for waiting in self._waiting if waiting != request]
            self._waiting = [*others, request][-self._keep :]
            self._wake.notify()

    def cancel(self) -> None:
        self.requestInterruption()
        self.ask()

    def stop(self) -> None:
        self.cancel()
        self.wait()
        self._waiting = []

    def run(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._waiting)
                request = self._waiting.pop()
            if self.isInterruptionRequested():
                return
            try:
                self.answered.emit(request, self._answer(request))
                while not self._waiting and self._meanwhile():
                    pass
            except Cancelled:
                pass
            except Exception as error:
                self.failed.emit(request, explain(error))


def stop_threads(owner: QObject) -> None:
    """Cancel all the work under `owner`, and wait for it to end."""
    threads: list[BackgroundTask | RequestThread] = [
        *owner.findChildren(BackgroundTask),
        *owner.findChildren(RequestThread),
    ]
    for thread in threads:
        thread.cancel()
    for thread in threads:
        thread.wait()
