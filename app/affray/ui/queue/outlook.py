"""What it means when the queue has nothing in it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from affray.review.board import Board
from affray.ui.actions import Actions
from affray.ui.desk import Desk
from affray.ui.widgets import button, column, label
from affray.ui.wording import counted, length, recorded, unjudged


class Outlook(QWidget):
    def __init__(self, desk: Desk, actions: Actions) -> None:
        super().__init__()
        self._desk = desk
        self.heading, self.words = label(role="heading"), label(role="muted", wrap=True)
        self.offer = button("Show the next most likely moments", actions.likely.trigger)
        self.offer.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        card = QFrame()
        card.setObjectName("card")
        card.setLayout(column(self.heading, self.words, self.offer, margin=10, spacing=4))
        self.setLayout(column(card))
        self.setContentsMargins(6, 0, 6, 6)

    def refresh(self, listed: int, *, searching: bool) -> None:
        board = self._desk.board
        finished = not (searching or board.left)
        self.setVisible(finished or not listed)
        self.offer.setVisible(finished and any(len(it.curve) for it in board.sources.values()))
        if finished:
            heading, words = _empty_queue(board)
        elif searching:
            heading, words = "Nothing to suggest", "No other moment with movement was found."
        else:
            heading, words = "Nothing matches", f"Other filters hold {counted(board.left, 'flag')}."
        self.heading.setText(heading)
        self.words.setText(words)


def _empty_queue(board: Board) -> tuple[str, str]:
    sources, model = board.sources.values(), board.details.model
    unfinished = any(source.unanalysed or source.status == "waiting" for source in sources)
    unread = sum(source.status == "unreadable" for source in sources)
    blind = sum(map(unjudged, sources))
    watched = sum(span.length for source in sources for span in source.watched)
    usual = model and board.threshold == model.threshold
    missed = f"about {1 - model.recall:.0%} of" if model and usual else "some"
    lines = [
        f"This is not an all-clear: the model misses {missed} fights.",
        f"{length(blind)} has not been analysed." if blind else "",
        f"{counted(unread, 'file')} could not be read." if unread else "",
        f"A person has watched {length(watched)} of {length(sum(map(recorded, sources)))}.",
    ]
    heading = "The scan is not finished" if unfinished else "No flags left to review"
    return heading, " ".join(filter(None, lines))
