"""Learning a new model from the library, seeing what it changed, and rolling it back."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QProgressBar, QTreeWidgetItem, QWidget

from affray.core.progress import Progress
from affray.detect.violence import versions
from affray.ui import theme
from affray.ui.actions import Actions
from affray.ui.messages import choose_files
from affray.ui.tasks import BackgroundTask, main_window
from affray.ui.widgets import STRETCH, button, column, label, row, tip, tree
from affray.workflows.teaching import learn

_INTRODUCTION = (
    "Affray learns from the incidents and false alarms in your library. Before a new model "
    "becomes active it is checked on reference fights, and refused if it loses over 2% of them."
)

Report = tuple[str, str]  # a heading, and what follows it


class ModelsDialog(QDialog):
    """The window keeps one, so that learning goes on while it is closed."""

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learn from the library")
        self.resize(780, 500)
        self._actions = actions
        self._task: BackgroundTask | None = None
        self.learn = button("Learn now", lambda: self._run(_learn), "primary")
        self._cancel = button("Cancel", self._cancel_task)
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName("Progress")
        self.heading, self.words = label(role="heading", wrap=True), label(wrap=True)
        self._card = QFrame()
        self.list = tree("Models", {"Model": 250, "Made": 130, "From": 200})
        self.roll_back = button("Roll back", lambda: self._switch(versions.roll_back))
        self.activate = button("Make active", self._activate)
        self._install = button("Add a file…", lambda: choose_files(self, "Model file", self._add))
        self.use = button("Use the active model in this case", self._use)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _lay_out(self) -> None:
        self._card.setObjectName("card")
        self._card.setLayout(column(self.heading, self.words, margin=12, spacing=4))
        self._card.hide()
        start = row(self.learn, self._bar, self._cancel, STRETCH)
        start.setStretch(1, 20)
        choices = self.roll_back, self.activate, self._install
        buttons = row(*choices, STRETCH, self.use, button("Close", self.close))
        parts = label(_INTRODUCTION, "muted", wrap=True), start, self._card, self.list, buttons
        self.setLayout(column(*parts, margin=16, spacing=12))

    def _run(self, work: Callable[[Progress], Report]) -> None:
        self._task = BackgroundTask(self, work)
        self._task.progressed.connect(self._show_progress)
        self._task.succeeded.connect(self._report)
        self._task.failed.connect(self._report_failure)
        self._task.finished.connect(self._end)
        self._bar.setValue(0)
        self._card.hide()
        self._refresh()
        self._task.start()

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()

    def _switch(self, change: Callable[[], versions.Version]) -> None:
        self._run(lambda _: (f"Now active: {change().name}", "New cases are scanned with it."))

    def _activate(self) -> None:
        number = self.list.currentIndex().row()
        self._switch(lambda: versions.activate(number))

    def _add(self, paths: list[Path]) -> None:
        self._switch(lambda: versions.install(paths[0]))

    def _use(self) -> None:
        self.close()
        self._actions.use_model.trigger()

    def _show_progress(self, done: float, step: str) -> None:
        self._bar.setValue(round(done * 1000))

    def _report(self, report: Report) -> None:
        self.heading.setText(report[0])
        self.words.setText(report[1])
        self._card.show()
        if self.isHidden():
            main_window(self).statusBar().showMessage(report[0])

    def _report_failure(self, message: str) -> None:
        self._report(("The active model stays as it was", message))

    def _end(self) -> None:
        self._task = None
        self._refresh()

    def _refresh(self) -> None:
        idle, listed = self._task is None, versions.versions()
        self.list.clear()
        for version in listed:
            name = version.name + ("  (active)" if version.active else "")
            made = f"{version.made:%Y-%m-%d %H:%M}" if version.made else ""
            entry = QTreeWidgetItem(self.list, [name, made, version.summary])
            entry.setFont(0, theme.font(13, bold=version.active))
            entry.setToolTip(2, tip(version.summary))
            if version.active:
                self.list.setCurrentItem(entry)
        for control in (self.learn, self.activate, self._install):
            control.setEnabled(idle)
        self.roll_back.setEnabled(idle and not listed[versions.SHIPPED].active)
        self.use.setEnabled(idle and self._actions.use_model.isEnabled())
        self._bar.setVisible(not idle)
        self._cancel.setVisible(not idle)


def _learn(progress: Progress) -> Report:
    outcome = learn(progress)
    reason, *figures = outcome.lines()
    return reason, "\n".join([*figures, *outcome.skipped[:5]])
