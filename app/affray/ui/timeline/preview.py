"""The thumbnail that follows the mouse along the timeline."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from affray.review.lanes import Moment
from affray.ui import theme, wording
from affray.ui.controller import CaseController
from affray.ui.thumbnails import Thumbnails, draw_thumbnail

_PICTURE = QRect(4, 4, 208, 117)
_LINE_HEIGHT = 16


class Preview(QWidget):
    def __init__(self, controller: CaseController) -> None:
        super().__init__(controller.widget)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedSize(_PICTURE.width() + 8, _PICTURE.height() + 28)
        self.hide()
        self._controller = controller
        self.thumbnails = Thumbnails(controller, waiting=1)
        self.thumbnails.arrived.connect(self._take)
        self.image: QImage | None = None
        self.words = ""
        self._moment, self._slack = Moment("", 0.0), 0.0

    def show_moment(self, moment: Moment, slack: float, above: QPoint) -> None:
        """Show the preview over the point `above`, which is in screen coordinates."""
        if moment.recording != self._moment.recording or self.isHidden():
            self.image = None
        self._moment, self._slack = moment, slack
        self.show()
        self._fetch()
        parent = self._controller.widget
        point = parent.mapFromGlobal(above)
        left = min(max(point.x() - self.width() // 2, 0), parent.width() - self.width())
        self.move(left, point.y() - self.height())
        self.raise_()

    def _take(self, recording: str, image: QImage) -> None:
        """Show any thumbnail of this recording, even an outdated one, while the mouse is moving."""
        if recording == self._moment.recording:
            self.image = image
            self.update()

    def _fetch(self) -> None:
        source, time = self._controller.board.sources.get(self._moment.recording), self._moment.time
        if source and self.isVisible():
            here = [stretch for stretch in source.coverage if stretch.span.holds(time)]
            states = [wording.STATES[stretch.state] for stretch in here]
            lines = ["  ·  ".join([wording.when(source, time), *states])]
            lines += [stretch.cause.label for stretch in here if stretch.cause]
            self.words = "\n".join(lines)
            self.setFixedHeight(_PICTURE.height() + 12 + _LINE_HEIGHT * len(lines))
            image = self.thumbnails.get(source, time, self._slack)
            self.image = self.image if image is None else image
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.LINE)
            painter.setBrush(theme.RAISED)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            draw_thumbnail(painter, _PICTURE, self.image)
            painter.setPen(theme.TEXT)
            painter.setFont(theme.font(12))
            below = self.rect().adjusted(0, _PICTURE.bottom(), 0, 0)
            painter.drawText(below, Qt.AlignmentFlag.AlignCenter, self.words)
