"""Getting the attention of someone who is not looking at the window."""

import html
import sys

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from affray.core.errors import AffrayError
from affray.ui.player.sound import RATE, Output

_TONE_SECONDS = 0.18  # a new output has room for this much at once


class Alarm(QSystemTrayIcon):
    """Qt gives desktop notices only through an icon in the tray."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(QApplication.windowIcon(), window)
        self.setToolTip("Affray")
        self._window = window
        self._output: Output | None = None
        self._silence = QTimer(self, singleShot=True, interval=1000)
        self._silence.timeout.connect(self._close_output)

    def ring(self, title: str, message: str) -> None:
        self.show()
        # Linux desktops read markup in the message, which may name a file.
        self.showMessage(
            title, html.escape(message, quote=False) if sys.platform == "linux" else message
        )
        QApplication.alert(self._window)
        if self._output:
            return
        try:
            self._output = Output(self)
        except (AffrayError, ImportError):
            QApplication.beep()
        else:
            self._output.write(_tone())
            self._silence.start()

    def _close_output(self) -> None:
        if self._output:
            self._output.close()
            self._output = None


def _tone() -> bytes:
    """Two rising notes."""
    times = np.arange(int(RATE * _TONE_SECONDS / 2)) / RATE
    notes = [np.sin(2 * np.pi * pitch * times) * np.hanning(len(times)) for pitch in (880, 1320)]
    return (np.concatenate(notes) * 24_000).astype(np.int16).tobytes()
