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
        if not window.findChild(QMessageBox):  # an error in painting would bury the screen in them
            complain(window, message)

    sys.excepthook = report
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C is safe: every action is saved at once
    if demo:
        window.open_demo()
    elif paths:
        window.open_paths(paths)
    return app.exec()


def start_qt() -> QApplication:
    # Painting takes the interpreter back from busy threads hundreds of times a frame.
    sys.setswitchinterval(0.0005)
    qInstallMessageHandler(_explain_failure_to_start)
    app = QApplication(["Affray"])
    qInstallMessageHandler(None)
    apply_theme(app)
    return app


def _explain_failure_to_start(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """Qt aborts if the display refuses it, and blames a library that `check_system` has found."""
    if kind == QtMsgType.QtFatalMsg:
        print(f"affray: {NO_DISPLAY}", file=sys.stderr, flush=True)
        os._exit(1)
    if "xcb-cursor" not in message:
        print(f"affray: Qt says: {message}", file=sys.stderr)
