"""The stills that a case keeps, and the appeal sheet that is made of some of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from affray.case.identification import KeptStill
from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.export import gate
from affray.export.appeal import Appeal
from affray.export.destination import Destination
from affray.export.exhibit import Excerpt
from affray.review.identifying import kept_stills, remove_stills
from affray.review.session import Review
from affray.ui import theme
from affray.ui.export.form import ExportForm, Work
from affray.ui.export.still import StillDialog
from affray.ui.identify.sharpest import thumbnail
from affray.ui.identify.still_editor import edit_still
from affray.ui.messages import complain, confirm
from affray.ui.tasks import RequestThread, run_task
from affray.ui.widgets import STRETCH, button, column, label, row, tip
from affray.ui.wording import counted
from affray.workflows.stills import export_appeal, kept_shots, name_on

HINT = "All of these are in the report. Choose several with Ctrl or Shift for an appeal sheet."
EMPTY = "The case keeps no still yet. Stop on a frame, and press Shift+S."
_SIDE = 180
_MOST_WAITING = 10_000


class StillGallery(QDialog):
    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stills")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 580)
        self._review = review
        self._stills: list[KeptStill] = []
        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setAccessibleName("Stills")
        self.list.setIconSize(QSize(_SIDE, _SIDE))
        self.list.setGridSize(QSize(_SIDE + 28, _SIDE + 52))
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemDoubleClicked.connect(self._edit)
        self.hint = label(role="muted", wrap=True)
        self._on_one = [button("Edit…", self._edit), button("Export…", self._export)]
        self._on_any = [
            button("Appeal sheet…", self._appeal),
            button("Remove", self._ask_to_remove),
        ]
        tools = row(*self._on_one, *self._on_any, STRETCH, button("Close", self.accept))
        self.setLayout(column(self.list, self.hint, tools, margin=14))
        self._painter = RequestThread(self, self._pixels, keep=_MOST_WAITING)
        self._painter.answered.connect(self._show_picture)
        self._painter.failed.connect(self._show_picture)
        self._refresh()

    def done(self, result: int) -> None:
        self._painter.stop()
        super().done(result)

    @property
    def _chosen(self) -> list[KeptStill]:
        return [self._stills[it] for it in sorted(map(self.list.row, self.list.selectedItems()))]

    def _refresh(self) -> None:
        records = self._review.case.refresh()
        stills = kept_stills(records)
        self.list.clear()
        self._stills = list(stills.values())
        for title, still in stills.items():
            words = ": ".join(filter(None, [title, name_on(still, records)]))
            item = QListWidgetItem(theme.icon("image-outline", theme.FAINT), words, self.list)
            item.setToolTip(tip(still.note))
        for still in reversed(self._stills):  # the newest request is answered first
            self._painter.ask(still)
        self.hint.setText(HINT if stills else EMPTY)
        self.list.setCurrentRow(0)
        self._enable()

    def _pixels(self, still: KeptStill) -> np.ndarray:
        """As it would be exported. This runs off the window's thread."""
        [pixels] = [frame.still() for frame in gate.frames(kept_shots(self._review, [still]))]
        return pixels

    def _show_picture(self, still: KeptStill, answer: np.ndarray | str) -> None:
        if still not in self._stills:
            return
        item = self.list.item(self._stills.index(still))
        if isinstance(answer, str):
            item.setIcon(theme.icon("alert-outline", theme.AMBER))
            item.setToolTip(tip(answer))
            self.hint.setText(f"{item.text()} cannot be exported yet. {answer}")
        else:
            item.setIcon(thumbnail(answer, _SIDE))

    def _enable(self) -> None:
        chosen = len(self.list.selectedItems())
        for widget in self._on_one:
            widget.setEnabled(chosen == 1)
        for widget in self._on_any:
            widget.setEnabled(chosen > 0)

    def _edit(self) -> None:
        for still in self._chosen[:1]:
            edit_still(self, self._review, still, then=self._refresh)

    def _export(self) -> None:
        review, chosen = self._review, self._chosen
        run_task(
            self, "Opening the still", lambda _: kept_shots(review, chosen), self._offer_export
        )

    def _offer_export(self, shots: Sequence[Excerpt]) -> None:
        if isValid(self):
            StillDialog.of_kept(self, self._review, shots[0]).open()

    def _appeal(self) -> None:
        dialog = AppealDialog(self, self._review, self._chosen)
        dialog.accepted.connect(self.accept)  # the export reports to the main window
        dialog.open()

    def _ask_to_remove(self) -> None:
        question = f"Take {counted(len(self._chosen), 'still')} out of the case and its report?"
        confirm(self, question, "Remove", partial(self._remove, self._chosen))

    def _remove(self, stills: Sequence[KeptStill]) -> None:
        try:
            remove_stills(self._review.case, stills)
        except AffrayError as error:
            complain(self, str(error), "Not removed")
        self._refresh()


class AppealDialog(ExportForm):
    def __init__(self, parent: QWidget, review: Review, stills: Sequence[KeptStill]) -> None:
        reference = review.board.details.reference
        super().__init__(parent, review, "Appeal sheet", f"{reference[:40]} appeal", [".pdf"])
        self._stills = stills
        self.headline = self.field("Headline", QLineEdit(Appeal.headline))
        self.wording = self.field("What happened", QPlainTextEdit(tabChangesFocus=True))
        self.wording.setMaximumHeight(100)
        self.contact = self.field("Whom to tell", QLineEdit())
        self.reference = self.field("Reference", QLineEdit(reference))
        self.names = self.option("Print people's names, and the labels of pointers", name="Options")
        self.fact(
            "It will hold",
            f"{counted(len(stills), 'still')}, each with its date and time, and these words. "
            "Redactions always apply. It names no camera, file or reviewer, and has no notes.",
        )

    def work(self, to: Destination) -> Work:
        review, stills = self.review, self._stills
        appeal = Appeal(
            headline=self.headline.text(),
            wording=self.wording.toPlainText(),
            contact=self.contact.text(),
            reference=self.reference.text(),
            names=self.names.isChecked(),
        )

        def export(progress: Progress) -> str:
            export_appeal(review, stills, appeal, to, progress)
            return f"Exported the appeal sheet to {to.path}."

        return export
