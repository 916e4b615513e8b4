"""Dialogs that say what an export will hold, or why it cannot be made, as options change."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from affray.core.errors import AffrayError
from affray.export import gate
from affray.export.exhibit import Excerpt, Style
from affray.review.session import Review
from affray.ui.export.form import ExportForm
from affray.ui.export.redacting import describe_uncleared, open_uncleared
from affray.ui.tasks import RequestThread
from affray.ui.widgets import STRETCH, button, label


class ExportPlan(NamedTuple):
    excerpts: Sequence[Excerpt]
    statement: list[str]
    suffixes: list[str]


class PlannedForm(ExportForm):
    """The plan is only for show. The export plans afresh, from the case as it is by then."""

    def __init__(
        self, parent: QWidget, review: Review, title: str, name: str, suffixes: list[str]
    ) -> None:
        super().__init__(parent, review, title, name, suffixes)
        self._refusal = ""
        self._uncleared: gate.NotCleared | None = None
        self.holds = label(wrap=True)
        self.uncleared = label(role="warning", wrap=True)
        self.open_editor = button("Open in the editor", self._edit_uncleared)
        self._planner = RequestThread(self, self._checked_plan)
        self._planner.answered.connect(self._show_plan)
        self._planner.failed.connect(self._show_refusal)
        self.finished.connect(self._stop_planning)

    def chosen_style(self) -> Style:
        raise NotImplementedError

    def plan(self, style: Style) -> ExportPlan:
        """This runs on another thread, and must not touch the fields."""
        raise NotImplementedError

    def add_plan(self) -> None:
        """Call this once the options are in place."""
        self.field("It will hold", self.holds)
        self.fields.addRow("", self.uncleared)
        self._offer = self.field_row("", self.open_editor, STRETCH)
        self._show_uncleared(None)
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        self._planner.ask(self.chosen_style())

    def submit(self) -> None:
        if self._refusal:
            raise AffrayError(self._refusal)
        super().submit()

    def _checked_plan(self, style: Style) -> tuple[ExportPlan, gate.NotCleared | None]:
        plan = self.plan(style)
        try:
            gate.check(plan.excerpts)
        except gate.NotCleared as refusal:
            return plan, refusal
        return plan, None

    def _show_plan(self, style: Style, answer: tuple[ExportPlan, gate.NotCleared | None]) -> None:
        plan, uncleared = answer
        super().refresh()  # planning has read what other windows saved
        self.suffixes = plan.suffixes
        self.holds.setText("\n".join(plan.statement))
        self._show_uncleared(uncleared)
        if self._refusal:
            self._refusal = ""
            self.show_problem("")

    def _show_refusal(self, style: Style, reason: str) -> None:
        self._refusal = reason
        self.holds.clear()
        self._show_uncleared(None)
        self.show_problem(reason)

    def _show_uncleared(self, refusal: gate.NotCleared | None) -> None:
        self._uncleared = refusal
        self.uncleared.setText(describe_uncleared(refusal) if refusal else "")
        self.fields.setRowVisible(self.uncleared, bool(refusal))
        self.fields.setRowVisible(self._offer, bool(refusal))

    def _edit_uncleared(self) -> None:
        if self._uncleared:
            open_uncleared(self, self.review, self._uncleared, then=self.refresh)

    def _stop_planning(self) -> None:
        self._planner.stop()
