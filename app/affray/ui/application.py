"""Starting Qt and the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from affray.ui.messages import complain, explain
from affray.ui.startup import NO_DISPLAY
from affray.ui.theme import apply_theme
from affray.ui.window import MainWindow


def run(paths: Sequence[Path] = (), *, demo: bool = False) -> int:
    app = start_qt()
    window = MainWindow()
    window.show()

    def report(_: type, error: BaseException, __: TracebackType | None) -> None:
        message = explain(error)
        if not window.findChild(QMessageBox):  # a painting error would open them without end
            complain(window, message)

    sys.excepthook = report
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C is safe: every action is saved at once
    if demo:
        window.open_demo()
    elif paths:
        window.open_paths(paths)
    return app.exec()


def start_qt() -> QApplication:
    # Painting needs the GIL hundreds of times a frame, so busy threads must release it quickly.
    sys.setswitchinterval(0.0005)
    qInstallMessageHandler(_explain_failure_to_start)
    app = QApplication(["Affray"])
    qInstallMessageHandler(None)
    apply_theme(app)
    return app


def _explain_failure_to_start(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """Replace Qt's message when it cannot connect to the display.

    Qt would abort and blame xcb-cursor, although `check_system` has found that library.
    """
    if kind == QtMsgType.QtFatalMsg:
        print(f"affray: {NO_DISPLAY}", file=sys.stderr, flush=True)
        os._exit(1)
    if "xcb-cursor" not in message:
        print(f"affray: Qt says: {message}", file=sys.stderr)
