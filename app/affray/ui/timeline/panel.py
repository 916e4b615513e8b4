"""The timeline as a whole: the overview strip, the lanes, the legend and the zoom."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from affray.core.span import Span
from affray.ui import theme
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.selection import Selection
from affray.ui.tasks import RequestThread
from affray.ui.timeline import marks
from affray.ui.timeline.drawing import DrawRequest, draw_overview
from affray.ui.timeline.lanes import GUTTER, RULER, Lanes
from affray.ui.timeline.scale import Scale
from affray.ui.widgets import STRETCH, action_button, column, row
from affray.ui.wording import KINDS, STATES


class TimelinePanel(QWidget):
    def __init__(
        self, controller: CaseController, playhead: Playhead, selection: Selection, actions: Actions
    ) -> None:
        super().__init__()
        self._controller, self._playhead = controller, playhead
        for style in KINDS.values():
            theme.symbol(style.symbol)  # the drawing threads cannot make icons
        self.scale = Scale(self)
        self.scale.set_whole(controller.summary.span)
        self.lanes = Lanes(controller, playhead, selection, self.scale)
        self._in_sight = True
        zoom = QWidget()
        zoom.setFixedWidth(GUTTER)
        buttons = map(action_button, [actions.zoom_out, actions.zoom_in, actions.zoom_fit])
        zoom.setLayout(row(STRETCH, *buttons, STRETCH, spacing=6))
        layout = column(row(zoom, Overview(controller, playhead, self.scale), spacing=0), spacing=0)
        layout.addLayout(row(self.lanes, self.lanes.scroller, spacing=0), 1)
        layout.addWidget(Legend())
        layout.setContentsMargins(0, 2, 8, 0)
        self.setLayout(layout)
        actions.bind(
            {
                actions.zoom_in: lambda: self._zoom(2.0),
                actions.zoom_out: lambda: self._zoom(0.5),
                actions.zoom_fit: self.scale.fit,
            }
        )
        controller.changed.connect(self._fit_case)
        playhead.jumped.connect(self._centre_if_out_of_sight)
        playhead.moved.connect(self._follow_playhead)

    def wanted_height(self) -> int:
        lanes = len(self._controller.timeline.lanes)
        return 54 + RULER + min(max(lanes * 42, 76), 4 * 38)

    def _fit_case(self) -> None:
        self.scale.set_whole(self._controller.summary.span)

    def _zoom(self, factor: float) -> None:
        self.scale.zoom(factor, self._playhead.position)
        self._centre_if_out_of_sight()

    def _centre_if_out_of_sight(self) -> None:
        if not self.scale.shown.holds(self._playhead.position):
            self.scale.centre(self._playhead.position)

    def _follow_playhead(self) -> None:
        """Scroll when the playhead runs off the edge, unless the user had scrolled away from it."""
        if self._in_sight:
            self._centre_if_out_of_sight()
        self._in_sight = self.scale.shown.holds(self._playhead.position)


class Overview(QWidget):
    """The whole case, with a frame round the part that the lanes show. Drag it to pan."""

    def __init__(self, controller: CaseController, playhead: Playhead, scale: Scale) -> None:
        super().__init__()
        self._controller, self._playhead, self._scale = controller, playhead, scale
        self.setAccessibleName("Overview of the whole case")
        self.setFixedHeight(18)
        self._image = QImage()
        self._playhead_x = 0
        self._renderer = RequestThread(self, draw_overview)
        self._renderer.answered.connect(self._take_drawing)
        controller.changed.connect(self._redraw)
        scale.changed.connect(self.update)
        playhead.moved.connect(self._move_playhead)

    def _x_of(self, position: float) -> float:
        return (position - self._scale.whole.start) / self._scale.whole.length * self.width()

    def _redraw(self) -> None:
        whole = self._controller.summary.span
        size = self.width(), self.height(), self.devicePixelRatioF()
        self._renderer.ask(
            DrawRequest(
                self._controller.board, "", (), whole if whole.length else Span(0, 1), *size
            )
        )

    def _take_drawing(self, request: DrawRequest, image: QImage) -> None:
        self._image = image
        self._move_playhead()
        self.update()

    def _move_playhead(self) -> None:
        if (x := round(self._x_of(self._playhead.position))) != self._playhead_x:
            self._playhead_x = x
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        whole = self._scale.whole
        self._scale.centre(whole.start + event.position().x() / self.width() * whole.length)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), self._image)
            painter.fillRect(QRectF(self._playhead_x, 0, 1, self.height()), theme.TEXT)
            if self._scale.shown != self._scale.whole:
                left, right = map(self._x_of, self._scale.shown)
                painter.setPen(theme.ACCENT)
                painter.setBrush(theme.faded(theme.ACCENT, 50))
                painter.drawRect(QRectF(left, 0, max(right - left - 1, 3), self.height() - 1))


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(22)
        self.setFont(theme.font(11))
        self._entries: dict[str, Callable[[QPainter, QRectF], None]] = {
            **{style.name: partial(marks.draw_item, kind=kind) for kind, style in KINDS.items()},
            "Score": marks.draw_score,
            "Threshold": marks.draw_threshold,
            "Watched": marks.draw_watched,
            **{name: partial(marks.draw_coverage, state=state) for state, name in STATES.items()},
        }
        self.setAccessibleName(f"Legend: {', '.join(self._entries)}")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            x = GUTTER
            for name, draw in self._entries.items():
                draw(painter, QRectF(x, 4, 16, 13))
                painter.setPen(theme.MUTED)
                painter.drawText(QRectF(x + 20, 0, 200, 21), Qt.AlignmentFlag.AlignVCenter, name)
                x += 32 + self.fontMetrics().horizontalAdvance(name)
