"""The queue's rows: their model, and how each is painted."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from affray.case.records import MarkKind
from affray.review.items import Item
from affray.ui import theme, wording
from affray.ui.controller import CaseController
from affray.ui.thumbnails import Thumbnails, draw_thumbnail
from affray.ui.timeline.marks import draw_item
from affray.ui.widgets import tip

ROW_HEIGHT = 72
_NO_PARENT = QModelIndex()

ModelIndex = QModelIndex | QPersistentModelIndex


class Rows(QAbstractListModel):
    def __init__(self, controller: CaseController) -> None:
        super().__init__(controller)
        self._controller = controller
        self.items: list[Item] = []
        self.row_of: dict[str, int] = {}

    def show(self, items: list[Item], row_of: dict[str, int]) -> None:
        """Rows come and go at the end, since a reset would upset scrolling and clicking."""
        before, after = len(self.items), len(items)
        if after > before:
            self.beginInsertRows(_NO_PARENT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(_NO_PARENT, after, before - 1)
        self.items, self.row_of = items, row_of
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()

    def rowCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(filter(None, wording.describe(self._controller.board, item)))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(
                "\n".join(filter(None, [item.note, wording.reason(item), wording.stages(item)]))
            )
        return None


class RowPainter(QStyledItemDelegate):
    def __init__(self, controller: CaseController, rows: Rows, thumbnails: Thumbnails) -> None:
        super().__init__(controller)
        self._controller, self._rows, self._thumbnails = controller, rows, thumbnails
        self._plain, self._bold = theme.font(12), theme.font(13, bold=True)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        item, area = self._rows.items[index.row()], option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.SELECTED)
            painter.fillRect(area.left(), area.top(), 3, area.height(), theme.ACCENT)
        picture = QRect(area.left() + 9, area.top() + 6, 106, 60)
        self._paint_picture(painter, picture, item)
        self._paint_words(painter, area.adjusted(picture.width() + 18, 7, -8, 0), item)
        painter.restore()

    def _paint_picture(self, painter: QPainter, area: QRect, item: Item) -> None:
        source, span = self._controller.board.sources[item.recording], item.parts[0].span
        time = sum(span) / 2
        if item.score is not None:
            curve = source.curves[item.topic]
            if len(inside := curve[slice(*curve.spans[:, 0].searchsorted(span))]):
                time = min(float(inside.spans[inside.values.argmax()].mean()), span.end - 0.01)
        slack = min(1.0, time - span.start)
        if item.best_time is not None:
            time, slack = item.best_time, 0.0
        draw_thumbnail(painter, area, self._thumbnails.get(source, time, slack, item.box))
        if item.kind is MarkKind.FALSE_ALARM:
            painter.fillRect(area, theme.faded(theme.BASE, 150))
        if item.kind is not MarkKind.UNREVIEWED and not item.is_hit:
            draw_item(painter, QRectF(area.left(), area.top(), 18, 18), item.kind)

    def _paint_words(self, painter: QPainter, area: QRect, item: Item) -> None:
        def write(text: str, line: int, colour: QColor, spare: int = 0) -> None:
            shown = painter.fontMetrics().elidedText(
                text.replace("\n", " "), Qt.TextElideMode.ElideRight, area.width() - spare
            )
            painter.setPen(colour)
            painter.drawText(area.left(), area.top() + 14 + 19 * line, shown)

        words = wording.describe(self._controller.board, item)
        painter.setFont(self._bold)
        write(words.when, 0, theme.TEXT, spare=40)
        if item.score is not None:
            painter.setPen(theme.AMBER if item.kind is MarkKind.UNREVIEWED else theme.MUTED)
            painter.drawText(area.right() - 28, area.top() + 14, f"{item.score:.2f}")
        painter.setFont(self._plain)
        write("  ·  ".join(filter(None, [words.topic, words.length, words.camera])), 1, theme.MUTED)
        if item.kind is MarkKind.UNREVIEWED or item.is_hit:
            colour = theme.TEXT if item.note else theme.ACCENT if words.remark else theme.MUTED
            write(words.remark or words.stages, 2, colour)
        else:
            write(
                "  ·  ".join(filter(None, [words.kind, words.remark])),
                2,
                wording.KINDS[item.kind].colour,
            )
