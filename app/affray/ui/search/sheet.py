"""The contact sheet: a picture of every hit, beside its earlier one if it has that."""

from PySide6.QtCore import QModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QDialog,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from affray.case.records import MarkKind
from affray.review.lanes import Moment
from affray.search.results import Hit, SearchResult
from affray.ui import theme, wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.queue.rows import ModelIndex, Rows
from affray.ui.search.summary import headline, not_covered
from affray.ui.selection import Selection
from affray.ui.thumbnails import Thumbnails, draw_thumbnail
from affray.ui.timeline.marks import draw_item
from affray.ui.widgets import column, label

_PICTURE = QSize(192, 108)
_GAP = 6
_WORDS = 38  # the height of the two lines under a picture


class ContactSheet(QDialog):
    """A click plays a hit in the main window, and B bookmarks it."""

    def __init__(
        self, parent: QWidget, controller: CaseController, selection: Selection, actions: Actions
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Contact sheet")
        self.resize(880, 560)
        self._selection = selection
        self.thumbnails = Thumbnails(controller, waiting=120)
        self.rows = Rows(controller)
        self._painter = _HitPainter(controller, self.rows, self.thumbnails)
        self.question, self.heading = label(role="muted", wrap=True), label(role="heading")
        self.warning = label(role="warning", wrap=True)
        self.grid = QListView(uniformItemSizes=True)
        self.grid.setViewMode(QListView.ViewMode.IconMode)
        self.grid.setMovement(QListView.Movement.Static)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self.grid.setAccessibleName("Hits")
        self.grid.setModel(self.rows)
        self.grid.setItemDelegate(self._painter)
        self.grid.selectionModel().currentChanged.connect(self._play)
        self.grid.clicked.connect(self._play)
        self.setLayout(column(self.heading, self.question, self.warning, self.grid, margin=12))
        self.addAction(actions.bookmark)
        self.thumbnails.arrived.connect(self._repaint)
        controller.changed.connect(self._repaint)

    def show_result(self, result: SearchResult) -> None:
        self.rows.show([], {})
        self._painter.hits = list(result.hits)
        self.rows.show(result.items(), {})
        self.heading.setText(headline(result))
        self.question.setText(result.question)
        self.warning.setText(not_covered(result))
        self.warning.setVisible(bool(result.unsearched))

    def _repaint(self) -> None:
        self.grid.viewport().update()

    def _play(self, index: QModelIndex) -> None:
        shown = self.isVisible() and index.isValid()
        if shown and (item := self._selection.latest(self.rows.items[index.row()])):
            self._selection.play(item)


class _HitPainter(QStyledItemDelegate):
    def __init__(self, controller: CaseController, rows: Rows, thumbnails: Thumbnails) -> None:
        super().__init__(controller)
        self._controller, self._rows, self._thumbnails = controller, rows, thumbnails
        self.hits: list[Hit] = []

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        across = len(_pictures(self.hits[0])) * (_PICTURE.width() + _GAP) + _GAP
        return QSize(across, _PICTURE.height() + _WORDS + 2 * _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        hit, item = self.hits[index.row()], self._rows.items[index.row()]
        sources, area = self._controller.board.sources, option.rect
        if any(moment.recording not in sources for _, moment in _pictures(hit)):
            return
        painter.save()
        painter.setFont(theme.font(12))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.SELECTED)
        inner = area.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        frame = QRect(inner.topLeft(), _PICTURE)
        for name, (recording, time) in _pictures(hit):
            source = sources[recording]
            draw_thumbnail(painter, frame, self._thumbnails.get(source, time, 0.0, hit.box))
            painter.setPen(theme.TEXT)
            painter.drawText(frame.left(), frame.bottom() + 17, name + wording.when(source, time))
            frame.translate(_PICTURE.width() + _GAP, 0)
        words = "  ·  ".join(filter(None, [item.reason, sources[hit.recording].camera.name]))
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, inner.width())
        painter.setPen(theme.MUTED)
        painter.drawText(inner.left(), inner.bottom() - 2, words)
        if self._controller.item(item.key):
            draw_item(painter, QRectF(inner.left(), inner.top(), 18, 18), MarkKind.BOOKMARK)
        painter.restore()


def _pictures(hit: Hit) -> list[tuple[str, Moment]]:
    own = Moment(hit.recording, hit.time)
    return [("Before  ", hit.before), ("After  ", own)] if hit.before else [("", own)]
