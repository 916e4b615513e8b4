"""Exporting the whole case, as a report or as an evidence package."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from affray.case.records import MarkKind
from affray.core.progress import Progress
from affray.export import masters
from affray.export.destination import Destination, check_folder
from affray.export.dossier import Dossier
from affray.export.exhibit import Style
from affray.export.tables import labelled_marks
from affray.review.identifying import kept_stills
from affray.review.session import Review
from affray.ui.export.form import ExportForm, Work, case_name
from affray.ui.export.handover import footage_size
from affray.ui.messages import inform
from affray.ui.tasks import main_window
from affray.ui.widgets import label
from affray.ui.wording import counted, length
from affray.workflows.reporting import export_package, export_report


class _CaseForm(ExportForm):
    def __init__(self, parent: QWidget, review: Review, what: str, suffixes: list[str]) -> None:
        super().__init__(parent, review, f"Export {what}", case_name(review, what), suffixes)

    def summarise(self) -> None:
        """Show what the export will contain, and what the report will list as unfinished."""
        board = self.review.board
        kinds = Counter(it.kind for label, it in labelled_marks(board).items() if label.view == 1)
        found = [counted(kinds[kind], kind) for kind in (MarkKind.INCIDENT, MarkKind.BOOKMARK)]
        if stills := kept_stills(board.inputs.records):
            found = [", ".join(found), counted(len(stills), "kept still")]
        sources = counted(len(board.sources), "recording")
        self.fact("It will hold", f"{' and '.join(found)}, from {sources}.")
        unjudged = sum(source.unjudged for source in board.sources.values())
        unfinished = [
            f"{counted(board.left, 'flag')} unreviewed" if board.left else "",
            f"{length(unjudged)} not analysed" if unjudged else "",
            f"{counted(board.unread, 'file')} not read" if board.unread else "",
        ]
        if any(unfinished):
            self.fact("It will note", f"{', '.join(filter(None, unfinished))}.", "warning")


class ReportDialog(_CaseForm):
    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent, review, "report", [".pdf"])
        self.tables = self.option(
            "Write its rows as CSV and JSON, in a folder beside it", name="Options"
        )
        self.redacted = self.redaction_option()
        self.summarise()

    def work(self, to: Destination) -> Work:
        review, redacted = self.review, self.redacted.isChecked()
        tables = to.path.with_name(f"{to.path.stem} tables") if self.tables.isChecked() else None
        if tables:
            check_folder(tables)

        def export(progress: Progress) -> str:
            dossier = export_report(review, to, progress, tables=tables, redacted=redacted)
            missing = sum(source.check == "missing" for source in dossier.sources)
            caveat = f", with {counted(missing, 'recording')} missing" if missing else ""
            return f"Exported the report to {to.path}{caveat}{_warning(dossier)}"

        return export


class PackageDialog(_CaseForm):
    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent, review, "evidence package", [])
        self.lead_in, self.lead_out = self.leads()
        self.sound = self.sound_option("Options")
        self.caption = self.caption_option()
        self.caption.setChecked(True)
        self.redacted = self.redaction_option()
        self.full_log = self.option("Give the full log, with folders, accounts and earlier notes")
        self.masters = self.option(f"Add the masters: {footage_size(review)}")
        self.fields.addRow("", warning := label(masters.WARNING, "warning", wrap=True))
        warning.hide()
        self.masters.toggled.connect(warning.setVisible)
        self.summarise()
        self.say(
            "A new folder with the report, clips, stills, tables, the audit log and the hash of "
            "every file, signed with your key. Each recording is first checked against its "
            "intake hash."
        )

    def work(self, to: Destination) -> Work:
        check_folder(to.path)
        review, full_log = self.review, self.full_log.isChecked()
        with_masters = self.masters.isChecked()
        style = Style(
            caption=self.caption.isChecked(),
            redacted=self.redacted.isChecked(),
            sound=self.sound.choice,
            lead_in=self.lead_in.value(),
            lead_out=self.lead_out.value(),
        )

        def export(progress: Progress) -> str:
            seal, dossier = export_package(
                review, to.path, style, progress, full_log=full_log, with_masters=with_masters
            )
            return (
                f"Exported the package to {to.path}{_warning(dossier)}\n\n"
                "Send your key's fingerprint by another route, so that the recipient can tell "
                f"that the package is yours, and unchanged:\n\n{dossier.case.signing_key}\n\n"
                f"Its SHA256SUMS has the SHA-256 {seal}"
            )

        return export

    def announcer(self) -> Callable[[str], object]:
        """Use a message box, so that the hash can be copied from it."""
        return partial(inform, main_window(self), title="Evidence package")


def _warning(dossier: Dossier) -> str:
    return ". It warns that the case was altered outside Affray." if dossier.alterations else ""
