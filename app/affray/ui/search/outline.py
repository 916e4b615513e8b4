"""Drawing a searched place over the picture."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from affray.core.geometry import Point
from affray.ui import theme

_ARROW = 26  # pixels


def draw_searched(painter: QPainter, frame: QRectF, corners: Sequence[Point]) -> None:
    """A line gets an arrow that points forward."""
    points = [frame.topLeft() + QPointF(x * frame.width(), y * frame.height()) for x, y in corners]
    arrow = _forward_arrow(QLineF(*points)) if len(points) == 2 else []
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(0, 0, 0, 140), 4), QPen(theme.TEAL, 2)):
        painter.setPen(pen)
        painter.drawPolygon(QPolygonF(points))
        for stroke in arrow:
            painter.drawLine(stroke)


def _forward_arrow(line: QLineF) -> list[QLineF]:
    shaft = QLineF.fromPolar(_ARROW, line.angle() + 90).translated(line.center())
    barbs = (QLineF.fromPolar(_ARROW / 3, shaft.angle() + turn) for turn in (145, -145))
    return [shaft, *(barb.translated(shaft.p2()) for barb in barbs)]
