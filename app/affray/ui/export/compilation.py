"""Exporting the sequence of events as one video."""

from PySide6.QtWidgets import QWidget

from affray.core.progress import Progress
from affray.export.destination import Destination
from affray.export.exhibit import Style
from affray.review.session import Review
from affray.ui.export.form import Work, case_name
from affray.ui.export.planned import ExportPlan, PlannedForm
from affray.workflows.compiling import export_compilation, plan_compilation, table_beside


class CompilationDialog(PlannedForm):
    def __init__(self, parent: QWidget, review: Review) -> None:
        name = case_name(review, "compilation")
        super().__init__(parent, review, "Export compilation", name, [".mp4"])
        self.lead_in, self.lead_out = self.leads()
        self.sound = self.sound_option("Options")
        self.pointers = self.pointer_option()
        self.redacted = self.redaction_option()
        self.add_plan()
        self.say("A table beside the video traces each frame to its source and frame number.")
        self.sound.clicked.connect(self.refresh)
        self.lead_in.valueChanged.connect(self.refresh)
        self.lead_out.valueChanged.connect(self.refresh)

    def chosen_style(self) -> Style:
        return Style(
            redacted=self.redacted.isChecked(),
            pointers=self.pointers.isChecked(),
            sound=self.sound.choice,
            lead_in=self.lead_in.value(),
            lead_out=self.lead_out.value(),
        )

    def plan(self, style: Style) -> ExportPlan:
        compilation = plan_compilation(self.review, style)
        return ExportPlan(compilation.excerpts, compilation.statement(), self.suffixes)

    def work(self, to: Destination) -> Work:
        review, style = self.review, self.chosen_style()

        def export(progress: Progress) -> str:
            export_compilation(review, plan_compilation(review, style), to, progress)
            return f"Exported the compilation to {to.path}, with {table_beside(to.path).name}"

        return export
