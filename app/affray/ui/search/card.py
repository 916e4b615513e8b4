"""Runs any kind of search, saves it in the case, and shows its hits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from affray.case.searches import SavedSearch
from affray.core.progress import Progress
from affray.search.results import SearchResult
from affray.search.saving import save_search
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import first_lines, inform
from affray.ui.queue.panel import QueuePanel
from affray.ui.search.sheet import ContactSheet
from affray.ui.search.summary import headline, not_covered, unsearched_lines
from affray.ui.selection import Selection
from affray.ui.tasks import run_task
from affray.ui.widgets import button, column, label, row
from affray.ui.wording import counted

_LISTED = 20  # earlier searches in the menu


class SearchCard(QWidget):
    """It stands above the hits in the queue, and says what was asked and what was covered."""

    presented = Signal(object)  # the result now on show

    def __init__(
        self, controller: CaseController, selection: Selection, queue: QueuePanel, actions: Actions
    ) -> None:
        super().__init__(queue)
        self._controller, self._queue, self._actions = controller, queue, actions
        self.result: SearchResult | None = None  # the one on show
        self.repeaters: dict[str, Callable[[SavedSearch], object]] = {}  # by kind: runs it again
        self.sheet = ContactSheet(controller.widget, controller, selection, actions)
        self.heading, self.words = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self._open_sheet = button("Contact sheet", self.sheet.show)
        self._list_gaps = button("What was not searched", self._show_unsearched)
        for each in (self._open_sheet, self._list_gaps):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        card = QFrame()
        card.setObjectName("card")
        buttons = row(self._open_sheet, self._list_gaps, spacing=4)
        self._column = column(self.heading, self.warning, self.words, buttons, margin=8, spacing=4)
        self._extras: list[QPushButton] = []
        card.setLayout(self._column)
        self.setLayout(column(card))
        self.setContentsMargins(6, 0, 6, 6)
        self.hide()
        queue.add_card(self)
        selection.suggested.connect(self._withdraw)
        actions.earlier_searches.aboutToShow.connect(self._list_earlier)

    def add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        """One for some kinds of search. It is hidden before each result is `presented`."""
        extra = button(text, pressed)
        extra.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._extras.append(extra)
        self._column.addWidget(extra)
        return extra

    def run(self, search: Callable[[Progress], SearchResult], title: str = "Searching") -> None:
        """Search in the background, with progress and cancel."""
        run_task(self, title, search, self.present)

    def present(self, result: SearchResult) -> None:
        self._controller.save(lambda: save_search(self._controller.review.case, result))
        self._controller.catch_up()
        self._queue.offer(f"{result.kind.capitalize()} search", result.items(), explained=True)
        self.result = result
        self.heading.setText(headline(result))
        self.words.setText(f"{result.question} {result.caveat}".strip())
        self.warning.setText(not_covered(result))
        for part in (self.warning, self._list_gaps):
            part.setVisible(bool(result.unsearched))
        self._open_sheet.setVisible(bool(result.hits))
        self.sheet.show_result(result)
        self.show()
        self.presented.emit(result)

    def _withdraw(self) -> None:
        self.result = None
        self.hide()
        self.sheet.hide()
        for extra in self._extras:
            extra.hide()

    def _show_unsearched(self) -> None:
        if self.result:
            lines = unsearched_lines(self._controller.board, self.result)
            inform(self, first_lines(lines, 20), "Not searched")

    def _list_earlier(self) -> None:
        menu = self._actions.earlier_searches
        menu.clear()
        saved = self._controller.board.inputs.records.of(SavedSearch).values()
        for search in sorted(saved, key=lambda it: it.at, reverse=True)[:_LISTED]:
            words = f"{search.at:%d %b %H:%M}  {search.question}  ({counted(search.hits, 'hit')})"
            if repeat := self.repeaters.get(search.kind):
                menu.addAction(words, partial(repeat, search))
        if menu.isEmpty():
            menu.addAction("There are none").setEnabled(False)
