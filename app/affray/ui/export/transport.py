"""Moving through the frames of the redaction editor."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QWidget

from affray.core.timecode import format_time
from affray.export.exhibit import Excerpt
from affray.export.redaction import Mask, overlap
from affray.review.sources import Source
from affray.ui import theme
from affray.ui.player.adjust import Tone
from affray.ui.player.decoder import Appearance, Decoder, Request, Shot
from affray.ui.tasks import RequestThread
from affray.ui.widgets import icon_button, label, row

INSET = 6  # pixels at each end of the bar


class FrameBar(QAbstractSlider):
    """A slider of frame numbers, which shows where a box is filled and where its keys are."""

    def __init__(self, frames: range) -> None:
        super().__init__(
            orientation=Qt.Orientation.Horizontal, minimum=frames[0], maximum=frames[-1]
        )
        self.setAccessibleName("Frame")
        self.setMinimumHeight(26)
        self._frames = frames
        self._shown: Mask | None = None

    def show_mask(self, mask: Mask | None) -> None:
        self._shown = mask
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - INSET) / (self.width() - 2 * INSET)
        self.setValue(self._frames.start + int(share * len(self._frames)))

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self._bar(self._frames), theme.LINE)
            if self._shown:
                filled = overlap(self._shown.frames, self._frames)
                painter.fillRect(self._bar(filled), theme.faded(theme.ACCENT, 130))
                painter.setPen(theme.PANEL)
                painter.setBrush(theme.ACCENT)
                for number in filter(filled.__contains__, self._shown.keys):
                    painter.drawEllipse(QPointF(self._x(number + 0.5), middle), 4.5, 4.5)
            painter.fillRect(
                QRectF(self._x(self.value() + 0.5) - 1, 2, 2, 2 * middle - 4), theme.TEXT
            )

    def _x(self, number: float) -> float:
        return INSET + (number - self._frames.start) / len(self._frames) * (
            self.width() - 2 * INSET
        )

    def _bar(self, frames: range) -> QRectF:
        left = self._x(frames.start)
        return QRectF(left, self.height() / 2 - 3, self._x(frames.start + len(frames)) - left, 6)


class Transport(QWidget):
    """Steps and plays. Playing shows every frame, however slowly, since each has to be checked."""

    arrived = Signal(int, object)  # a frame's number and its QImage, or why there is none

    def __init__(self, source: Source, excerpt: Excerpt) -> None:
        super().__init__()
        self._source, self._index = source, excerpt.exhibit.index
        self._asked, self._asked_at, self._playing = -1, 0.0, False
        self.bar = FrameBar(excerpt.frames)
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
        index = self._index
        self._decoder = Decoder(lambda _: index)
        self._thread = RequestThread(self, self._decoder.shot, meanwhile=self._decoder.read_ahead)
        self._thread.answered.connect(self._show_frame)
        self._thread.failed.connect(self._show_frame)
        self.bar.valueChanged.connect(self._ask)
        self._ask(self.bar.value())

    def step(self, frames: int) -> None:
        self.pause()
        self.bar.setValue(self.bar.value() + frames)

    def toggle(self) -> None:
        if self._playing:
            self.pause()
            return
        self._playing = True
        self._play.setIcon(theme.icon("pause"))
        if self.bar.value() == self.bar.maximum():
            self.bar.setValue(self.bar.minimum())
        self._ask(self.bar.value())

    def pause(self) -> None:
        self._playing = False
        self._timer.stop()
        self._play.setIcon(theme.icon("play"))

    def stop(self) -> None:
        self.pause()
        self._thread.stop()
        self._decoder.readers.close()

    def _ask(self, number: int) -> None:
        pace = -1 if number == self._asked - 1 else 1
        self._asked, self._asked_at = number, time.monotonic()
        appearance = Appearance(self._index.size[0], Tone(), foreground=False)
        self._thread.ask(Request(self._source, float(self._index.times[number]), appearance, pace))

    def _show_frame(self, request: Request, result: Shot | str) -> None:
        number = self._index.frame_at(request.time)
        self._where.setText(f"{format_time(request.time)}  frame {number}")
        self.arrived.emit(number, result.image if isinstance(result, Shot) else result)
        if number == self.bar.maximum():
            self.pause()
        elif self._playing:
            left = 1 / self._index.rate - (time.monotonic() - self._asked_at)
            self._timer.start(max(0, round(1000 * left)))
