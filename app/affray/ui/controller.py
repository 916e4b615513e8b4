"""The open case, as every part of the window sees it."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from affray.case.integrity import alterations
from affray.core.errors import AffrayError, Cancelled
from affray.core.pace import Pace
from affray.review.board import Board
from affray.review.items import Item
from affray.review.lanes import Timeline
from affray.review.session import Review
from affray.review.sources import Source
from affray.search.resemblance import rerank
from affray.ui.messages import complain, explain
from affray.ui.summary import CaseSummary, Query
from affray.ui.tasks import RequestThread, main_window
from affray.workflows.rescanning import reason_to_rescan
from affray.workflows.teaching import sync_library

T = TypeVar("T")

_SECONDS_TO_FINISH_CLIPS = 5.0  # at closing. The rest are cut when the case is next opened


class CaseController(QObject):
    """Holds the latest board, and keeps the library and the ranking in step with the verdicts.

    Changes are saved at once. The board that shows them is built in the background.
    """

    changed = Signal()
    rescan_offered = Signal(str)  # why a new scan may find more; empty if there is no reason
    checked = Signal(list)  # what was done to the case outside Affray

    def __init__(self, widget: QWidget, review: Review) -> None:
        super().__init__(widget)
        self.widget = widget
        self.review = review
        self._query = Query()
        self.summary = CaseSummary.of(review.board, self._query)
        self._saved: dict[str, Item] = {}  # on the disk, and not on the board yet
        self._changes = 0  # a summary that was asked for before the last change is out of date
        self._deadline = math.inf
        self._risked: set[str] = set()
        self._summaries = Pace(0.0)
        self._summariser = self._helper(self._summarise, "The case could not be read")
        self._summariser.answered.connect(self._take)
        self._ranker = self._helper(lambda _: rerank(review), "The queue could not be re-ranked")
        self._librarian = self._helper(self._sync_library, "A clip is not in the library yet")
        self._rescan_checker = self._helper(
            lambda _: reason_to_rescan(review) or "", "The case's model could not be checked"
        )
        self._rescan_checker.answered.connect(self._offer_rescan)
        self._auditor = self._helper(
            lambda _: alterations(review.case), "The case could not be checked against its log"
        )
        self._auditor.answered.connect(self._tell_of_alterations)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._check_on_return)
        self._poll = QTimer(self, interval=250)
        self._poll.timeout.connect(self._look_for_news)
        self._poll.start()
        self._ranker.ask()
        self._librarian.ask()
        self.check_for_rescan()
        self._auditor.ask()

    @property
    def board(self) -> Board:
        return self.summary.board

    @property
    def timeline(self) -> Timeline:
        return self.board.timeline

    def item(self, key: str) -> Item | None:
        """The item as last saved, even if the board has yet to catch up."""
        return self._saved.get(key) or self.board.items.get(key)

    def barred(self, source: Source) -> bool:
        """A file that crashed the scan's decoder could crash the window, so it plays on request."""
        return source.recording.hazard and source.id not in self._risked

    def risk(self, source: Source) -> None:
        self._risked.add(source.id)
        self.changed.emit()

    def edit(self, change: Callable[[], list[Item]]) -> list[Item]:
        """Change verdicts. Returns the items as saved: none, if that failed."""
        items = self.save(change) or []
        self._saved |= {item.key: item for item in items}
        self._librarian.ask()
        return items

    def save(self, change: Callable[[], T]) -> T | None:
        """Make a change, or tell the user why it was not made."""
        try:
            return change()
        except (AffrayError, OSError) as error:
            complain(self.widget, explain(error), "Not saved")
            return None
        finally:
            self._changes += 1
            self._ask_for_summary()

    def catch_up(self) -> None:
        """Bring the board up to date now. In a very large case the window stalls briefly."""
        self._changes += 1
        self._take(self._changes, CaseSummary.of(self.review.catch_up(), self._query))

    def list_only(self, query: Query) -> None:
        self._query = query
        self.catch_up()

    def check_for_rescan(self) -> None:
        self._rescan_checker.ask()

    def say(self, message: str) -> None:
        main_window(self).statusBar().showMessage(message, 8000)

    def finish(self) -> None:
        self._poll.stop()
        self._deadline = time.monotonic() + _SECONDS_TO_FINISH_CLIPS
        self._librarian.stop()

    def _helper(self, work: Callable[[object], object], trouble: str) -> RequestThread:
        thread = RequestThread(self, work)
        thread.setObjectName(trouble)
        thread.failed.connect(self._report)
        return thread

    def _report(self, _: object, message: str) -> None:
        self.say(f"{self.sender().objectName()}: {message}")

    def _offer_rescan(self, _: object, reason: str) -> None:
        self.rescan_offered.emit(reason)

    def _check_on_return(self, state: Qt.ApplicationState) -> None:
        """Another program may have edited the case while the user was in it."""
        if state is Qt.ApplicationState.ApplicationActive and self._poll.isActive():
            self._auditor.ask()

    def _tell_of_alterations(self, _: object, found: list[str]) -> None:
        self.checked.emit(found)

    def _look_for_news(self) -> None:
        if self._summaries.due:
            self._ask_for_summary()

    def _ask_for_summary(self) -> None:
        self._summariser.ask(self._changes)

    def _summarise(self, _: object) -> CaseSummary:
        with self._summaries.running():
            board, last = self.review.refresh(), self.summary
            return last if board is last.board else CaseSummary.of(board, self._query)

    def _take(self, changes: int, summary: CaseSummary) -> None:
        if changes == self._changes and summary.board.sources and self._poll.isActive():
            self._saved = {}
            if (summary.board, summary.query) != (self.board, self.summary.query):
                self.summary = summary
                self._ranker.ask()
                self.check_for_rescan()
                self.changed.emit()

    def _sync_library(self, _: object) -> None:
        def in_time(done: float, step: str) -> None:
            if time.monotonic() > self._deadline:
                raise Cancelled

        if problems := sync_library(self.review, in_time):
            raise AffrayError(problems[0])
