"""One camera's picture: zoom and pan, the box around the action, and zones."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from affray.core.geometry import Box, Point, Zone
from affray.ui import theme
from affray.ui.search.outline import draw_searched

MOST_ZOOM = 16.0


class PictureWidget(QWidget):
    """Points are fractions of the picture's width and height. Only a `Box` is in pixels."""

    clicked = Signal(QPointF)
    swept = Signal(QPointF, QPointF, bool)  # dragging out a zone: start, end, released
    double_clicked = Signal()
    rescaled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(160, 90)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.image: QImage | None = None
        self.message = ""
        self.caption = ""
        self.clock = ""  # of the frame on show
        self.outlined = False
        self.box: Box | None = None
        self.box_colour = theme.AMBER
        self.zones: Sequence[Zone] = ()
        self.sketch: Zone | None = None
        self.searched: Sequence[Point] = ()  # a polygon, or the two ends of a line
        self.zoom = 1.0
        self._size = QSizeF(16, 9)
        self._centre = QPointF(0.5, 0.5)
        self._drag_from = QPointF()
        self._dragged = self._sweeping = False

    def show_image(self, image: QImage, size: tuple[int, int]) -> None:
        """`size` is that of the full picture, of which `image` may be a smaller copy."""
        self.image, self._size, self.message = image, QSizeF(*size), ""
        self.update()

    def show_message(self, message: str) -> None:
        self.image, self.box, self.clock, self.message = None, None, "", message
        self.update()

    def set_sketch(self, sketch: Zone | None) -> None:
        self.sketch = sketch
        self.setCursor(Qt.CursorShape.CrossCursor if sketch else Qt.CursorShape.ArrowCursor)
        self.update()

    def pixels_across(self, size: tuple[int, int]) -> int:
        """How many of the screen's pixels a picture of this size would span."""
        fitted = QSizeF(*size).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        return round(fitted.width() * self.zoom * self.devicePixelRatioF())

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = QRectF(self.rect()).center() if around is None else around
        before = self._share_at(around)
        self.zoom = min(max(self.zoom * factor, 1.0), MOST_ZOOM)
        self.pan_by(before - self._share_at(around))
        self.rescaled.emit()

    def pan_by(self, shares: QPointF) -> None:
        frame = self.frame_rect()
        reach_x = max(0.0, 0.5 - self.width() / frame.width() / 2)
        reach_y = max(0.0, 0.5 - self.height() / frame.height() / 2)
        wanted = self._centre + shares
        self._centre = QPointF(
            min(max(wanted.x(), 0.5 - reach_x), 0.5 + reach_x),
            min(max(wanted.y(), 0.5 - reach_y), 0.5 + reach_y),
        )
        self.update()

    def frame_rect(self) -> QRectF:
        """Where the whole picture lies in the widget."""
        size = self._size.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        size *= self.zoom
        left = self.width() / 2 - self._centre.x() * size.width()
        top = self.height() / 2 - self._centre.y() * size.height()
        return QRectF(QPointF(left, top), size)

    def _share_at(self, point: QPointF) -> QPointF:
        frame = self.frame_rect()
        inside = point - frame.topLeft()
        return QPointF(inside.x() / frame.width(), inside.y() / frame.height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_from, self._dragged = event.position(), False
        blank = self.sketch is not None and not self.sketch.corners
        self._sweeping = blank and event.button() == Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragged |= (event.position() - self._drag_from).manhattanLength() > 4
        if self._dragged and self._sweeping:
            self.swept.emit(
                self._share_at(self._drag_from), self._share_at(event.position()), False
            )
        elif self._dragged:
            self.pan_by(self._share_at(self._drag_from) - self._share_at(event.position()))
            self._drag_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged and self._sweeping:
            self.swept.emit(self._share_at(self._drag_from), self._share_at(event.position()), True)
        elif event.button() == Qt.MouseButton.LeftButton and not self._dragged:
            self.clicked.emit(self._share_at(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._dragged, self._sweeping = True, False  # so that the release is not taken as a click
        self.double_clicked.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.pan_by(QPointF())
        self.rescaled.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.SCREEN)
            if self.image is None:
                painter.setPen(theme.MUTED)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), flags, self.message)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.frame_rect(), self.image)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for number, zone in enumerate(filter(None, [*self.zones, self.sketch]), 1):
                    self._draw_zone(painter, number, zone)
                draw_searched(painter, self.frame_rect(), self.searched)
                if self.box:
                    self._draw_box(painter, self.box)
            self._draw_caption(painter)
            if self.outlined:
                painter.setPen(QPen(theme.ACCENT, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def _draw_box(self, painter: QPainter, box: Box) -> None:
        frame = self.frame_rect()
        scale = frame.width() / self._size.width()
        area = QRectF(*(side * scale for side in box)).translated(frame.topLeft())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(QColor(0, 0, 0, 140), 4), QPen(self.box_colour, 2)):
            painter.setPen(pen)
            painter.drawRoundedRect(area, 3, 3)

    def _draw_zone(self, painter: QPainter, number: int, zone: Zone) -> None:
        frame = self.frame_rect()
        corners = [
            frame.topLeft() + QPointF(x * frame.width(), y * frame.height())
            for x, y in zone.corners
        ]
        colour = theme.GREEN if zone.include else theme.TEXT
        painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(theme.faded(theme.GREEN, 20) if zone.include else QColor(0, 0, 0, 70))
        polygon = QPolygonF(corners)
        painter.drawPolygon(polygon)
        if zone is self.sketch:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for corner in corners:
                painter.drawEllipse(corner, 4, 4)
        else:
            first = min(corners, key=lambda it: it.x() + it.y())
            _draw_tag(painter, first + QPointF(4, 4), zone_name(number, zone))

    def _draw_caption(self, painter: QPainter) -> None:
        zoom = f"{self.zoom:.1f}× zoom" if self.zoom > 1 else ""
        if text := "  ·  ".join(filter(None, [self.caption, self.clock, zoom])):
            _draw_tag(painter, QPointF(8, 8), text)


def zone_name(number: int, zone: Zone) -> str:
    return f"Zone {number}: {'included' if zone.include else 'ignored'}"


def _draw_tag(painter: QPainter, corner: QPointF, text: str) -> None:
    """Draw text on a dark backing, so that it can be read on any picture."""
    area = QRectF(corner, QSizeF(painter.fontMetrics().horizontalAdvance(text) + 16, 24))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(theme.SCREEN, 190))
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(theme.TEXT)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
