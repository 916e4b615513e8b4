"""What the export dialogs share: choosing where to save, and running the export."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFileDialog, QLineEdit, QWidget

from affray.core.errors import AffrayError
from affray.core.places import home
from affray.core.progress import Progress
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.export.exhibit import LEAD_SECONDS
from affray.review.session import Review
from affray.ui.dialogs.form import Form
from affray.ui.messages import confirm, explain
from affray.ui.tasks import main_window, run_task
from affray.ui.widgets import STRETCH, button, label, row
from affray.workflows.exporting import source_paths

Work = Callable[[Progress], str]
"""An export, which returns what to tell the user."""


class ExportForm(Form):
    """The base of the export dialogs. `suffixes` are those allowed, and are empty for a folder."""

    def __init__(
        self, parent: QWidget, review: Review, title: str, name: str, suffixes: list[str]
    ) -> None:
        super().__init__(parent, title, "Export", width=620)
        self.review, self.suffixes = review, suffixes
        self._replaceable: Path | None = None
        self._settings = QSettings(str(home("settings") / "export.ini"), QSettings.Format.IniFormat)
        self.path = QLineEdit(str(self._unused_path(name)))
        self.path.setAccessibleName("Save as")
        self.fields.addRow(
            label("Save as", "muted"), row(self.path, button("Browse…", self._browse))
        )

    def work(self, to: Destination) -> Work:
        """Read the fields. What this returns runs on another thread, after the dialog has gone."""
        raise NotImplementedError

    def option(self, text: str, *, checked: bool = False, name: str = "") -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(checked)
        self.fields.addRow(label(name, "muted"), box)
        return box

    def caption_option(self, name: str = "") -> QCheckBox:
        return self.option("Add a caption with the case, camera and clock", name=name)

    def redaction_option(self, edit: Callable[[], object] | None = None) -> QCheckBox:
        box = QCheckBox("Fill the redaction boxes")
        box.setChecked(True)
        editing = [button("Draw boxes…", edit)] if edit else []
        self.fields.addRow("", row(box, *editing, STRETCH))
        return box

    def leads(self) -> tuple[QDoubleSpinBox, QDoubleSpinBox]:
        lead_in, lead_out = _seconds("Lead-in"), _seconds("Lead-out")
        both = row(lead_in, label("before, and"), lead_out, label("after"), STRETCH)
        self.fields.addRow(label("Lead-in and out", "muted"), both)
        return lead_in, lead_out

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.path.setFocus()
        self.path.selectAll()

    def accept(self) -> None:
        try:
            path = self._target()
            if self.suffixes and path != self._replaceable and self._may_replace(path):
                confirm(self, f"{path} exists. Replace it?", "Replace", lambda: self._replace(path))
            else:
                super().accept()
        except OSError as error:  # such as a name that is too long, or a folder without permission
            self.show_problem(explain(error))

    def announcer(self) -> Callable[[str], object]:
        """The function that tells the user that the export is done."""
        return main_window(self).statusBar().showMessage

    def submit(self) -> None:
        if not self.path.text().strip():
            raise AffrayError("Enter a name to save the export as.")
        path = self._target()
        to = Destination(path, overwrite=path == self._replaceable)
        if self.suffixes:
            to.check(self.suffixes, source_paths(self.review))
        run_task(self, f"Exporting {path.name}", self.work(to), self.announcer())
        self._settings.setValue("folder", str(path.parent))

    def _target(self) -> Path:
        """A bare name goes to the last folder used, and gets its suffix."""
        path = self._folder() / self.path.text().strip().strip('"')
        if self.suffixes and not path.suffix and not path.is_dir():
            return path.with_suffix(self.suffixes[0])
        return path

    def _may_replace(self, path: Path) -> bool:
        try:
            Destination(path, overwrite=True).check(self.suffixes, source_paths(self.review))
        except AffrayError:
            return False
        return path.exists()

    def _replace(self, path: Path) -> None:
        self._replaceable = path
        self.accept()

    def _folder(self) -> Path:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        return Path(str(self._settings.value("folder", documents)))

    def _unused_path(self, name: str) -> Path:
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*.]', "-", name)[:60].strip()
        names = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
        paths = (self._folder() / "".join([name, *self.suffixes[:1]]) for name in names)
        return next(path for path in paths if not path.exists())

    def _browse(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in self.suffixes)
        chooser = QFileDialog(self, self.windowTitle(), self.path.text(), patterns)
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setOption(QFileDialog.Option.DontConfirmOverwrite)  # `accept` asks instead
        chooser.fileSelected.connect(self.path.setText)
        chooser.open()


def moment_name(review: Review, recording: str, time: float) -> str:
    source = review.board.sources[recording]
    if source.clock:
        return f"{source.camera.name[:30]} {source.clock.corrected(time):%Y-%m-%d %H-%M-%S}"
    return f"{source.camera.name[:30]} {format_time(time, millis=False)}"


def _seconds(name: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(suffix=" s", decimals=1, maximum=3600, value=LEAD_SECONDS)
    box.setAccessibleName(name)
    return box
