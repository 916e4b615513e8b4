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
from affray.ui.controller import CaseController
from affray.ui.player.decoder import Readers, to_image
from affray.ui.tasks import RequestThread

SIZE = 320, 180
_KEPT = 300


class ThumbnailRequest(NamedTuple):
    recording: Recording
    time: float
    slack: float  # a keyframe this many seconds earlier will do, and is far cheaper
    box: Box | None  # the part of the picture to zoom in on


class Thumbnails(QObject):
    arrived = Signal(str, QImage)  # a recording's id, and the thumbnail

    def __init__(self, controller: CaseController, waiting: int) -> None:
        """Only the last `waiting` requests are answered: the rest have scrolled out of sight."""
        super().__init__(controller)
        self._controller = controller
        self._readers = Readers(controller.review.index)
        self._images: OrderedDict[ThumbnailRequest, QImage] = OrderedDict()
        self._making: ThumbnailRequest | None = None
        self._thread = RequestThread(self, self._make, keep=waiting)
        self._thread.answered.connect(self._keep)
        self._thread.failed.connect(self._keep)

    def get(
        self, source: Source, time: float, slack: float, box: Box | None = None
    ) -> QImage | None:
        """The thumbnail, or None until `arrived` is emitted.

        It is a null image if there is no frame.
        """
        if self._controller.barred(source):
            return QImage()
        request = ThumbnailRequest(source.recording, time, slack, box)
        if request in self._images:
            self._images.move_to_end(request)
        elif request != self._making:
            self._thread.ask(request)
        return self._images.get(request)

    def release(self) -> None:
        self._thread.stop()
        self._readers.close()

    def _make(self, request: ThumbnailRequest) -> QImage:
        self._making = request
        reader = self._readers.of(request.recording)
        index = reader.index
        number = index.frame_on_show(request.time)
        key = index.key_before(number)
        near = (
            key >= 0 and request.time - index.times[max(index.keyframes[key], 0)] <= request.slack
        )
        picture = (reader.keyframe(key) if near else None) or reader.picture(number)
        if request.box is None:
            return to_image(picture.rgb_within(*SIZE))
        return to_image(_close_up(picture.rgb(), request.box))

    def _keep(self, request: ThumbnailRequest, image: QImage | str) -> None:
        self._images[request] = image if isinstance(image, QImage) else QImage()
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self.arrived.emit(request.recording.id, self._images[request])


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
