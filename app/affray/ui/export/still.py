"""Exporting the frame on show."""

from PySide6.QtWidgets import QWidget

from affray.core.progress import Progress
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN
from affray.review.items import Place
from affray.review.session import Review
from affray.ui.export.editor import redact
from affray.ui.export.form import ExportForm, Work, moment_name
from affray.workflows.exporting import case_exhibit, export_still


class StillDialog(ExportForm):
    def __init__(self, parent: QWidget, review: Review, recording: str, time: float) -> None:
        super().__init__(
            parent, review, "Export still", moment_name(review, recording, time), [".png"]
        )
        self._recording, self._time = recording, time
        self.caption = self.caption_option(name="Options")
        self.redacted = self.redaction_option(self._edit_boxes)
        name = review.board.sources[recording].path.name
        self.fact(
            "It will hold", f"The frame on show at {format_time(time)} of {name}, at full size."
        )

    def work(self, to: Destination) -> Work:
        review, recording, time = self.review, self._recording, self._time
        caption, redacted = self.caption.isChecked(), self.redacted.isChecked()

        def export(progress: Progress) -> str:
            exhibit = case_exhibit(review, recording, progress, redacted=redacted)
            export_still(review, exhibit, time, to, progress, caption=caption)
            return f"Exported the still to {to.path}"

        return export

    def _edit_boxes(self) -> None:
        moment = Place(self._recording, Span(self._time, self._time + 0.002))
        redact(self, self.review, [moment], PLAIN)
