"""Small pictures for the queue and the timeline, made on demand and kept for a while."""

from collections import OrderedDict
from typing import NamedTuple

import cv2
import numpy as np
from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QImage, QPainter

from affray.case.records import Recording
from affray.core.geometry import Box
from affray.review.sources import Source
from affray.ui import theme
from affray.ui.desk import Desk
from affray.ui.player.decoder import Readers, to_image
from affray.ui.tasks import Newest

SIZE = 320, 180
_KEPT = 300


class Wish(NamedTuple):
    recording: Recording
    time: float
    slack: float  # a keyframe this many seconds earlier will do, and is far cheaper
    box: Box | None  # to close in on


class Thumbnails(QObject):
    arrived = Signal(str, QImage)  # of which recording

    def __init__(self, desk: Desk, waiting: int) -> None:
        """Only the last `waiting` wishes are met: the rest have scrolled out of sight."""
        super().__init__(desk)
        self._desk = desk
        self._readers = Readers(desk.review.index)
        self._images: OrderedDict[Wish, QImage] = OrderedDict()
        self._making: Wish | None = None
        self._thread = Newest(self, self._make, keep=waiting)
        self._thread.answered.connect(self._keep)
        self._thread.failed.connect(self._keep)

    def get(
        self, source: Source, time: float, slack: float, box: Box | None = None
    ) -> QImage | None:
        """None until it has `arrived`. A null image if there is no picture there."""
        if self._desk.barred(source):
            return QImage()
        wish = Wish(source.recording, time, slack, box)
        if wish in self._images:
            self._images.move_to_end(wish)
        elif wish != self._making:
            self._thread.ask(wish)
        return self._images.get(wish)

    def release(self) -> None:
        self._thread.stop()
        self._readers.close()

    def _make(self, wish: Wish) -> QImage:
        self._making = wish
        reader = self._readers.of(wish.recording)
        index = reader.index
        number = index.frame_on_show(wish.time)
        key = index.key_before(number)
        near = key >= 0 and wish.time - index.times[max(index.keyframes[key], 0)] <= wish.slack
        picture = (reader.keyframe(key) if near else None) or reader.picture(number)
        if wish.box is None:
            return to_image(picture.rgb_within(*SIZE))
        return to_image(_close_up(picture.rgb(), wish.box))

    def _keep(self, wish: Wish, image: QImage | str) -> None:
        self._images[wish] = image if isinstance(image, QImage) else QImage()
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self.arrived.emit(wish.recording.id, self._images[wish])


def draw_thumbnail(painter: QPainter, area: QRect, image: QImage | None) -> None:
    painter.fillRect(area, theme.SCREEN)
    if image is not None and not image.isNull():
        fitted = QRect(area)
        fitted.setSize(image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
        fitted.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(fitted, image)


def _close_up(rgb: np.ndarray, box: Box) -> np.ndarray:
    """The box and a little around it, in a thumbnail's shape."""
    height, width, _ = rgb.shape
    scale = 1.3 * max(box.width / SIZE[0], box.height / SIZE[1], 0.5)
    scale = min(scale, width / SIZE[0], height / SIZE[1])
    across, down = round(SIZE[0] * scale), round(SIZE[1] * scale)
    left = min(max(box.x + (box.width - across) // 2, 0), width - across)
    top = min(max(box.y + (box.height - down) // 2, 0), height - down)
    part = rgb[top : top + down, left : left + across]
    return cv2.resize(part, SIZE, interpolation=cv2.INTER_AREA)
