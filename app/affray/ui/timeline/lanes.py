"""The ruler and the lanes: seek, zoom, pick an item, trim it."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar, QWidget

from affray.core.span import Span
from affray.footage.index import Index
from affray.review.items import Item, Place
from affray.review.lanes import Moment
from affray.ui import theme
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.selection import Selection, between
from affray.ui.tasks import RequestThread
from affray.ui.timeline.drawing import LANE_GAP, DrawRequest, draw_lanes
from affray.ui.timeline.preview import Preview
from affray.ui.timeline.ruler import ticks
from affray.ui.timeline.scale import Scale

GUTTER = 132  # for the cameras' names
RULER = 22
LEAST_LANE = 36
_GRIP = 5  # pixels within which the mouse takes hold of something


class Lanes(QWidget):
    trimmed = Signal(object, object)  # an item, and the places that it should now have

    def __init__(
        self, controller: CaseController, playhead: Playhead, selection: Selection, scale: Scale
    ) -> None:
        super().__init__()
        self._controller, self._playhead, self._selection, self._scale = (
            controller,
            playhead,
            selection,
            scale,
        )
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumHeight(RULER + LEAST_LANE)
        self.scroller = QScrollBar()
        self.scroller.setAccessibleName("Cameras")
        self.scroller.valueChanged.connect(self._redraw)
        self.preview = Preview(controller)
        self.index_of: Callable[[str], Index | None] = lambda _: None  # to mark single frames
        self.drawn: tuple[DrawRequest, QImage] | None = None
        self._renderer = RequestThread(self, draw_lanes)
        self._renderer.answered.connect(self._take_drawing)
        self._keys: tuple[str, ...] = ()  # those in sight
        self._lane_height = LEAST_LANE
        self._playhead_x = 0
        self._scrubbing: str | None = None  # the camera
        self._trimming: tuple[Item, Moment] | None = None  # the item, and its end that stays
        self._pressed, self._dragged = QPointF(), False
        controller.changed.connect(self._redraw)
        scale.changed.connect(self._redraw)
        selection.changed.connect(self.update)
        selection.suggested.connect(self._redraw)
        playhead.moved.connect(self._move_playhead)
        playhead.jumped.connect(self._bring_lane_into_sight)

    def x_of(self, position: float) -> float:
        shown = self._scale.shown
        x = GUTTER + (position - shown.start) / shown.length * (self.width() - GUTTER)
        return min(max(x, -1e6), 1e6)  # Qt's coordinates would overflow when a day is zoomed in

    def position_at(self, x: float) -> float:
        shown = self._scale.shown
        return shown.start + (x - GUTTER) / (self.width() - GUTTER) * shown.length

    def rect_of(self, place: Place) -> QRectF:
        """Empty if the place's camera is out of sight."""
        slot = self._controller.timeline.slots[place.recording]
        if slot.lane not in self._keys:
            return QRectF()
        top = RULER + self._keys.index(slot.lane) * self._lane_height
        left, right = (self.x_of(slot.offset + time) for time in place.span)
        return QRectF(left, top, max(right - left, 3), self._lane_height - LANE_GAP)

    def _redraw(self) -> None:
        lanes, room = tuple(self._controller.timeline.lanes), self.height() - RULER
        count = min(len(lanes), max(1, room // LEAST_LANE))
        self.scroller.setMaximum(len(lanes) - count)
        self.scroller.setPageStep(count)
        self.scroller.setVisible(count < len(lanes))
        self._keys = lanes[self.scroller.value() :][:count]
        self._lane_height = max(room // count, LEAST_LANE)
        size = max(self.width() - GUTTER, 1), self._lane_height, self.devicePixelRatioF()
        board, topic = self._controller.board, self._controller.summary.scoring.id
        hits = tuple(place for item in self._hits() for place in item.parts)
        self._renderer.ask(DrawRequest(board, topic, self._keys, self._scale.shown, *size, hits))
        self.update()

    def _hits(self) -> list[Item]:
        return [item for item in self._selection.suggestions.values() if item.is_hit]

    def _take_drawing(self, request: DrawRequest, image: QImage) -> None:
        self.drawn = request, image
        self.update()

    def _move_playhead(self) -> None:
        x = round(self.x_of(self._playhead.position))
        if x != self._playhead_x:
            for each in (self._playhead_x, x):
                self.update(QRect(each - 8, 0, 16, self.height()))
            self._playhead_x = x
            if self._selection.mark_in or self._selection.mark_out:
                self.update()

    def _bring_lane_into_sight(self) -> None:
        if (key := self._playhead.slot.lane) not in self._keys:
            self.scroller.setValue(list(self._controller.timeline.lanes).index(key))
        self.update()

    def _lane_at(self, y: float) -> str:
        """The camera whose lane is at `y`. On the ruler, this is the active camera."""
        if y < RULER:
            return self._playhead.slot.lane
        return self._keys[min(int(y - RULER) // self._lane_height, len(self._keys) - 1)]

    def _item_at(self, point: QPointF) -> Item | None:
        board = self._controller.board
        start, end = (self.position_at(point.x() + reach) for reach in (-_GRIP, _GRIP))
        slots = board.timeline.lanes[self._lane_at(point.y())].slots
        near = {it.source.id for it in slots if it.span.start <= end and start <= it.span.end}
        listed = [item for key in near for item in board.by_recording.get(key, [])]
        offered = [item for item in self._hits() if item.recording in near]
        under = [
            (abs(area.center().x() - point.x()), item)
            for item in [*listed, *(it for it in offered if it.key not in board.items)]
            for area in map(self.rect_of, item.parts)
            if area.adjusted(-2, 0, 2, 0).contains(point)
        ]
        return min(under, key=lambda pair: pair[0])[1] if under else None

    def _end_at(self, point: QPointF) -> tuple[Item, Moment] | None:
        """If the point is on one end of the chosen item: that item, and its other end."""
        if item := self._selection.current:
            first, last = item.parts[0], item.parts[-1]
            area = self.rect_of(first) | self.rect_of(last)
            if area.width() > 3 * _GRIP and area.top() <= point.y() <= area.bottom():
                if abs(point.x() - area.left()) <= _GRIP:
                    return item, Moment(last.recording, last.span.end)
                if abs(point.x() - area.right()) <= _GRIP:
                    return item, Moment(first.recording, first.span.start)
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.preview.hide()
        self._pressed, self._dragged = point, False
        key = self._lane_at(point.y())
        if point.x() < GUTTER:
            self._playhead.switch_lane(key)
            return
        self._trimming, self._scrubbing = self._end_at(point), key
        item = None if self._trimming else self._item_at(point)
        if item and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            others = [other for other in self._selection.items if other != item]
            self._selection.choose(others if item in self._selection.items else [item, *others])
        elif item and item != self._selection.current:
            self._selection.play(item)
        elif not self._trimming:
            self._playhead.seek_position(self.position_at(point.x()), key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._scrubbing is None:
            return self._hover(point)
        if not self._dragged and abs(point.x() - self._pressed.x()) < 3:
            return None
        self._dragged = True
        self._playhead.pause()
        if self._trimming:  # with only one mark set, the stretch up to the playhead is highlighted
            self._selection.set_marks(self._trimming[1], None)
        x = min(max(point.x(), GUTTER), self.width() - 1)
        return self._playhead.seek_position(self.position_at(x), self._scrubbing)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        trimming, self._trimming, self._scrubbing = self._trimming, None, None
        if trimming and self._dragged:
            item, end = trimming
            self.trimmed.emit(item, between(self._controller.timeline, end, self._playhead.moment))

    def _hover(self, point: QPointF) -> None:
        shape = Qt.CursorShape
        self.setCursor(shape.SizeHorCursor if self._end_at(point) else shape.ArrowCursor)
        lane = self._controller.timeline.lanes[self._lane_at(point.y())]
        if point.x() >= GUTTER and (moment := lane.at(self.position_at(point.x()))):
            above = self.mapToGlobal(QPointF(point.x(), -24).toPoint())
            self.preview.show_moment(moment, 2 * self._scale.shown.length / self.width(), above)
        else:
            self.preview.hide()

    def leaveEvent(self, event: QEvent) -> None:
        self.preview.hide()

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, down = event.angleDelta().x(), event.angleDelta().y()
        if event.position().x() < GUTTER:
            self.scroller.setValue(self.scroller.value() - round(down / 120))
        elif abs(across) > abs(down) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._scale.pan(-(across or down) / 1200 * self._scale.shown.length)
        else:
            self._scale.zoom(1.4 ** (down / 120), self.position_at(event.position().x()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.PANEL)
            if event.rect().left() < GUTTER:
                self._paint_names(painter)
            painter.setClipRect(GUTTER, 0, self.width(), self.height())
            self._paint_ruler(painter)
            if self.drawn:  # stretched to the present scale until the next drawing is ready
                request, image = self.drawn
                left, right = map(self.x_of, request.span)
                height = image.deviceIndependentSize().height()
                painter.drawImage(QRectF(left, RULER, right - left, height), image)
            self._paint_frames(painter)
            self._paint_selection(painter)
            self._paint_playhead(painter)

    def _paint_names(self, painter: QPainter) -> None:
        for number, key in enumerate(self._keys):
            active = key == self._playhead.slot.lane
            area = QRect(
                0, RULER + number * self._lane_height, GUTTER, self._lane_height - LANE_GAP
            )
            if active:
                painter.fillRect(area, theme.SELECTED)
            painter.setPen(theme.TEXT if active else theme.MUTED)
            name = self._controller.timeline.lanes[key].name
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, GUTTER - 18)
            painter.drawText(area.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
        value = self._ruler_value(self._scale.shown.start)
        day = f"{value:%a %Y-%m-%d %Z}" if isinstance(value, datetime) else "No clock"
        painter.setFont(theme.font(11))
        painter.setPen(theme.MUTED)
        painter.drawText(QRect(12, 0, GUTTER, RULER), Qt.AlignmentFlag.AlignVCenter, day)

    def _ruler_value(self, position: float) -> datetime | float:
        """The clock time at a position, or seconds if the active recording has no clock."""
        slot = self._playhead.slot
        clock = self._controller.timeline.clock_at(position) if slot.clock else None
        return clock or position

    def _paint_ruler(self, painter: QPainter) -> None:
        painter.setFont(theme.font(11))
        painter.setPen(theme.MUTED)
        for position, words in ticks(self._scale.shown, self.width() // 95, self._ruler_value):
            x = round(self.x_of(position))
            painter.fillRect(x, 8, 1, RULER - 8, theme.FAINT)
            painter.drawText(x + 5, RULER - 6, words)

    def _paint_frames(self, painter: QPainter) -> None:
        """Divide the active lane into its frames, once they are wide enough to tell apart."""
        slot, shown = self._playhead.slot, self._scale.shown
        index = self.index_of(slot.source.id)
        if index and index.rate * shown.length < self.width() / 12:
            first, stop = index.times.searchsorted([edge - slot.offset for edge in shown])
            for time in index.times[first:stop].tolist():
                area = self.rect_of(Place(slot.source.id, Span(time, time)))
                painter.fillRect(area.adjusted(0, 0, 1 - area.width(), 0), theme.SCREEN)

    def _paint_selection(self, painter: QPainter) -> None:
        selection, timeline = self._selection, self._controller.timeline
        painter.setPen(QPen(theme.TEXT, 1))
        for chosen in selection.items[:200]:
            for place in chosen.parts:
                painter.drawRect(self.rect_of(place).adjusted(0, 0, -1, -1))
        if item := selection.current:
            area = self.rect_of(item.parts[0]) | self.rect_of(item.parts[-1])
            for x in (area.left(), area.right()) if area.width() > 3 * _GRIP else ():
                painter.fillRect(QRectF(x - 2, area.center().y() - 8, 4, 16), theme.TEXT)
        for place in selection.marked:
            painter.fillRect(self.rect_of(place), theme.faded(theme.TEXT, 60))
        for mark, towards in ((selection.mark_in, 5), (selection.mark_out, -5)):
            if mark:
                x, bottom = self.x_of(timeline.position(*mark)), self.height() - LANE_GAP
                corners = [(x + towards, RULER), (x, RULER), (x, bottom), (x + towards, bottom)]
                painter.setPen(QPen(theme.TEXT, 2))
                painter.drawPolyline([QPointF(*corner) for corner in corners])

    def _paint_playhead(self, painter: QPainter) -> None:
        x = self._playhead_x = round(self.x_of(self._playhead.position))
        painter.fillRect(x - 1, RULER - 4, 2, self.height(), theme.TEXT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.TEXT)
        painter.drawPolygon(
            QPolygonF([QPointF(x - 6, RULER - 8), QPointF(x + 6, RULER - 8), QPointF(x, RULER)])
        )
