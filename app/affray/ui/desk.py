"""The open case, as every part of the window sees it."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from affray.core.errors import AffrayError, Cancelled
from affray.review.lanes import Timeline
from affray.review.resemblance import rerank
from affray.review.session import Review
from affray.review.teaching import sync_library
from affray.ui.messages import complain, explain
from affray.ui.tasks import Newest, main_window

T = TypeVar("T")

_SECONDS_TO_FINISH_CLIPS = 5.0  # at closing. The rest are cut when the case is next opened


class Desk(QObject):
    """Holds the latest board, and keeps the library and the ranking in step with the verdicts."""

    changed = Signal()

    def __init__(self, widget: QWidget, review: Review) -> None:
        super().__init__(widget)
        self.widget = widget
        self.review = review
        self.board = review.board
        self._deadline = math.inf
        self._refresher = self._helper(self._refresh, "The case could not be read")
        self._refresher.answered.connect(self._take_board)
        self._ranker = self._helper(lambda: rerank(review), "The queue could not be re-ranked")
        self._librarian = self._helper(self._sync_library, "A clip is not in the library yet")
        self._poll = QTimer(self, interval=250)
        self._poll.timeout.connect(self._refresher.ask)
        self._poll.start()
        self._ranker.ask()
        self._librarian.ask()

    @property
    def timeline(self) -> Timeline:
        return self.board.timeline

    def edit(self, change: Callable[[], T]) -> T | None:
        """Change verdicts, and show the result before the next key can act on it."""
        result = self._attempt(change)
        self.catch_up()
        self._librarian.ask()
        return result

    def catch_up(self) -> None:
        self.review.refresh()
        self._take_board()

    def configure(self, change: Callable[[], object]) -> None:
        """Change a setting. It may re-flag the whole case, so the board follows when ready."""
        self._attempt(change)
        self._refresher.ask()

    def say(self, message: str) -> None:
        main_window(self).statusBar().showMessage(message, 8000)

    def finish(self) -> None:
        self._poll.stop()
        self._deadline = time.monotonic() + _SECONDS_TO_FINISH_CLIPS
        self._librarian.stop()

    def _attempt(self, change: Callable[[], T]) -> T | None:
        try:
            return change()
        except (AffrayError, OSError) as error:
            complain(self.widget, explain(error), "Not saved")
            return None

    def _helper(self, work: Callable[[], object], trouble: str) -> Newest:
        thread = Newest(self, lambda _: work())
        thread.setObjectName(trouble)
        thread.failed.connect(self._report)
        return thread

    def _report(self, _: object, message: str) -> None:
        self.say(f"{self.sender().objectName()}: {message}")

    def _refresh(self) -> None:
        for source in self.review.refresh().sources.values():
            _ = source.coverage  # worked out here, so that the window's thread finds it ready

    def _take_board(self) -> None:
        board = self.review.board
        if board is not self.board and board.sources and self._poll.isActive():
            self.board = board
            self._ranker.ask()
            self.changed.emit()

    def _sync_library(self) -> None:
        def in_time(done: float, step: str) -> None:
            if time.monotonic() > self._deadline:
                raise Cancelled

        if problems := sync_library(self.review, in_time):
            raise AffrayError(problems[0])
