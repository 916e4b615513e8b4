"""The case's title, reference, reviewer and notes."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form


class DetailsDialog(Form):
    def __init__(self, parent: QWidget, controller: CaseController) -> None:
        super().__init__(parent, "Case details", width=540)
        self._controller = controller
        details = controller.board.details
        self.title = self.field("Title", QLineEdit(details.title))
        self.reference = self.field("Reference", QLineEdit(details.reference))
        self.reviewer = self.field("Reviewer", QLineEdit(details.reviewer))
        self.notes = self.field("Notes", QPlainTextEdit(details.notes, tabChangesFocus=True))
        self.statement = self.field(
            "Statement", QPlainTextEdit(details.statement, tabChangesFocus=True)
        )
        self.statement.setPlaceholderText("Above your signature, in place of the report's own")
        for box in (self.notes, self.statement):
            box.setMaximumHeight(110)
        self.fact("Kept in", str(controller.review.case.folder))
        for scoring in controller.board.scorings.values():
            if scoring.model:
                self.fact(f"Model for {scoring.topic.noun}", scoring.model.name)
        self.reference.setFocus()

    def submit(self) -> None:
        self._controller.review.settings.describe(
            title=self.title.text(),
            reference=self.reference.text(),
            reviewer=self.reviewer.text(),
            notes=self.notes.toPlainText(),
            statement=self.statement.toPlainText(),
        )
