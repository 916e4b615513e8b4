"""What it means when the queue has nothing in it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from affray.review.caveats import misses_in_words
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.summary import CaseSummary
from affray.ui.widgets import button, column, label
from affray.ui.wording import counted, length


class EmptyQueueCard(QWidget):
    def __init__(self, controller: CaseController, actions: Actions) -> None:
        super().__init__()
        self._controller = controller
        self.heading, self.words = label(role="heading"), label(role="muted", wrap=True)
        self.offer = button("Show the next most likely moments", actions.likely.trigger)
        self.offer.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        card = QFrame()
        card.setObjectName("card")
        card.setLayout(column(self.heading, self.words, self.offer, margin=10, spacing=4))
        self.setLayout(column(card))
        self.setContentsMargins(6, 0, 6, 6)

    def refresh(self, listed: int, *, searching: bool) -> None:
        board, topic = self._controller.board, self._controller.summary.scoring.id
        finished = not (searching or board.left)
        self.setVisible(finished or not listed)
        self.offer.setVisible(
            finished and any(len(it.curves[topic]) for it in board.sources.values())
        )
        if finished:
            heading, words = _empty_queue(self._controller.summary)
        elif searching:
            heading, words = "Nothing to suggest", "No other moment with movement was found."
        else:
            heading, words = "Nothing matches", f"Other filters hold {counted(board.left, 'flag')}."
        self.heading.setText(heading)
        self.words.setText(words)


def _empty_queue(summary: CaseSummary) -> tuple[str, str]:
    board, unread = summary.board, summary.unreadable
    lines = [
        "This is not an all-clear.",
        *(misses_in_words(board, topic) for topic in board.scorings),
        f"{length(summary.unjudged)} has not been analysed." if summary.unjudged else "",
        f"{counted(unread, 'file')} could not be read." if unread else "",
        f"A person has watched {length(summary.watched)} of {length(summary.recorded)}.",
    ]
    words = " ".join(filter(None, lines))
    if summary.unscanned:
        return "The scan is not finished", words
    if summary.unjudged >= summary.recorded:
        return "Nothing could be analysed", "The Footage tab says why."
    return "No flags left to review", words
