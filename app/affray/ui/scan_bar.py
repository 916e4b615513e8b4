"""Runs the case's scan in the background, and shows how far it has come."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from affray.case import models
from affray.detect.violence import VIOLENCE
from affray.ui import theme
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import complain, confirm
from affray.ui.player.playhead import Playhead
from affray.ui.tasks import BackgroundTask, run_task
from affray.ui.widgets import action_button, label, row
from affray.ui.wording import counted, length
from affray.workflows.rescanning import rescan
from affray.workflows.scanning import Scanning


class ScanBar(QWidget):
    def __init__(self, controller: CaseController, playhead: Playhead, actions: Actions) -> None:
        super().__init__()
        self._controller, self._playhead, self._actions = controller, playhead, actions
        self._scanning = Scanning(controller.review)
        self._task: BackgroundTask | None = None
        self.words = label(role="muted")
        self.words.setAccessibleName("Scan")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Scan progress")
        self.bar.setFixedWidth(140)
        self._resume, self._cancel = map(action_button, [actions.pause_scan, actions.cancel_scan])
        self.setLayout(row(self.words, self.bar, self._resume, self._cancel, spacing=6))
        self.setContentsMargins(8, 0, 8, 0)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        actions.bind(
            {
                actions.pause_scan: self._pause_or_resume,
                actions.cancel_scan: self._cancel_scan,
                actions.thorough: self._set_thorough,
                actions.rescan: self._ask_to_rescan,
                actions.use_model: self._use_active_model,
            }
        )
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._totals = ""
        controller.changed.connect(self._count_totals)
        self._count_totals()
        self._start()

    def _start(self) -> None:
        scanning = self._scanning = Scanning(self._controller.review)
        self._task = BackgroundTask(
            self._controller, lambda progress: scanning.run(progress, stay=True)
        )
        self._task.failed.connect(self._report)
        self._task.finished.connect(self._ended)
        self._refresh()
        self._task.start()

    def _ended(self) -> None:
        self._task = None

    def _report(self, message: str) -> None:
        complain(self._controller.widget, message, "The scan has stopped")

    def _pause_or_resume(self) -> None:
        if self._task:
            self._scanning.paused = not self._scanning.paused
            self._refresh()
        else:
            self._start()

    def _cancel_scan(self) -> None:
        if self._task:
            self._task.cancel()

    def _set_thorough(self) -> None:
        thorough = self._actions.thorough.isChecked()
        self._controller.save(lambda: self._controller.review.settings.set_thorough(thorough))

    def _ask_to_rescan(self) -> None:
        review = self._controller.review
        lost = len(self._controller.summary.lost)
        lines = [
            "Scan this case again? Verdicts stay as they are. Open flags are replaced by those of "
            "the new scan.",
            f"{counted(lost, 'recording')} cannot be scanned until found, and may have no flags "
            "until then.",
        ]

        def start(_: object) -> None:
            if self._task is None:
                self._start()

        confirm(
            self._controller.widget,
            "\n\n".join(lines if lost else lines[:1]),
            "Scan again",
            lambda: run_task(self, "Preparing the scan", lambda _: rescan(review), start),
        )

    def _use_active_model(self) -> None:
        review, say = self._controller.review, self._controller.say
        run_task(
            self,
            "Changing the model",
            lambda _: models.choose(review.case, VIOLENCE.id),
            lambda _: say("This case now uses the active model. Its verdicts stay as they are."),
        )

    def _read_to_play(self) -> None:
        """A file plays only once it has been read, which is otherwise the scan's work."""
        playhead, controller, source = self._playhead, self._controller, self._playhead.slot.source

        def play(_: object) -> None:
            controller.catch_up()
            if playhead.moment.recording == source.id:
                playhead.play()

        if playhead.direction and source.status == "waiting":
            playhead.pause()
            run_task(
                self,
                f"Reading {source.path.name}",
                partial(controller.review.index, source.id),
                play,
            )

    def _count_totals(self) -> None:
        summary = self._controller.summary
        parts = [
            f"{length(summary.recorded - summary.unjudged)} analysed",
            f"{length(summary.unjudged)} not analysed" if summary.unjudged else "",
            f"{counted(summary.unread, 'file')} not read" if summary.unread else "",
        ]
        self._totals = "  ·  ".join(filter(None, parts))
        self._actions.thorough.setChecked(summary.board.details.thorough)

    def _refresh(self) -> None:
        self._scanning.focus(*self._playhead.moment)
        busy, done, seconds_left, _ = self._scanning.state
        paused, running = self._scanning.paused, self._task is not None
        if not running:
            words = f"Scan stopped  ·  {self._totals}"
        elif paused:
            words = f"Scan paused at {int(done * 100)}%"
        elif busy:
            left = f"  ·  {length(max(seconds_left, 1))} left" if seconds_left is not None else ""
            words = f"Scanning  ·  {int(done * 100)}%{left}"
        else:
            words = self._totals
        if paused or not running:
            self._read_to_play()
        self.words.setText(words)
        self.bar.setValue(round(done * 1000))
        under_way = running and (busy or paused)
        self.bar.setVisible(under_way)
        self._cancel.setVisible(under_way)
        self._resume.setVisible(under_way or not running)
        self._actions.pause_scan.setIcon(theme.icon("pause" if running and not paused else "play"))
