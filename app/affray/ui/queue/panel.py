"""The list of flags and verdicts across the case, and moving through it."""

from collections.abc import Callable, Collection
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QHeaderView, QTableView, QWidget

from affray.case.records import MarkKind
from affray.review.items import Item
from affray.search.resemblance import find_similar
from affray.ui import wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import complain
from affray.ui.queue.empty import EmptyQueueCard
from affray.ui.queue.rows import ROW_HEIGHT, RowPainter, Rows
from affray.ui.queue.sensitivity import Sensitivity
from affray.ui.selection import Selection
from affray.ui.summary import Query
from affray.ui.tasks import RequestThread
from affray.ui.thumbnails import Thumbnails
from affray.ui.widgets import ArrowKeeper, ElidedLabel, button, choice, column, row

_FILTERS = [
    ("All", ""),
    ("To review", MarkKind.UNREVIEWED),
    ("Incidents", MarkKind.INCIDENT),
    ("False alarms", MarkKind.FALSE_ALARM),
    ("Unsure", MarkKind.UNSURE),
    ("Bookmarks", MarkKind.BOOKMARK),
]

Search = tuple[str, Callable[[], list[Item]]]  # a heading, and what finds the moments


class QueuePanel(QWidget):
    """It lists the queue, or for a while the moments that a search suggests."""

    def __init__(self, controller: CaseController, selection: Selection, actions: Actions) -> None:
        super().__init__()
        self._controller, self._selection, self._actions = controller, selection, actions
        self._updating = False
        self._last_row = 0
        self._explained = False
        self.rows = Rows(controller)
        self.thumbnails = Thumbnails(controller, waiting=16)
        self.list = self._make_list()
        self.kind = choice("Verdict", _FILTERS)
        self.camera = choice("Camera", [("All cameras", "")])
        self.topic = choice("Topic", [("All topics", "")])
        self.order = choice("Order", [("By score", "score"), ("By time", "time")])
        self.heading = ElidedLabel(role="heading")
        self.empty_card = EmptyQueueCard(controller, actions)
        self.sensitivity = Sensitivity(controller, actions)
        self._filters, self._search_bar = QWidget(), QWidget()
        self._lay_out()
        self._searcher = RequestThread(self, lambda search: search[1]())
        self._searcher.answered.connect(self._suggest)
        self._searcher.failed.connect(self._report)
        actions.bind(
            {
                actions.next_flag: lambda: self._step(1),
                actions.previous_flag: lambda: self._step(-1),
                actions.select_all: lambda: selection.choose(self.rows.items),
                actions.likely: self._find_likely,
                actions.similar: self._find_similar,
            }
        )
        controller.changed.connect(self._refresh)
        selection.changed.connect(self._show_selection)
        self._refresh()
        QTimer.singleShot(0, self, self._resume)  # once the list has its size

    def next_open(self, besides: Collection[Item]) -> Item | None:
        """The next row that awaits a verdict, going on from the current one and then round."""
        items, taken = self.rows.items, {item.key for item in besides}
        start = min((self.rows.row_of.get(key, 0) for key in taken), default=0)
        latest = (self._controller.item(it.key) or it for it in items[start:] + items[:start])
        return next(
            (it for it in latest if it.kind is MarkKind.UNREVIEWED and it.key not in taken), None
        )

    def add_card(self, card: QWidget) -> None:
        self._cards.addWidget(card)

    def offer(self, heading: str, items: list[Item], *, explained: bool = False) -> None:
        """List these in place of the queue. If they are `explained`, a card speaks for them."""
        self._explained = explained
        self._selection.suggest(items)
        self.heading.setText(heading)
        self._filters.hide()
        self._search_bar.show()
        self._refresh()
        self.list.scrollToTop()
        if items:
            self._selection.play(items[0])

    def end_search(self) -> None:
        self._selection.suggest([])
        self._search_bar.hide()
        self._filters.show()
        self._refresh()

    def _make_list(self) -> QTableView:
        # A table, because a list view would visit every row whenever one is added.
        view = QTableView(showGrid=False)
        view.setTabKeyNavigation(False)
        view.setAccessibleName("Queue")
        view.setFrameShape(QFrame.Shape.NoFrame)
        view.setModel(self.rows)
        view.setItemDelegate(RowPainter(self._controller, self.rows, self.thumbnails))
        view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.setAutoScroll(False)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        view.verticalHeader().hide()
        view.selectionModel().selectionChanged.connect(self._take_selection)
        view.clicked.connect(self._play_clicked)
        self.thumbnails.arrived.connect(lambda: view.viewport().update())
        return view

    def _lay_out(self) -> None:
        for box in (self.topic, self.kind, self.camera, self.order):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.view().setMinimumWidth(160)
            box.activated.connect(self._filter)
            ArrowKeeper(box)
        boxes = row(self.kind, self.camera, self.order, spacing=4)
        self._filters.setLayout(column(self.topic, boxes, margin=6, spacing=4))
        back = button("Back to the queue", self.end_search)
        back.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        bar = row(back, margin=6)
        bar.insertWidget(0, self.heading, 1)
        self._search_bar.setLayout(bar)
        self._search_bar.hide()
        self._cards = column(self.empty_card, spacing=0)
        layout = column(self._filters, self._search_bar, self._cards, self.sensitivity, spacing=0)
        layout.insertWidget(3, self.list, 1)
        self.setLayout(layout)

    def _resume(self) -> None:
        """In a case that was begun earlier, go on from the first flag that is still open."""
        if not self._selection.current and (item := self.next_open([])):
            self._last_row = self.rows.row_of[item.key]
            self.list.scrollTo(self.rows.index(self._last_row), QTableView.ScrollHint.PositionAtTop)

    def _filter(self) -> None:
        kinds = (MarkKind(self.kind.currentData()),) if self.kind.currentData() else tuple(MarkKind)
        order, camera, topic = (box.currentData() for box in (self.order, self.camera, self.topic))
        self._controller.list_only(Query(order, camera, kinds, topic))

    def _refresh(self) -> None:
        summary, searching = self._controller.summary, not self._search_bar.isHidden()
        items, row_of = summary.queue, summary.row_of
        if searching:
            offered = self._selection.suggestions.values()
            items = [
                (self._controller.item(it.key) or it)._replace(
                    nudge=0.0, reason=it.reason, best_time=it.best_time
                )
                for it in offered
            ]
            row_of = {item.key: row for row, item in enumerate(items)}
        self._list_choices()
        self._updating = True
        self.rows.show(items, row_of)
        self._updating = False
        self._mark_rows()
        self.list.viewport().update()
        self.empty_card.refresh(len(items), searching=searching)
        if searching and self._explained:
            self.empty_card.hide()

    def _list_choices(self) -> None:
        board = self._controller.board
        _offer(self.camera, [(camera.name, camera.id) for camera in board.timeline.cameras])
        _offer(self.topic, [(wording.topic_name(board, key), key) for key in board.scorings])
        self.topic.setVisible(len(board.scorings) > 1)

    def _step(self, step: int) -> None:
        current, items = self._selection.current, self.rows.items
        if current and current.key in self.rows.row_of:
            number = self.rows.row_of[current.key] + step
        else:
            number = min(self._last_row, len(items) - 1)
        if 0 <= number < len(items):
            self._selection.play(items[number])

    def _play_clicked(self, index: QModelIndex) -> None:
        if QApplication.keyboardModifiers() == Qt.KeyboardModifier.NoModifier:
            self._selection.play(self.rows.items[index.row()])

    def _take_selection(self) -> None:
        if not self._updating:
            numbers = [index.row() for index in self.list.selectionModel().selectedIndexes()]
            self._updating = True
            self._selection.choose([self.rows.items[number] for number in numbers])
            self._updating = False

    def _show_selection(self) -> None:
        current = self._selection.current
        number = self.rows.row_of.get(current.key) if current else None
        if not self._updating:
            self._mark_rows()
            if number is not None and number != self._last_row:
                self.list.scrollTo(self.rows.index(number))
        self._last_row = self._last_row if number is None else number

    def _mark_rows(self) -> None:
        row_of, marked = self.rows.row_of, QItemSelection()
        numbers = sorted(row_of[it.key] for it in self._selection.items if it.key in row_of)
        for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in group]
            marked.select(self.rows.index(run[0]), self.rows.index(run[-1]))
        self._updating, model = True, self.list.selectionModel()
        model.select(marked, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._updating = False

    def _find_likely(self) -> None:
        board, topic = self._controller.board, self._controller.summary.scoring.id
        self._searcher.ask(("Next most likely", lambda: board.next_likely(topic)))

    def _find_similar(self) -> None:
        marked = self._selection.marked
        item = Item("", MarkKind.BOOKMARK, "", tuple(marked)) if marked else self._selection.current
        if item is None:
            return self._controller.say(
                "Choose a flag, or mark a stretch with I and O, to find its like."
            )
        heading = f"Like {wording.describe(self._controller.board, item).when}"
        return self._searcher.ask((heading, lambda: find_similar(self._controller.review, item)))

    def _suggest(self, search: Search, items: list[Item]) -> None:
        self.offer(search[0], items)

    def _report(self, search: Search, message: str) -> None:
        complain(self, message, search[0])


def _offer(box: QComboBox, options: list[tuple[str, str]]) -> None:
    """Replace all but the first of a box's options, and keep the choice if it is still there."""
    if options != [(box.itemText(n), box.itemData(n)) for n in range(1, box.count())]:
        chosen = box.currentData()
        box.model().removeRows(1, box.count() - 1)
        for name, key in options:
            box.addItem(name, key)
        box.setCurrentIndex(max(box.findData(chosen), 0))
