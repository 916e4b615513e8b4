"""Exporting a clip."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.export.clips import Clip, plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import Style
from affray.review.items import Place
from affray.review.session import Review
from affray.ui.export.editor import redact
from affray.ui.export.form import ExportForm, Work, moment_name
from affray.ui.tasks import RequestThread
from affray.ui.widgets import label
from affray.workflows.exporting import case_excerpts, export_clip

FORMS = ["MP4 of exactly these frames", "The recorder's own video, from the keyframe before"]


class ClipDialog(ExportForm):
    """Shows what the clip will contain, or why it cannot be exported, as the options change."""

    def __init__(self, parent: QWidget, review: Review, places: Sequence[Place]) -> None:
        name = moment_name(review, places[0].recording, places[0].span.start)
        super().__init__(parent, review, "Export clip", name, [".mp4"])
        self._places, self._refusal = places, ""
        self.form = self.field("Form", QComboBox())
        self.form.addItems(FORMS)
        self.lead_in, self.lead_out = self.leads()
        self.sound = self.option("Keep the sound", checked=True, name="Options")
        self.caption = self.caption_option()
        self.redacted = self.redaction_option(self._edit_boxes)
        self.holds = self.field("It will hold", label(wrap=True))
        self._planner = RequestThread(self, lambda style: _plan(review, places, style))
        self._planner.answered.connect(self._show_plan)
        self._planner.failed.connect(self._show_refusal)
        self.finished.connect(self._stop_planning)
        self.form.currentIndexChanged.connect(self._update)
        self.redacted.toggled.connect(self._update)
        self.lead_in.valueChanged.connect(self._update)
        self.lead_out.valueChanged.connect(self._update)
        self._update()

    def work(self, to: Destination) -> Work:
        if self._refusal:
            raise AffrayError(self._refusal)
        review, places, style = self.review, self._places, self._style()

        def export(progress: Progress) -> str:
            export_clip(review, _plan(review, places, style), to, progress)
            return f"Exported the clip to {to.path}"

        return export

    def _style(self) -> Style:
        original = self.form.currentIndex() == 1
        return Style(
            caption=self.caption.isChecked() and not original,
            redacted=self.redacted.isChecked(),
            sound=self.sound.isChecked(),
            original=original,
            lead_in=self.lead_in.value(),
            lead_out=self.lead_out.value(),
        )

    def _update(self) -> None:
        style, self._refusal = self._style(), ""
        self.caption.setEnabled(not style.original)
        self._planner.ask(style)

    def _show_plan(self, style: Style, clip: Clip) -> None:
        self.suffixes, self._refusal = clip.suffixes, ""
        boxes = "Redaction boxes are filled." if clip.redacted else "Nothing is redacted."
        self.holds.setText("\n".join([*clip.statement(), boxes]))
        self.show_problem("")

    def _show_refusal(self, style: Style, reason: str) -> None:
        self._refusal = reason
        self.holds.clear()
        self.show_problem(reason)

    def _edit_boxes(self) -> None:
        redact(self, self.review, self._places, self._style(), then=self._update)

    def _stop_planning(self) -> None:
        self._planner.stop()


def _plan(review: Review, places: Sequence[Place], style: Style) -> Clip:
    return plan_clip(case_excerpts(review, places, redacted=style.redacted), style)
