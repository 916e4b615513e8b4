"""Plays one of the library's clips over and over."""

import time
from pathlib import Path

from PySide6.QtCore import QTimer

from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.learn.library import LibraryClip
from affray.ui import theme
from affray.ui.player.decoder import Shot, to_image
from affray.ui.player.picture import PictureWidget
from affray.ui.tasks import RequestThread

_LARGEST = 1280, 720


class ClipPlayer(PictureWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The chosen clip")
        self._file: Path | None = None
        self._started = 0.0
        self._reader: Reader | None = None
        self._thread = RequestThread(self, self._decode)
        self._thread.answered.connect(self._take)
        self._thread.failed.connect(self._take)
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self._ask)

    def play(self, clip: LibraryClip) -> None:
        self._file, self._started = clip.file, time.monotonic()
        self.box, self.box_colour = clip.box, theme.RED if clip.incident else theme.GREEN
        self._timer.start()
        if self._thread.isFinished():
            self._thread.start()

    def stop(self, message: str = "") -> None:
        """Let go of the file, which Windows could not otherwise delete."""
        self._timer.stop()
        self._thread.stop()
        self._close()
        self._file = None
        self.show_message(message)

    def _ask(self) -> None:
        self._thread.ask((self._file, time.monotonic() - self._started))

    def _decode(self, request: tuple[Path, float]) -> Shot:
        file, elapsed = request
        if self._reader is None or self._reader.index.path != file:
            self._close()
            self._reader = Reader(read_index(file))
        index = self._reader.index
        number = index.frame_at(elapsed % index.duration)
        image = to_image(self._reader.picture(number).rgb_within(*_LARGEST))
        return Shot(image, index.size, index.span_of(range(number, number + 1)), index)

    def _take(self, request: tuple[Path, float], answer: Shot | str) -> None:
        if request[0] != self._file:
            return
        if isinstance(answer, str):
            self.stop(answer)
        else:
            self.show_image(answer.image, answer.size)

    def _close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None
