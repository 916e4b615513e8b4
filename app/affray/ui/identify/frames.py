"""What the still editor and the pointer editor share: a picture with outlines, and its slider."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from affray.core.geometry import Box
from affray.export.exhibit import Exhibit
from affray.export.reel import Reel
from affray.ui import theme
from affray.ui.export.canvas import Canvas
from affray.ui.export.transport import Transport
from affray.ui.player.decoder import Shot
from affray.ui.player.picture import PictureWidget
from affray.ui.tasks import stop_threads
from affray.ui.widgets import ElidedLabel, button, column, label, row


class OutlineCanvas(Canvas):
    """Its boxes hide nothing. Only the chosen one has an outline and handles."""

    def paintEvent(self, event: QPaintEvent) -> None:
        PictureWidget.paintEvent(self, event)
        box = self._boxes.get(self._chosen)
        area = self._held if self._held is not None else box and QRectF(*box)
        if area is None or self.image is None:
            return
        shown = self._on_screen(QRectF(area))
        with QPainter(self) as painter:
            for pen in (QPen(QColor(0, 0, 0), 1), QPen(theme.ACCENT, 1, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawRect(shown)
            for x in (shown.left(), shown.right()):
                for y in (shown.top(), shown.bottom()):
                    painter.fillRect(QRectF(x - 3, y - 3, 6, 6), theme.ACCENT)


class FrameDialog(QDialog):
    """Steps through a reel. `pixels` is the frame on show, with its redaction boxes filled."""

    def __init__(self, parent: QWidget, title: str, reel: Reel, position: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1180, 660)
        self.reel, self.position = reel, position
        self.pixels: np.ndarray | None = None
        self.heading = ElidedLabel(role="heading")
        self.status = label(role="muted", wrap=True)
        self.canvas = OutlineCanvas()
        self.canvas.setAccessibleName("Picture")
        self.transport = Transport(reel, position)
        self.buttons: dict[str, QPushButton] = {}
        self.transport.arrived.connect(self._arrive)
        self.canvas.grabbed.connect(self.transport.pause)
        for key, frames in {"Left": -1, "Right": 1, "PgUp": -10, "PgDown": 10}.items():
            QShortcut(QKeySequence(key), self, partial(self.transport.step, frames))
        QShortcut(QKeySequence("Space"), self, self.transport.toggle)

    @property
    def exhibit(self) -> Exhibit:
        return self.reel.piece_at(self.position).excerpt.exhibit

    @property
    def number(self) -> int:
        return self.position - self.reel.piece_at(self.position).offset

    def refresh(self) -> None:
        raise NotImplementedError

    def command(self, text: str, key: str, action: Callable[[], object]) -> QPushButton:
        widget = self.buttons[text] = button(text, action)
        widget.setToolTip(key)
        QShortcut(QKeySequence(key), self, widget.click)
        return widget

    def lay_out(
        self, side: QLayout, answers: dict[str, Callable[[], object]], *below: QWidget
    ) -> None:
        """The last of `answers` is the main one, and `below` goes under the slider."""
        panel = QWidget()
        panel.setFixedWidth(340)
        panel.setLayout(side)
        player = column(self.heading, self.canvas, self.transport, *below)
        player.setStretchFactor(self.canvas, 1)
        foot = row(self.status)
        foot.setStretch(0, 1)
        for text, action in {"Cancel": self.reject, **answers}.items():
            self.buttons[text] = button(text, action, "primary" * (text == [*answers][-1]))
            foot.addWidget(self.buttons[text])
        whole = column(row(player, panel, spacing=14), foot, margin=14, spacing=12)
        whole.setStretch(0, 1)
        self.setLayout(whole)
        self.canvas.setFocus()

    def done(self, result: int) -> None:
        self.transport.stop()
        stop_threads(self)
        super().done(result)

    def _arrive(self, position: int, shot: Shot | str) -> None:
        self.position, self.pixels = position, None
        self.heading.setText(f"{self.exhibit.camera}  ·  {self.exhibit.index.name}")
        if isinstance(shot, str):
            self.canvas.show_message(shot)
        else:
            self.pixels = blacked_out(_to_pixels(shot.image), self.exhibit, self.number)
        self.refresh()


def blacked_out(pixels: np.ndarray, exhibit: Exhibit, number: int) -> np.ndarray:
    """For the screen, so that nobody builds a still on a face that the export will hide."""
    pixels = pixels.copy()
    for mask in exhibit.redaction.masks:
        if box := mask.box_at(number):
            x, y, width, height = inside(box, exhibit.index.size)
            pixels[y : y + height, x : x + width] = 0
    return pixels


def inside(box: Box, size: tuple[int, int]) -> Box:
    """The part of a box that is in the picture, which may be empty."""
    left, right = np.clip([box.x, box.x + box.width], 0, size[0]).tolist()
    top, bottom = np.clip([box.y, box.y + box.height], 0, size[1]).tolist()
    return Box(left, top, right - left, bottom - top)


def position_of(reel: Reel, recording: str, number: int) -> int:
    """Where a frame is on a reel, or else the reel's start."""
    pieces = (it for it in reel.pieces if it.saved.id == recording)
    return next((number + it.offset for it in pieces if number in it.excerpt.frames), 0)


def _to_pixels(image: QImage) -> np.ndarray:
    rgb = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(rgb.constBits()).reshape(rgb.height(), rgb.width(), 4)[..., :3]
