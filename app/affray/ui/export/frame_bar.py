"""The redaction editor's slider."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider

from affray.core.runs import Runs, within
from affray.export.redaction import Mask
from affray.export.reel import Reel
from affray.ui import theme

INSET = 6  # pixels at each end of the bar


class FrameBar(QAbstractSlider):
    """Slides over a whole reel, and draws the view that it is in."""

    def __init__(self, reel: Reel) -> None:
        super().__init__(orientation=Qt.Orientation.Horizontal, maximum=reel.positions[-1])
        self.setAccessibleName("Frame")
        self.setToolTip(
            "Blue: the chosen box and its keys. Green: seen or cleared. Amber: not yet seen. "
            "Violet: muted."
        )
        self.setMinimumHeight(30)
        self._reel = reel
        self._mask: Mask | None = None
        self._checked: Runs = ()
        self._muted: Runs = ()

    @property
    def view(self) -> range:
        return self._reel.view_at(self.value())

    def show_marks(self, mask: Mask | None, checked: Runs, muted: Runs) -> None:
        self._mask, self._checked, self._muted = mask, checked, muted
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share, view = (event.position().x() - INSET) / (self.width() - 2 * INSET), self.view
        self.setValue(view[min(max(int(share * len(view)), 0), len(view) - 1)])

    def paintEvent(self, event: QPaintEvent) -> None:
        view, middle = self.view, self.height() / 2
        with QPainter(self) as painter:

            def band(runs: Runs, top: float, height: float, colour: QColor) -> None:
                for run in within(runs, view):
                    left, right = self._x(run.start), self._x(run.stop)
                    painter.fillRect(QRectF(left, middle + top, right - left, height), colour)

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            band(self._muted, -10, 3, theme.VIOLET)
            band((view,), -3, 6, theme.LINE)
            band((view,), 7, 3, theme.AMBER)
            band(self._checked, 7, 3, theme.GREEN)
            for piece in self._reel.pieces:
                if (join := piece.positions.start) in view[1:]:
                    painter.fillRect(QRectF(self._x(join), middle - 12, 1, 24), theme.MUTED)
            if self._mask:
                band((self._mask.frames,), -3, 6, theme.faded(theme.ACCENT, 130))
                painter.setPen(theme.PANEL)
                painter.setBrush(theme.ACCENT)
                for position in filter(self._mask.frames.__contains__, self._mask.keys):
                    painter.drawEllipse(QPointF(self._x(position + 0.5), middle), 4.5, 4.5)
            painter.fillRect(
                QRectF(self._x(self.value() + 0.5) - 1, 2, 2, 2 * middle - 4), theme.TEXT
            )

    def _x(self, position: float) -> float:
        view = self.view
        return INSET + (position - view.start) / len(view) * (self.width() - 2 * INSET)
