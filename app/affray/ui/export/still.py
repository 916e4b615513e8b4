"""Exporting the frame on show."""

from PySide6.QtWidgets import QWidget

from affray.core.progress import Progress
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.export.exhibit import Style, redaction_statement
from affray.review.session import Review
from affray.ui.export.form import Work, moment_name
from affray.ui.export.planned import ExportPlan, PlannedForm
from affray.ui.export.redacting import open_editor
from affray.workflows.exporting import case_exhibit, export_still


class StillDialog(PlannedForm):
    def __init__(self, parent: QWidget, review: Review, recording: str, time: float) -> None:
        super().__init__(
            parent, review, "Export still", moment_name(review, recording, time), [".png"]
        )
        self._recording, self._time = recording, time
        self.caption = self.caption_option(name="Options")
        self.redacted = self.redaction_option(self._edit_boxes)
        self.add_plan()

    def chosen_style(self) -> Style:
        return Style(caption=self.caption.isChecked(), redacted=self.redacted.isChecked())

    def plan(self, style: Style) -> ExportPlan:
        exhibit = case_exhibit(self.review, self._recording, redacted=style.redacted)
        shots, name = [exhibit.at(self._time)], exhibit.index.path.name
        holds = f"The frame on show at {format_time(self._time)} of {name}, at full size."
        return ExportPlan(shots, [holds, redaction_statement(shots)], [".png"])

    def work(self, to: Destination) -> Work:
        review, recording, time = self.review, self._recording, self._time
        style = self.chosen_style()

        def export(progress: Progress) -> str:
            exhibit = case_exhibit(review, recording, progress, redacted=style.redacted)
            export_still(review, exhibit, time, to, progress, caption=style.caption)
            return f"Exported the still to {to.path}. {redaction_statement([exhibit.at(time)])}"

        return export

    def _edit_boxes(self) -> None:
        review, recording, time = self.review, self._recording, self._time
        open_editor(
            self,
            review,
            lambda progress: [case_exhibit(review, recording, progress).at(time)],
            then=self.refresh,
        )
