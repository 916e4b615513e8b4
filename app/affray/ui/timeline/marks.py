"""How the timeline draws each thing. Pattern or symbol tells them apart, as well as colour."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from affray.case.records import MarkKind
from affray.core.coverage import Cause, State
from affray.ui import theme
from affray.ui.wording import KINDS, STATES, coverage


class Fill(NamedTuple):
    ground: QColor
    pattern: Qt.BrushStyle
    ink: QColor


_Pattern = Qt.BrushStyle
_FILLS = {
    State.IDLE: Fill(theme.RAISED, _Pattern.Dense7Pattern, theme.FAINT),
    State.ANALYSED: Fill(theme.RAISED, _Pattern.NoBrush, theme.RAISED),
    State.NOT_ANALYSED: Fill(theme.BASE, _Pattern.BDiagPattern, theme.FAINT),
    State.TOO_POOR: Fill(theme.BASE, _Pattern.VerPattern, theme.faded(theme.AMBER, 150)),
    State.NOT_RECORDED: Fill(theme.SCREEN, _Pattern.HorPattern, theme.LINE),
    State.UNREADABLE: Fill(theme.BASE, _Pattern.DiagCrossPattern, theme.faded(theme.RED, 190)),
}
STATES_IN_ORDER = tuple(_FILLS)  # where they share a pixel, what was not judged comes out on top
SCORE = theme.faded(theme.ACCENT, 170)
_CENTRED = Qt.AlignmentFlag.AlignCenter


def draw_coverage(
    painter: QPainter, area: QRectF, state: State, cause: Cause | None = None
) -> None:
    ground, pattern, ink = _FILLS[state]
    painter.fillRect(area, ground)
    painter.fillRect(area, QBrush(ink, pattern))
    if state is not State.ANALYSED and area.width() > 130:
        text = coverage(state, cause)
        if painter.fontMetrics().horizontalAdvance(text) + 20 > area.width():
            text = STATES[state]
        words = painter.boundingRect(area, _CENTRED, text).adjusted(-5, 0, 5, 0)
        painter.fillRect(words, ground)
        painter.setPen(theme.MUTED)
        painter.drawText(words, _CENTRED, text)


def draw_item(painter: QPainter, area: QRectF, kind: MarkKind) -> None:
    style = KINDS[kind]
    painter.fillRect(area, style.colour)
    if area.width() >= 9:
        side = min(area.height(), area.width())
        symbol = QRectF(0, 0, side, side)
        symbol.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(symbol, theme.symbol(style.symbol))


def draw_hit(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, theme.faded(theme.TEAL, 70))
    painter.fillRect(area.adjusted(0, 0, 0, 4 - area.height()), theme.TEAL)


def draw_score(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, SCORE)


def draw_threshold(painter: QPainter, area: QRectF) -> None:
    painter.setPen(QPen(theme.faded(theme.AMBER, 170), 1, Qt.PenStyle.DashLine))
    level = round(area.center().y())
    painter.drawLine(QLineF(area.left(), level, area.right(), level))


def draw_watched(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area.adjusted(0, area.height() - 3, 0, 0), theme.TEXT)
