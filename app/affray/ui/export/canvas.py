"""The redaction editor's picture, on which boxes are drawn, moved and resized."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from affray.core.geometry import Box
from affray.ui import theme
from affray.ui.player.picture import PictureWidget

HANDLE = 8  # screen pixels
SMALLEST = 4  # picture pixels
NUDGES = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Canvas(PictureWidget):
    """The left button edits boxes, or picks people while `picking`; any other pans."""

    drawn = Signal(object)
    moved = Signal(object)
    chosen = Signal(int)
    grabbed = Signal()
    spared = Signal(int, bool)  # a box, and whether only from this frame on
    hidden_again = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Picture to redact")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._boxes: dict[int, Box] = {}
        self._spared: dict[int, Box] = {}
        self._picking = False
        self._chosen = -1
        self._solid = False
        self._held: QRectF | None = None  # the box being dragged, in picture pixels
        self._anchor = QPointF()  # the corner that stays put, or where a sliding box is held
        self._sliding = self._new = False

    def show_boxes(self, boxes: dict[int, Box], chosen: int, *, solid: bool) -> None:
        self._boxes, self._chosen, self._solid = boxes, chosen, solid
        self.update()

    def show_spared(self, spared: dict[int, Box], *, picking: bool) -> None:
        self._spared, self._picking = spared, picking
        self.setCursor(Qt.CursorShape.PointingHandCursor if picking else Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.image is None:
            super().mousePressEvent(event)
            return
        point = self._in_picture(event.position())
        self.grabbed.emit()
        if self._picking:
            self._pick(point, onward=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            return
        under = [key for key, box in self._boxes.items() if QRectF(*box).contains(point)]
        self._sliding = self._new = False
        if (corner := self._opposite_corner(event.position())) is not None:
            self._held, self._anchor = QRectF(*self._boxes[self._chosen]), corner
        elif under:
            self.chosen.emit(self._chosen if self._chosen in under else under[-1])
            self._held, self._sliding = QRectF(*self._boxes[self._chosen]), True
            self._anchor = point - self._held.topLeft()
        else:
            self._held, self._anchor, self._new = QRectF(point, point), point, True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._in_picture(event.position())
        if self._held is None:
            if not event.buttons() & Qt.MouseButton.LeftButton:
                super().mouseMoveEvent(event)
        elif self._sliding:
            self._held.moveTopLeft(point - self._anchor)
        else:
            self._held = QRectF(self._anchor, point).normalized()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            held, self._held = self._held, None
            box = Box(*(round(side) for side in (held.x(), held.y(), held.width(), held.height())))
            if min(box.width, box.height) >= SMALLEST and box != self._boxes.get(self._chosen):
                (self.drawn if self._new else self.moved).emit(box)
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Shift and an arrow move the chosen box; with Ctrl as well they resize it."""
        box, nudge = self._boxes.get(self._chosen), NUDGES.get(Qt.Key(event.key()))
        if not (box and nudge and event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            super().keyPressEvent(event)
            return
        x, y = (max(2, round(self._size.width()) // 320) * step for step in nudge)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            width, height = max(box.width + x, SMALLEST), max(box.height + y, SMALLEST)
            self.moved.emit(box._replace(width=width, height=height))
        else:
            self.moved.emit(box._replace(x=box.x + x, y=box.y + y))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        areas = {key: QRectF(*box) for key, box in self._boxes.items()}
        if self._held is not None:
            areas[-1 if self._new else self._chosen] = self._held
        with QPainter(self) as painter:
            for key, area in areas.items() if self.image else ():
                shown = self._on_screen(area)
                painter.setPen(QPen(theme.ACCENT if key == self._chosen else theme.TEXT, 1))
                painter.setBrush(QColor(0, 0, 0, 255 if self._solid else 130))
                painter.drawRect(shown)
                for corner in _corners(shown) if key == self._chosen else ():
                    painter.fillRect(QRectF(corner.x() - 3, corner.y() - 3, 6, 6), theme.ACCENT)
            painter.setPen(QPen(theme.GREEN, 2, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for box in self._spared.values() if self.image and not self._solid else ():
                painter.drawRect(self._on_screen(QRectF(*box)))

    def _pick(self, point: QPointF, *, onward: bool) -> None:
        """Filled boxes go first, so that more clicks take more of them off one person."""
        for boxes, signal in [(self._boxes, self.spared), (self._spared, self.hidden_again)]:
            under = [
                ((area.center() - point).manhattanLength(), key)
                for key, box in boxes.items()
                if (area := QRectF(*box)).contains(point)
            ]
            if under:
                signal.emit(min(under)[1], onward)
                return

    def _opposite_corner(self, position: QPointF) -> QPointF | None:
        """If `position` is on a handle of the chosen box, the corner across from it."""
        if box := self._boxes.get(self._chosen):
            handles = _corners(self._on_screen(QRectF(*box)))
            for handle, opposite in zip(handles, _corners(QRectF(*box))[::-1], strict=True):
                if (handle - position).manhattanLength() <= HANDLE:
                    return opposite
        return None

    def _in_picture(self, position: QPointF) -> QPointF:
        frame = self.frame_rect()
        return (position - frame.topLeft()) * (self._size.width() / frame.width())

    def _on_screen(self, area: QRectF) -> QRectF:
        frame = self.frame_rect()
        scale = frame.width() / self._size.width()
        return QRectF(frame.topLeft() + area.topLeft() * scale, area.size() * scale)


def _corners(area: QRectF) -> list[QPointF]:
    return [area.topLeft(), area.topRight(), area.bottomLeft(), area.bottomRight()]
