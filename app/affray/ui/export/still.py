"""Exporting the frame on show, or a still that the case keeps."""

from typing import Self

from PySide6.QtWidgets import QWidget

from affray.core.progress import Progress, silent
from affray.core.timecode import format_time
from affray.core.treatment import UNTOUCHED, Treatment
from affray.export.destination import Destination
from affray.export.exhibit import Excerpt, Style, redaction_statement
from affray.review.session import Review
from affray.ui.export.form import Work, moment_name
from affray.ui.export.planned import ExportPlan, PlannedForm
from affray.ui.export.redacting import open_editor
from affray.workflows.exporting import case_exhibit, export_still
from affray.workflows.stills import keep


class StillDialog(PlannedForm):
    def __init__(
        self,
        parent: QWidget,
        review: Review,
        recording: str,
        time: float,
        treatment: Treatment = UNTOUCHED,
    ) -> None:
        super().__init__(
            parent, review, "Export still", moment_name(review, recording, time), [".png"]
        )
        self._recording, self._time = recording, time
        self._shown = self._treatment = treatment
        self.caption = self.caption_option(name="Options")
        self.treated = self.option(f"As shown: {', '.join(treatment.summary())}", checked=True)
        self.fields.setRowVisible(self.treated, bool(treatment.summary()))
        self.pointers = self.pointer_option()
        self.kept = self.option("Keep it in the case, for the report")
        self.kept.setChecked(bool(treatment.summary()))
        self.redacted = self.redaction_option(self._edit_boxes)
        self.add_plan()
        self.treated.toggled.connect(self._treat)

    @classmethod
    def of_kept(cls, parent: QWidget, review: Review, shot: Excerpt) -> Self:
        time = float(shot.exhibit.index.times[shot.frames.start])
        dialog = cls(parent, review, shot.exhibit.recording, time, shot.treatment)
        dialog.pointers.setChecked(bool(shot.pointers))
        dialog.kept.setChecked(False)
        dialog.fields.setRowVisible(dialog.kept, False)
        return dialog

    def chosen_style(self) -> Style:
        return Style(
            caption=self.caption.isChecked(),
            redacted=self.redacted.isChecked(),
            pointers=self.pointers.isChecked(),
        )

    def plan(self, style: Style) -> ExportPlan:
        shot = _shot(self.review, self._recording, self._time, style, self._treatment)
        steps = [*shot.treatment.steps(), *["Pointers are drawn on it"] * bool(shot.pointers)]
        frame = f"The frame on show at {format_time(self._time)} of {shot.exhibit.index.path.name}"
        lines = [frame, *steps] if steps else [f"{frame}, at full size"]
        statement = [*(f"{line}." for line in lines), redaction_statement([shot])]
        return ExportPlan([shot], statement, [".png"])

    def work(self, to: Destination) -> Work:
        review, recording, time = self.review, self._recording, self._time
        style, treatment, kept = self.chosen_style(), self._treatment, self.kept.isChecked()

        def export(progress: Progress) -> str:
            shot = _shot(review, recording, time, style, treatment, progress)
            export_still(
                review, shot.exhibit, time, to, progress, caption=style.caption, treatment=treatment
            )
            also = f" Kept as {keep(review, shot)}." if kept else ""
            return f"Exported the still to {to.path}. {redaction_statement([shot])}{also}"

        return export

    def _treat(self, as_shown: bool) -> None:
        self._treatment = self._shown if as_shown else UNTOUCHED
        self.refresh()

    def _edit_boxes(self) -> None:
        review, recording, time = self.review, self._recording, self._time
        open_editor(
            self,
            review,
            lambda progress: [case_exhibit(review, recording, progress).at(time)],
            then=self.refresh,
        )


def _shot(
    review: Review,
    recording: str,
    time: float,
    style: Style,
    treatment: Treatment,
    progress: Progress = silent,
) -> Excerpt:
    exhibit = case_exhibit(
        review, recording, progress, redacted=style.redacted, pointers=style.pointers
    )
    return exhibit.at(time, treatment)
