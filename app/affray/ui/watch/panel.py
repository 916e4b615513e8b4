"""The list of alerts, beside the open case or the first screen, and the watch that fills it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDockWidget, QListWidget, QListWidgetItem, QWidget

from affray.case.alerts import Alert
from affray.review.lanes import Moment
from affray.ui import theme
from affray.ui.messages import complain
from affray.ui.tasks import BackgroundTask, run_task
from affray.ui.watch.alarm import Alarm
from affray.ui.watch.dialog import WatchDialog
from affray.ui.widgets import ElidedLabel, action_button, column, icon_button, label, row, tip
from affray.workflows.watch.alerting import ENDS
from affray.workflows.watch.monitor import Monitor
from affray.workflows.watch.plan import WatchPlan

if TYPE_CHECKING:
    from affray.ui.window import MainWindow
    from affray.ui.workstation import Workstation

MOST_LISTED = 500
_LEAD = 2.0  # seconds that play before an alert's start


class AlertsPanel(QDockWidget):
    """It belongs to the window, so a watch goes on whichever case is open."""

    _raised = Signal(object)

    def __init__(self, window: MainWindow) -> None:
        super().__init__("Alerts", window)
        self._window, self.alarm = window, Alarm(window)
        self._monitor: Monitor | None = None
        self._task: BackgroundTask | None = None
        self._case_to_show: Path | None = None
        self._wanted: tuple[Path, Alert] | None = None  # to play, once its case is open
        self._known: dict[str, tuple[Path, Alert]] = {}
        self._lay_out()
        self._raised.connect(self._take_own)
        window.commands.stop_watch.triggered.connect(self._stop)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._refresh()

    def ask_what_to_watch(self) -> None:
        WatchDialog(self._window, self._open_case(), self._start).open()

    def follow(self, station: Workstation) -> None:
        """List a newly opened case's alerts, and ring for any that a watch adds from now on."""
        if not self._monitor:
            self._known.clear()
            self.list.clear()
            self.hide()
        self._take_stored(ring=False)
        station.controller.changed.connect(self._take_stored)

    def _lay_out(self) -> None:
        self.state, self.trouble = ElidedLabel(role="heading"), label(role="warning", wrap=True)
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setIconSize(QSize(96, 54))
        self.list.setAccessibleName("Alerts")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self._stop_button = action_button(self._window.commands.stop_watch)
        heading = row(self._stop_button, icon_button("close", "Hide the alerts", self.hide))
        heading.insertWidget(0, self.state, 1)
        body = QWidget()
        body.setFixedWidth(270)
        body.setLayout(column(heading, self.trouble, self.list, margin=6))
        self.setWidget(body)
        self.setTitleBarWidget(QWidget(self))
        self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        self.hide()

    def _start(self, plan: WatchPlan) -> None:
        self._monitor = monitor = Monitor(plan, lambda alert: self._raised.emit((plan.case, alert)))
        self._case_to_show = None if self._window.workstation else plan.case
        self._task = run_task(
            self._window, "Watching", monitor.run, lambda _: None, outlives_case=True
        )
        self._task.finished.connect(self._ended)
        self.show()
        self._refresh()

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _ended(self) -> None:
        self._monitor = self._task = None
        self._refresh()

    def _open_case(self) -> Path | None:
        station = self._window.workstation
        return station.controller.review.case.folder if station else None

    def _refresh(self) -> None:
        monitor, actions = self._monitor, self._window.commands
        actions.watch.setEnabled(not monitor)
        actions.stop_watch.setEnabled(bool(monitor))
        self._stop_button.setVisible(bool(monitor))
        self.state.setText("Watching" if monitor else "Alerts")
        notes = [monitor.status.backlog, *monitor.status.troubles] if monitor else []
        self.trouble.setText("\n".join(filter(None, notes)))
        self.trouble.setVisible(any(notes))
        if monitor and monitor.has_footage and (case := self._case_to_show):
            self._case_to_show = None
            if not self._window.workstation:
                self._window.open_paths([case])
        if self._wanted:
            self._play(*self._wanted)

    def _take_own(self, raised: tuple[Path, Alert]) -> None:
        self._add(raised[0], [raised[1]], ring=True)

    def _take_stored(self, ring: bool = True) -> None:
        if (station := self._window.workstation) and (case := self._open_case()):
            self._add(case, station.controller.board.inputs.records.of(Alert).values(), ring=ring)

    def _add(self, case: Path, alerts: Iterable[Alert], *, ring: bool) -> None:
        new = sorted((it for it in alerts if it.id not in self._known), key=lambda it: it.at)
        self._known |= {it.id: (case, it) for it in new}
        for alert in new[-MOST_LISTED:]:
            self.list.insertItem(0, _row(case, alert))
            self.list.takeItem(MOST_LISTED)
        if new and not self._window.isFullScreen():
            self.show()
        if ring and (bad := [it for it in new if it.kind not in ENDS.values()]):
            self.alarm.ring(bad[-1].camera or "Affray", bad[-1].message)

    def _choose(self, item: QListWidgetItem) -> None:
        case, alert = self._known[item.data(Qt.ItemDataRole.UserRole)]
        if alert.sighting:
            self._wanted = case, alert
            if case != self._open_case():
                self._window.open_paths([case])
            self._play(case, alert)

    def _play(self, case: Path, alert: Alert) -> None:
        """Play its flag, so that a verdict can follow at once."""
        station, seen = self._window.workstation, alert.sighting
        if not (station and seen and case == self._open_case()):
            return
        self._wanted = None
        station.controller.review.refresh()
        station.controller.catch_up()
        board = station.controller.board
        if seen.recording not in board.sources:
            complain(self, f"{seen.path.name} is no longer in the case.")
            return
        for item in board.by_recording.get(seen.recording, ()):
            here = (it.span for it in item.parts if it.recording == seen.recording)
            if item.topic == alert.kind and any(map(seen.span.overlap, here)):
                station.selection.play(item)
                return
        station.playhead.seek(Moment(seen.recording, max(seen.span.start - _LEAD, 0.0)))
        station.playhead.play()


def _row(case: Path, alert: Alert) -> QListWidgetItem:
    lines = alert.camera, alert.message, f"{alert.at:%d %b %H:%M:%S}"
    item = QListWidgetItem("\n".join(filter(None, lines)))
    if picture := alert.picture(case):
        item.setIcon(QIcon(str(picture)))
    item.setForeground(theme.MUTED if alert.kind in ENDS.values() else theme.TEXT)
    item.setToolTip(tip(item.text()))
    item.setData(Qt.ItemDataRole.UserRole, alert.id)
    return item
