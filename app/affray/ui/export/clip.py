"""Exporting a clip."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from affray.core.progress import Progress
from affray.export.clips import Clip, plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import Style
from affray.review.items import Place
from affray.review.session import Review
from affray.ui.export.form import Work, moment_name
from affray.ui.export.planned import ExportPlan, PlannedForm
from affray.ui.export.redacting import redact
from affray.workflows.exporting import case_excerpts, export_clip

FORMS = ["MP4 of exactly these frames", "The recorder's own video, from the keyframe before"]


class ClipDialog(PlannedForm):
    def __init__(self, parent: QWidget, review: Review, places: Sequence[Place]) -> None:
        name = moment_name(review, places[0].recording, places[0].span.start)
        super().__init__(parent, review, "Export clip", name, [".mp4"])
        self._places = places
        self.form = self.field("Form", QComboBox())
        self.form.addItems(FORMS)
        self.lead_in, self.lead_out = self.leads()
        self.sound = self.sound_option("Options")
        self.caption = self.caption_option()
        self.pointers = self.pointer_option()
        self.redacted = self.redaction_option(self._edit_boxes)
        self.add_plan()
        self.form.currentIndexChanged.connect(self.refresh)
        self.sound.clicked.connect(self.refresh)
        self.lead_in.valueChanged.connect(self.refresh)
        self.lead_out.valueChanged.connect(self.refresh)

    def chosen_style(self) -> Style:
        original = self.form.currentIndex() == 1
        return Style(
            caption=self.caption.isChecked() and not original,
            redacted=self.redacted.isChecked(),
            sound=self.sound.choice,
            original=original,
            pointers=self.pointers.isChecked() and not original,
            lead_in=self.lead_in.value(),
            lead_out=self.lead_out.value(),
        )

    def refresh(self) -> None:
        super().refresh()
        for option in (self.caption, self.pointers):
            option.setEnabled(not self.chosen_style().original)

    def plan(self, style: Style) -> ExportPlan:
        clip = _plan(self.review, self._places, style)
        return ExportPlan(clip.excerpts, clip.statement(), clip.suffixes)

    def work(self, to: Destination) -> Work:
        review, places, style = self.review, self._places, self.chosen_style()

        def export(progress: Progress) -> str:
            clip = _plan(review, places, style)
            export_clip(review, clip, to, progress)
            return f"Exported the clip to {to.path}. {clip.redaction_statement()}"

        return export

    def _edit_boxes(self) -> None:
        redact(self, self.review, [self._places], self.chosen_style(), then=self.refresh)


def _plan(review: Review, places: Sequence[Place], style: Style) -> Clip:
    return plan_clip(
        case_excerpts(review, places, redacted=style.redacted, pointers=style.pointers), style
    )
