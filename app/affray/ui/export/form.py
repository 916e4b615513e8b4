"""What the export dialogs share: choosing where to save, and running the export."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QStandardPaths, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFileDialog, QLineEdit, QWidget

from affray.case.identification import SavedPointer
from affray.core.errors import AffrayError
from affray.core.places import home
from affray.core.progress import Progress
from affray.core.timecode import format_time
from affray.export.destination import Destination
from affray.export.exhibit import LEAD_SECONDS
from affray.export.gate import NotCleared
from affray.review.redacting import has_redaction
from affray.review.session import Review
from affray.ui.dialogs.form import Form
from affray.ui.dialogs.seconds import SecondsBox
from affray.ui.export.naming import NamingFields
from affray.ui.export.redacting import describe_uncleared, open_uncleared
from affray.ui.messages import confirm, explain
from affray.ui.tasks import main_window, run_task
from affray.ui.widgets import STRETCH, button, label
from affray.workflows.exporting import source_paths

OFFER = "Check them in the redaction editor. When you save there, the export goes ahead."

Work = Callable[[Progress], str]
"""An export, which returns what to tell the user."""


class SoundOption(QCheckBox):
    """Until the reviewer clicks it, it only shows the default, which follows the redactions."""

    def __init__(self) -> None:
        super().__init__("Keep the sound")
        self.choice: bool | None = None
        self.clicked.connect(self._choose)

    def show_default(self, kept: bool) -> None:
        if self.choice is None:
            self.setChecked(kept)

    def _choose(self) -> None:
        self.choice = self.isChecked()


class ExportForm(Form):
    """The base of the export dialogs. `suffixes` are those allowed, and are empty for a folder."""

    def __init__(
        self, parent: QWidget, review: Review, title: str, name: str, suffixes: list[str]
    ) -> None:
        super().__init__(parent, title, "Export", width=620)
        self.review, self.suffixes = review, suffixes
        self._replaceable: Path | None = None
        self._sound: SoundOption | None = None
        self._redacted: QCheckBox | None = None
        self.naming = NamingFields(self, review)
        self.path = QLineEdit(str(self._unused_path(name)))
        self.path.setAccessibleName("Save as")
        self.field_row("Save as", self.path, button("Browse…", self._browse))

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

    def pointer_option(self) -> QCheckBox:
        """It is only on show if the case has a pointer."""
        has_any = bool(self.review.case.records.of(SavedPointer))
        box = self.option("Draw the case's pointers", checked=has_any)
        self.fields.setRowVisible(box, has_any)
        box.toggled.connect(self.refresh)
        return box

    def sound_option(self, name: str = "") -> SoundOption:
        self._sound = SoundOption()
        self.fields.addRow(label(name, "muted"), self._sound)
        return self._sound

    def redaction_option(self, edit: Callable[[], object] | None = None) -> QCheckBox:
        box = self._redacted = QCheckBox("Apply the case's redactions")
        box.setChecked(True)
        box.toggled.connect(self.refresh)
        editing = [button("Redact…", edit)] if edit else []
        self.field_row("", box, *editing, STRETCH)
        return box

    def refresh(self) -> None:
        """Bring what the dialog says up to date with its options and with the case."""
        if self._sound and self._redacted:
            redacted = self._redacted.isChecked() and has_redaction(self.review.case.records)
            self._sound.show_default(not redacted)

    def changeEvent(self, event: QEvent) -> None:
        """The reviewer may be coming back from another window on the same case."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.refresh()

    def leads(self) -> tuple[QDoubleSpinBox, QDoubleSpinBox]:
        lead_in, lead_out = _seconds("Lead-in"), _seconds("Lead-out")
        self.field_row(
            "Lead-in and out", lead_in, label("before, and"), lead_out, label("after"), STRETCH
        )
        return lead_in, lead_out

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()
        next(iter(self.naming.entries.values()), self.path).setFocus()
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
        self.naming.save()
        _export(main_window(self), self.review, path.name, self.work(to), self.announcer())
        _settings().setValue("folder", str(path.parent))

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
        return Path(str(_settings().value("folder", documents)))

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


def _export(
    window: QWidget, review: Review, name: str, work: Work, announce: Callable[[str], object]
) -> None:
    """If frames have not been cleared, offer to open them, and try again once they are saved."""

    def attempt(progress: Progress) -> str | NotCleared:
        try:
            return work(progress)
        except NotCleared as refusal:
            return refusal

    def finish(result: str | NotCleared) -> None:
        if isinstance(result, NotCleared):
            again = partial(_export, window, review, name, work, announce)
            question = f"{name} was not exported. {describe_uncleared(result)}\n\n{OFFER}"
            edit = partial(open_uncleared, window, review, result, then=again)
            confirm(window, question, "Open in the editor", edit)
        else:
            announce(result)

    run_task(window, f"Exporting {name}", attempt, finish)


def case_name(review: Review, what: str) -> str:
    details = review.board.details
    return f"{(details.reference or details.title)[:40]} {what}"


def moment_name(review: Review, recording: str, time: float) -> str:
    source = review.board.sources[recording]
    if source.clock:
        return f"{source.camera.name[:30]} {source.clock.corrected(time):%Y-%m-%d %H-%M-%S}"
    return f"{source.camera.name[:30]} {format_time(time, millis=False)}"


def _settings() -> QSettings:
    """Never kept: the garbage collector would destroy it on whichever thread it happened to run."""
    return QSettings(str(home("settings") / "export.ini"), QSettings.Format.IniFormat)


def _seconds(name: str) -> QDoubleSpinBox:
    box = SecondsBox(suffix=" s", decimals=1, maximum=3600, value=LEAD_SECONDS)
    box.setAccessibleName(name)
    return box
