"""Moving through the frames of the redaction editor."""

import time

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QWidget

from affray.core.timecode import format_time
from affray.export.reel import Reel
from affray.ui import theme
from affray.ui.export.frame_bar import FrameBar
from affray.ui.player.adjust import Tone
from affray.ui.player.decoder import Appearance, Decoder, Request, Shot
from affray.ui.tasks import RequestThread
from affray.ui.widgets import icon_button, label, row


class Transport(QWidget):
    """Steps and plays. Playing shows every frame, however slowly, since each has to be checked."""

    arrived = Signal(int, object)  # a position and its Shot, or why there is none

    def __init__(self, reel: Reel, position: int) -> None:
        super().__init__()
        self._reel = reel
        self._decoded, self._asked_at, self._playing = -1, 0.0, False
        self.bar = FrameBar(reel)
        self.bar.setValue(position)
        self._play = icon_button("play", "Play or pause (Space)", self.toggle)
        self._where = label(role="muted")
        self._where.setFont(theme.font(13))
        back = icon_button("step-backward", "Previous frame (Left)", lambda: self.step(-1))
        ahead = icon_button("step-forward", "Next frame (Right)", lambda: self.step(1))
        controls = row(back, self._play, ahead, self.bar, self._where)
        controls.setStretchFactor(self.bar, 1)
        self.setLayout(controls)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self.bar.setValue(self.bar.value() + 1))
        indexes = {piece.saved.id: piece.excerpt.exhibit.index for piece in reel.pieces}
        self._decoder = Decoder(indexes.__getitem__)
        self._thread = RequestThread(self, self._decode, meanwhile=self._decoder.read_ahead)
        self._thread.answered.connect(self._show_frame)
        self._thread.failed.connect(self._show_frame)
        self.bar.valueChanged.connect(self._ask)
        self._ask(self.bar.value())

    def step(self, frames: int) -> None:
        self.pause()
        self.bar.setValue(self.bar.value() + frames)

    def toggle(self) -> None:
        """Playing pauses at the end of each view, and then goes on with the next."""
        if self._playing:
            self.pause()
            return
        self._playing = True
        self._play.setIcon(theme.icon("pause"))
        position = self.bar.value()
        if position == self.bar.view[-1]:
            position = (position + 1) % len(self._reel.positions)
        with QSignalBlocker(self.bar):
            self.bar.setValue(position)
        self._ask(position)

    def pause(self) -> None:
        self._playing = False
        self._timer.stop()
        self._play.setIcon(theme.icon("play"))

    def stop(self) -> None:
        self.pause()
        self._thread.stop()
        self._decoder.readers.close()

    def _ask(self, position: int) -> None:
        self._asked_at = time.monotonic()
        self._thread.ask(position)

    def _decode(self, position: int) -> Shot:
        """This runs off the window's thread."""
        pace, self._decoded = -1 if position == self._decoded - 1 else 1, position
        piece = self._reel.piece_at(position)
        source, index = self._reel.board.sources[piece.saved.id], piece.excerpt.exhibit.index
        appearance = Appearance(index.size[0], Tone(), foreground=False)
        moment = float(index.times[position - piece.offset])
        return self._decoder.shot(Request(source, moment, appearance, pace))

    def _show_frame(self, position: int, result: Shot | str) -> None:
        piece = self._reel.piece_at(position)
        index, number = piece.excerpt.exhibit.index, position - piece.offset
        self._where.setText(f"{format_time(index.times[number])}  frame {number}")
        self.arrived.emit(position, result)
        if position != self.bar.value():  # a later request is on its way
            return
        if position == self.bar.view[-1]:
            self.pause()
        elif self._playing:
            left = 1 / index.rate - (time.monotonic() - self._asked_at)
            self._timer.start(max(0, round(1000 * left)))
