"""The main window: the first screen, or the open case.

What a case needs is slow to import, so it loads in the background once the window is up.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from affray.core.errors import AffrayError
from affray.core.places import home
from affray.core.progress import Progress
from affray.ui.actions import Actions
from affray.ui.dialogs.help import KeysDialog, show_about
from affray.ui.messages import choose_files, choose_folder, confirm
from affray.ui.networks import NetworkInstaller
from affray.ui.tasks import BackgroundTask, TaskBar, run_task, stop_threads
from affray.ui.welcome import Welcome, case_name

if TYPE_CHECKING:
    from affray.case.known import KnownCase
    from affray.review.session import Review
    from affray.ui.watch.panel import AlertsPanel
    from affray.ui.workstation import Workstation

Finder = Callable[[Progress], Sequence[Path]]


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Affray")
        self.setAcceptDrops(True)
        self.statusBar().setSizeGripEnabled(False)
        self.commands = actions = Actions(self)
        self.workstation: Workstation | None = None
        self.welcome = Welcome(actions)
        self.welcome.case_chosen.connect(lambda folder: self.open_paths([folder]))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        for action, handler in {
            actions.open_files: lambda: choose_files(self, "Open recordings", self.open_paths),
            actions.open_folder: lambda: choose_folder(
                self, "Open a folder or a case", self.open_paths
            ),
            actions.verify: lambda: choose_folder(self, "Verify a package", self._verify),
            actions.watch: lambda: self.alerts.ask_what_to_watch(),
            actions.alerts: lambda: self.alerts.setVisible(self.alerts.isHidden()),
            actions.demo: self.open_demo,
            actions.close_case: lambda: self._unless_busy(self.close_case),
            actions.quit: self.close,
            actions.full_screen: self._toggle_full_screen,
            actions.library: self._show_library,
            actions.learn: self._show_learning,
            actions.keys: lambda: KeysDialog(self, actions.menus).open(),
            actions.about: lambda: show_about(self),
        }.items():
            action.triggered.connect(handler)
        actions.on_a_case.setEnabled(False)
        self._settings = QSettings(str(home("settings") / "window.ini"), QSettings.Format.IniFormat)
        self.networks = NetworkInstaller(self, actions, self._settings)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1600, 960)))
        if isinstance(geometry := self._settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.width() < 1600:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._list_recent_cases()

    @cached_property
    def alerts(self) -> AlertsPanel:
        from affray.ui.watch.panel import AlertsPanel

        return AlertsPanel(self)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Files, folders or a case. If they cannot be opened, the present case stays."""
        self._open("Opening", lambda _: paths)

    def open_demo(self) -> None:
        def render(progress: Progress) -> list[Path]:
            from affray.demo import scene_path

            return [scene_path(progress)]

        self._open("Drawing the demo scene", render)

    def close_case(self) -> None:
        self._close_workstation()
        self._list_recent_cases()

    def _open(self, title: str, find: Finder) -> None:
        def work(progress: Progress) -> Review:
            from affray.review.session import open_paths

            review = open_paths(find(progress), progress)
            if not review.board.sources:
                review.close()
                raise AffrayError(
                    "That case has no recordings. Open it together with footage to add some."
                )
            import_module("affray.ui.workstation")
            import_module("affray.ui.watch.panel")
            return review

        self._unless_busy(lambda: run_task(self, title, work, self._show_case))

    def _show_case(self, review: Review) -> None:
        from affray.ui.workstation import Workstation

        self._close_workstation()
        self.commands.on_a_case.setEnabled(True)
        self.workstation = Workstation(self._pages, review, self.commands)
        self._pages.setCurrentIndex(self._pages.addWidget(self.workstation))
        self.workstation.notices.networks.say(self.networks.take_offer())
        self.networks.installed.connect(self.workstation.controller.check_for_rescan)
        self.networks.started.connect(self.workstation.notices.networks.hide)
        self.alerts.follow(self.workstation)
        self.workstation.wall.active.setFocus()
        gc.freeze()  # otherwise garbage collection scans every module and flag, and stalls playback
        self._list_recent_cases()

    def _close_workstation(self) -> None:
        if workstation := self.workstation:
            if self.commands.full_screen.isChecked():
                self.commands.full_screen.trigger()
            self.workstation = None
            self.commands.release()
            self.commands.on_a_case.setEnabled(False)
            workstation.finish()
            self._pages.removeWidget(workstation)
            workstation.deleteLater()
            gc.unfreeze()
            self.setWindowTitle("Affray")

    def _unless_busy(self, then: Callable[[], object], quitting: bool = False) -> None:
        """Leaving a case ends the exports that are under way, so ask first."""

        def cancel_and_go_on() -> None:
            self._abandon_tasks(quitting)
            then()

        if titles := self._busy_with(quitting):
            question = "\n".join(["This is still under way:", *titles, "", "Stop it and go on?"])
            confirm(self, question, "Stop", cancel_and_go_on)
        else:
            cancel_and_go_on()

    def _abandon_tasks(self, quitting: bool) -> None:
        for bar in self._tasks_to_end(quitting):
            bar.abandon()

    def _busy_with(self, quitting: bool) -> list[str]:
        bars = self._tasks_to_end(quitting)
        return [bar.title for bar in bars if self.workstation or bar.outlives_case]

    def _tasks_to_end(self, quitting: bool) -> list[TaskBar]:
        bars = self.findChildren(TaskBar)
        return [bar for bar in bars if bar.running and (quitting or not bar.outlives_case)]

    def _list_recent_cases(self) -> None:
        def read(_: Progress) -> list[KnownCase]:
            from affray.case.known import recent_cases

            return recent_cases()

        task = BackgroundTask(self, read)
        task.succeeded.connect(self._show_recent_cases)
        task.failed.connect(self.statusBar().showMessage)
        task.start()

    def _show_recent_cases(self, cases: list[KnownCase]) -> None:
        self.welcome.list_cases(cases)
        menu = self.commands.recent
        menu.clear()
        menu.setEnabled(bool(cases))
        for case in cases[:12]:
            action = menu.addAction(case_name(case).replace("&", "&&"))
            action.triggered.connect(lambda _=False, folder=case.folder: self.open_paths([folder]))

    def _show_library(self) -> None:
        from affray.ui.learning.library import LibraryDialog

        self._pause()
        LibraryDialog(self, self.commands).open()

    def _show_learning(self) -> None:
        from affray.ui.learning.models import ModelsDialog

        self._pause()
        (self.findChild(ModelsDialog) or ModelsDialog(self, self.commands)).open()

    def _verify(self, folders: list[Path]) -> None:
        from affray.ui.export.verifying import verify

        verify(self, folders[0])

    def _pause(self) -> None:
        if self.workstation:
            self.workstation.playhead.pause()

    def _toggle_full_screen(self) -> None:
        full = self.commands.full_screen.isChecked()
        self.menuBar().setVisible(not full)
        if self.workstation:
            self.workstation.show_only_picture(full)
        others = self.windowState() & ~Qt.WindowState.WindowFullScreen
        self.setWindowState(others | Qt.WindowState.WindowFullScreen if full else others)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event):
            self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original footage
        event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """Add dropped footage to the open case. A dropped case is opened instead of it."""
        from affray.case.store import FILE, is_case

        paths = _dropped_paths(event)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if self.workstation and not any(is_case(path) or path.name == FILE for path in paths):
            self.workstation.add(paths)
        else:
            self.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._busy_with(quitting=True):
            event.ignore()
            self._unless_busy(self.close, quitting=True)
            return
        self._abandon_tasks(quitting=True)
        self._close_workstation()
        stop_threads(self)
        self._settings.setValue("geometry", self.saveGeometry())


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
