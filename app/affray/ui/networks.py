"""Offering the networks, and installing them from the window.

The networks' modules are imported late, so that the window opens without NumPy.
"""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QMainWindow

from affray.core.progress import Progress
from affray.ui.actions import Actions
from affray.ui.messages import choose_folder, inform
from affray.ui.tasks import TaskBar, run_task

_TITLE = "Installing the networks"


class NetworkInstaller(QObject):
    started = Signal()
    installed = Signal()  # after one that was missing or damaged has been installed

    def __init__(self, window: QMainWindow, actions: Actions, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._settings = window, settings
        actions.install_networks.triggered.connect(lambda: self._install(None))
        actions.install_networks_from.triggered.connect(self._choose_source)

    def take_offer(self) -> str:
        """The words that offer what is missing. Nothing is offered twice, even in a later run."""
        from affray.networks import catalogue, store

        missing = [network for network in catalogue.NETWORKS if not store.is_installed(network)]
        keys = [f"offered/{store.location(network).name}" for network in missing]
        if self._installing() or all(map(self._settings.contains, keys)):
            return ""
        for key in keys:
            self._settings.setValue(key, True)
        self._settings.sync()
        size = catalogue.megabytes(sum(network.size for network in missing))
        gains = ", and ".join(network.gain for network in missing)
        return (
            f"Neural networks can {gains}. The download is {size}, from Hugging Face, and footage "
            "stays on this machine. You can also install them later, from the Learn menu."
        )

    def _choose_source(self) -> None:
        title = "Where are the networks?"
        choose_folder(self._window, title, lambda folders: self._install(folders[0]))

    def _install(self, source: Path | None) -> None:
        def work(progress: Progress) -> Sequence[object]:
            from affray.networks import catalogue, installing

            return installing.install(catalogue.NETWORKS, source, progress)

        if not self._installing():
            run_task(self._window, _TITLE, work, self._report, outlives_case=True)
            self.started.emit()

    def _installing(self) -> bool:
        bars = self._window.findChildren(TaskBar)
        return any(bar.running and bar.title == _TITLE for bar in bars)

    def _report(self, installed: Sequence[object]) -> None:
        if installed:  # no dialog, which would take the keys from someone who is judging flags
            self._window.statusBar().showMessage("The networks are installed.", 10_000)
            self.installed.emit()
        else:
            inform(self._window, "The networks are already installed, and are undamaged.")
