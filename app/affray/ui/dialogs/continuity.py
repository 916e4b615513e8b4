"""The exhibit number of footage, and where, when and by whom it was seized."""

from PySide6.QtWidgets import QLineEdit, QWidget

from affray.review.continuity import seizure_of
from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form
from affray.ui.widgets import choice
from affray.ui.wording import counted

_FIELDS = {
    "exhibit_number": "Exhibit number",
    "seized_from": "Seized from",
    "seized_by": "Seized by",
    "seized_at": "When",
}


class ContinuityDialog(Form):
    """Only fields that were typed in are saved, so that those which differ by file are kept."""

    def __init__(self, parent: QWidget, controller: CaseController, recordings: list[str]) -> None:
        super().__init__(parent, "Exhibit and seizure", width=560)
        self._controller = controller
        sources = controller.board.sources
        first = sources[recordings[0]]
        same_camera = [key for key, it in sources.items() if it.camera.id == first.camera.id]
        several = f"The {len(recordings):,} chosen recordings"
        self._scopes = [recordings, same_camera, list(sources)]
        names = [
            several if len(recordings) > 1 else first.path.name,
            f"{first.camera.name}: {counted(len(same_camera), 'recording')}",
            f"The whole case: {counted(len(sources), 'recording')}",
        ]
        self.scope = self.field("For", choice("For", [(name, None) for name in names]))
        self.scope.setCurrentIndex(0)
        self.entries = {field: self.field(name, QLineEdit()) for field, name in _FIELDS.items()}
        self.say("The report gives these with its sources.")
        self.scope.currentIndexChanged.connect(self._show_saved)
        self._show_saved()
        self.entries["exhibit_number"].setFocus()

    def submit(self) -> None:
        typed = {field: it.text() for field, it in self.entries.items() if it.isModified()}
        self._controller.review.settings.set_seizure(self._chosen(), **typed)

    def _chosen(self) -> list[str]:
        return self._scopes[self.scope.currentIndex()]

    def _show_saved(self) -> None:
        records = self._controller.review.case.records
        present = filter(None, map(records.recordings.get, self._chosen()))
        seizures = [seizure_of(records, recording) for recording in present]
        for field, entry in self.entries.items():
            if not entry.isModified():
                values = {getattr(seizure, field) for seizure in seizures}
                entry.setPlaceholderText("Differs from file to file" * (len(values) > 1))
                entry.setText(values.pop() if len(values) == 1 else "")
