"""The bar that says what the next verdict is about, with its buttons and its note."""

from PySide6.QtWidgets import QLineEdit, QWidget

from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.review import tampering
from affray.review.items import Item
from affray.ui import theme, wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.identify.names import offer_names
from affray.ui.player.playhead import Playhead
from affray.ui.selection import Selection
from affray.ui.widgets import ElidedLabel, action_button, column, row


class VerdictBar(QWidget):
    def __init__(
        self, controller: CaseController, playhead: Playhead, selection: Selection, actions: Actions
    ) -> None:
        super().__init__()
        self._controller, self._selection = controller, selection
        self._noted: list[Item] = []  # what the note's text belongs to
        self.title, self.detail = ElidedLabel(), ElidedLabel(role="muted")
        self.title.setFont(theme.font(13, bold=True))
        self.detail.setFont(theme.font(11))
        self.note = QLineEdit(placeholderText="Note (T)")
        self.note.setAccessibleName("Note")
        offer_names(self.note, controller.review.case)
        self.note.editingFinished.connect(self.save_note)
        self.note.textEdited.connect(playhead.pause)  # or playing could choose another flag
        self.note.returnPressed.connect(self.note.clearFocus)
        words = QWidget()
        words.setLayout(column(self.title, self.detail, spacing=0))
        verdicts = [actions.incident, actions.false_alarm, actions.unsure, actions.export_clip]
        bar = row(*(action_button(action, "labelled") for action in verdicts), spacing=6)
        bar.insertWidget(0, words, 3)
        bar.insertWidget(1, self.note, 2)
        bar.insertWidget(bar.count() - 1, action_button(actions.bookmark))
        bar.setContentsMargins(12, 3, 8, 3)
        self.setLayout(bar)
        actions.bind({actions.note: self.note.setFocus})
        selection.changed.connect(self._refresh)
        controller.changed.connect(self._show_subject)
        playhead.jumped.connect(self._show_subject)
        playhead.changed.connect(self._show_subject)
        self._refresh()

    def save_note(self) -> None:
        text = self.note.text()

        def save() -> list[Item]:
            try:
                return self._controller.review.verdicts.set_note(self._noted, text)
            except AffrayError as error:
                raise AffrayError(f"{error}\n\nYour note was: {text}") from error

        if self.note.isModified():
            self.note.setModified(False)
            self._controller.edit(save)

    def _refresh(self) -> None:
        items = self._selection.items
        if [self._selection.latest(item) for item in self._noted] != items:
            self.save_note()
        self._noted = items
        if not self.note.isModified():
            notes = {item.note for item in items}
            self.note.setText(notes.pop() if len(notes) == 1 else "")
            self.note.setCursorPosition(len(self.note.text()) if self.note.hasFocus() else 0)
        self.note.setEnabled(bool(items))
        self._show_subject()

    def _show_subject(self) -> None:
        title, detail = self._subject()
        self.title.setText(title)
        self.detail.setText(detail)

    def _subject(self) -> tuple[str, str]:
        selection, item = self._selection, self._selection.current
        if selection.mark_in or selection.mark_out:
            seconds = sum(place.span.length for place in selection.marked)
            both = selection.mark_in and selection.mark_out
            title = f"Marked stretch  ·  {wording.length(seconds)}" if both else "Marking a stretch"
            return title, "Y adds an incident, B a bookmark; Esc clears"
        if item is None:
            return "No flag chosen", "↓ plays the next; I and O mark a missed incident"
        if len(selection.items) > 1:
            return f"{len(selection.items):,} chosen", "A verdict or a note goes to all of them"
        words = wording.describe(self._controller.board, item)
        if item.is_hit:
            title = "  ·  ".join([words.kind, words.when, words.length])
            return title, "  ·  ".join(filter(None, [item.reason, "B bookmarks it"]))
        unscored = "" if item.topic == tampering.TOPIC else "marked by a person"
        score = (
            unscored
            if item.score is None
            else f"score {item.score:.2f}, {item.opinion.label.lower()}"
        )
        remark = wording.reason(item) if item.kind is MarkKind.UNREVIEWED else f"by {item.author}"
        title = "  ·  ".join(filter(None, [words.kind, words.topic, words.when, words.length]))
        return title, "  ·  ".join(filter(None, [score, remark or words.camera]))
