"""Saving a copy of the case with its footage."""

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QWidget

from affray.core.progress import Progress
from affray.export.destination import Destination, check_folder
from affray.review.session import Review
from affray.ui.export.form import ExportForm, Work, case_name
from affray.ui.wording import counted
from affray.workflows.handing_over import files_of, save_with_footage


class HandoverDialog(ExportForm):
    def __init__(self, parent: QWidget, review: Review) -> None:
        name = case_name(review, "with footage")
        super().__init__(parent, review, "Save a copy with its footage", name, [])
        self.submit_button.setText("Save")
        self.fact("It will hold", f"The case, its scan, and {footage_size(review)}.")
        self.say(
            "The footage is not redacted, and nothing is withheld. "
            "This is for a colleague, not for disclosure.",
            "warning",
        )

    def work(self, to: Destination) -> Work:
        check_folder(to.path)
        review = self.review

        def export(progress: Progress) -> str:
            missing = save_with_footage(review, to.path, progress)
            caveat = f", without {counted(len(missing), 'missing file')}" if missing else ""
            return f"Saved the case and its footage to {to.path}{caveat}"

        return export


def footage_size(review: Review) -> str:
    files = files_of(review)
    size = sum(recording.identity.size for recording in files)
    units = QLocale.DataSizeFormat.DataSizeSIFormat
    return (
        f"{counted(len(files), 'file')} of footage ({QLocale().formattedDataSize(size, 1, units)})"
    )
