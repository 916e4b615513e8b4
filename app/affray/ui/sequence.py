"""The sequence of events: incidents and bookmarks in corrected time, with words and pictures."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from affray.case.records import MarkKind
from affray.review.items import Place, places
from affray.review.sequence import EVENT_KINDS, SequenceEvent, all_events, remarks, when
from affray.ui import theme, wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.queue.rows import ModelIndex
from affray.ui.selection import Selection, holds
from affray.ui.thumbnails import Thumbnails, draw_thumbnail
from affray.ui.widgets import STRETCH, ArrowKeeper, button, column, label, row

_PICTURE = QSize(98, 56)
_MARGIN, _LINE, _MOST_LINES, _MOST_PICTURES = 10, 19, 4, 3
_WRAP = int(Qt.TextFlag.TextWordWrap)
_HINT = (
    "Incidents and bookmarks appear here in order of corrected time. "
    "Bookmark an arrival or a departure with B, and say what happens with T."
)


class SequencePanel(QWidget):
    def __init__(
        self, controller: CaseController, playhead: Playhead, selection: Selection, actions: Actions
    ) -> None:
        super().__init__()
        self._controller, self._playhead, self._selection = controller, playhead, selection
        self.events: list[SequenceEvent] = []
        self.thumbnails = Thumbnails(controller, waiting=24)
        self.list = QListWidget()
        self.list.setAccessibleName("Sequence of events")
        self.list.setItemDelegate(_EventPainter(self, controller))
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        ArrowKeeper(self.list)
        self.hint = label(_HINT, "muted", wrap=True)
        self.hint.setMargin(14)
        self.included, self.slow = QCheckBox("In the sequence"), QCheckBox("Slow repeat")
        self.picture = button("Use this frame", actions.use_frame.trigger)
        self.picture.setToolTip(actions.use_frame.toolTip())
        self.compile = button("Export compilation…", actions.export_compilation.trigger)
        for control in (self.included, self.slow, self.picture, self.compile):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or Space would press it again
        options, buttons = row(self.included, self.slow, STRETCH), row(self.picture, self.compile)
        self.setLayout(column(self.hint, self.list, column(options, buttons, margin=8), spacing=0))
        self.list.itemClicked.connect(self._play)
        self.list.itemActivated.connect(self._play)
        self.included.clicked.connect(self._set_included)
        self.slow.clicked.connect(self._set_slow)
        self.thumbnails.arrived.connect(self._repaint)
        controller.changed.connect(self._refresh)
        selection.changed.connect(self._show_selection)
        actions.bind({actions.use_frame: self._toggle_picture})

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _chosen(self) -> SequenceEvent | None:
        key = self._selection.current and self._selection.current.key
        return next((it for it in self.events if any(view.id == key for view in it.views)), None)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        board = self._controller.board
        self.events = all_events(board)
        while self.list.count() > len(self.events):
            self.list.takeItem(self.list.count() - 1)
        self.list.addItems([""] * (len(self.events) - self.list.count()))
        for place, event in enumerate(self.events):  # for screen readers
            self.list.item(place).setText(", ".join([when(board, event), event.words]))
        self.list.doItemsLayout()
        self.hint.setVisible(not self.events)
        self.compile.setEnabled(any(event.in_sequence for event in self.events))
        self._show_selection()

    def _repaint(self) -> None:
        self.list.viewport().update()

    def _show_selection(self) -> None:
        event = self._chosen
        self.list.setCurrentRow(self.events.index(event) if event else -1)
        self.included.setChecked(bool(event and event.in_sequence))
        self.slow.setChecked(bool(event and event.slow_repeat))
        for control in (self.included, self.slow, self.picture):
            control.setEnabled(event is not None)

    def _play(self) -> None:
        """The view with the words, so that T edits them."""
        items = self.events[self.list.currentRow()].items
        self._selection.play(next((item for item in items if item.note), items[0]))

    def _set_included(self, included: bool) -> None:
        if event := self._chosen:
            verdicts = self._controller.review.verdicts
            self._controller.edit(lambda: verdicts.set_in_sequence(event.items, included))

    def _set_slow(self, repeated: bool) -> None:
        if event := self._chosen:
            verdicts = self._controller.review.verdicts
            self._controller.edit(lambda: verdicts.set_slow_repeat(event.items, repeated))

    def _toggle_picture(self) -> None:
        """For the chosen event if the frame is in it, and otherwise for any event that has it."""
        controller = self._controller
        self._playhead.pause()
        recording, time = self._playhead.moment
        here = controller.board.by_recording.get(recording, [])
        candidates = [it for it in [*self._selection.items, *here] if it.kind in EVENT_KINDS]
        holders = [it for it in candidates if holds(it, self._playhead.moment)]
        if not holders:
            controller.say("Go to a frame within an incident or a bookmark first.")
            return
        verdicts = controller.review.verdicts
        for item in controller.edit(lambda: verdicts.toggle_picture(holders, recording, time)):
            count = len(controller.review.case.records.marks[item.key].pictures_within)
            controller.say(f"This {item.kind} has {wording.counted(count, 'chosen picture')}.")


class _EventPainter(QStyledItemDelegate):
    def __init__(self, panel: SequencePanel, controller: CaseController) -> None:
        super().__init__(panel)
        self._panel, self._controller = panel, controller
        self._plain, self._bold = theme.font(12), theme.font(13, bold=True)

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        words = self._words_height(self._panel.events[index.row()])
        return QSize(0, 2 * _MARGIN + 2 * _LINE + words + 4 + _PICTURE.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        event, area = self._panel.events[index.row()], option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.SELECTED)
        painter.setOpacity(1.0 if event.in_sequence else 0.45)
        is_incident = any(view.kind is MarkKind.INCIDENT for view in event.views)
        colour = wording.KINDS[MarkKind.INCIDENT if is_incident else MarkKind.BOOKMARK].colour
        painter.fillRect(area.left(), area.top() + 1, 3, area.height() - 2, colour)
        area = area.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        self._paint_words(painter, area, event, index.row() + 1)
        sources = self._controller.board.sources
        for place, (recording, span) in enumerate(_pictures(event)[:_MOST_PICTURES]):
            corner = area.bottomLeft() + QPoint(place * (_PICTURE.width() + 4), -_PICTURE.height())
            image = self._panel.thumbnails.get(sources[recording], sum(span) / 2, 0.0)
            draw_thumbnail(painter, QRect(corner, _PICTURE), image)
        painter.restore()

    def _paint_words(self, painter: QPainter, area: QRect, event: SequenceEvent, n: int) -> None:
        board = self._controller.board
        cameras = (board.sources[view.parts[0].recording].camera.name for view in event.views)
        lines = [
            (f"{n}   " * event.in_sequence + when(board, event), self._bold, theme.TEXT),
            ("  ·  ".join([*remarks(event), ", ".join(cameras)]), self._plain, theme.MUTED),
        ]
        for place, (text, font, colour) in enumerate(lines):
            painter.setFont(font)
            painter.setPen(colour)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area.left(), area.top() + 12 + place * _LINE, text)
        words = QRect(area.left(), area.top() + 2 * _LINE, area.width(), self._words_height(event))
        painter.setPen(theme.TEXT if event.words else theme.MUTED)
        painter.drawText(words, _WRAP, event.words or "No words yet: press T")

    def _words_height(self, event: SequenceEvent) -> int:
        metrics, width = QFontMetrics(self._plain), self._panel.list.viewport().width()
        needed = metrics.boundingRect(QRect(0, 0, width - 2 * _MARGIN, 0), _WRAP, event.words)
        return min(max(needed.height(), metrics.height()), _MOST_LINES * metrics.lineSpacing())


def _pictures(event: SequenceEvent) -> list[Place]:
    """Those that were chosen, or else one of each view."""
    return list(places(event.pictures or [view.parts[0] for view in event.views]))
