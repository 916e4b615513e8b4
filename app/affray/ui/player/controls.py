"""The bar under the picture: the keys and buttons that move the playhead, and where it is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from affray.core.timecode import format_time
from affray.review.lanes import Moment
from affray.ui import theme, wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.dialogs.go_to import GoToDialog
from affray.ui.player.playhead import SPEEDS, Playhead
from affray.ui.player.route import LAST_INSTANT, onward
from affray.ui.player.wall import CameraWall
from affray.ui.selection import Selection
from affray.ui.widgets import ArrowKeeper, ElidedLabel, action_button, choice, column, row


class Controls(QWidget):
    def __init__(
        self,
        controller: CaseController,
        playhead: Playhead,
        selection: Selection,
        wall: CameraWall,
        actions: Actions,
    ) -> None:
        super().__init__()
        self._controller, self._playhead, self._selection = controller, playhead, selection
        self._wall, self._actions = wall, actions
        self._speed = choice("Speed", [(f"{speed:g}×", speed) for speed in SPEEDS], 1.0)
        self._speed.activated.connect(self._choose_speed)
        ArrowKeeper(self._speed)
        self.clock, self.detail = ElidedLabel(), ElidedLabel(role="muted")
        self.clock.setAccessibleName("Time on show")
        self.clock.setFont(theme.font(15, bold=True))
        self.detail.setFont(theme.font(11))
        self._lay_out(actions)
        self._bind(actions)
        playhead.changed.connect(self._show_state)
        for signal in (playhead.jumped, playhead.changed, wall.shown, controller.changed):
            signal.connect(self._show_time)
        selection.changed.connect(self._set_route)
        self._set_route()

    def _lay_out(self, actions: Actions) -> None:
        moving = [
            *(actions.previous_flag, actions.backwards, actions.previous_frame, actions.play),
            *(actions.next_frame, actions.forwards, actions.next_flag),
        ]
        viewing = [
            *(actions.loop, actions.motion_only, actions.boxes, actions.foreground),
            *(actions.adjust, actions.mute, actions.export_still, actions.full_screen),
        ]
        readout = QWidget()
        readout.setLayout(column(self.clock, self.detail, spacing=0))
        for line in (self.clock, self.detail):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line.setFixedHeight(line.fontMetrics().height() - 2)
        bar = row(row(*map(action_button, moving), spacing=1), self._speed)
        bar.addWidget(readout, 1)
        bar.addLayout(row(*map(action_button, viewing), spacing=2))
        bar.setContentsMargins(8, 3, 8, 3)
        self.setLayout(bar)

    def _bind(self, actions: Actions) -> None:
        playhead = self._playhead
        actions.bind(
            {
                actions.play: self._toggle,
                actions.pause: lambda: playhead.play(0, 1.0),
                actions.backwards: lambda: playhead.shuttle(-1),
                actions.forwards: lambda: playhead.shuttle(1),
                actions.slower: lambda: playhead.change_speed(-1),
                actions.faster: lambda: playhead.change_speed(1),
                actions.previous_frame: lambda: self._step(-1),
                actions.next_frame: lambda: self._step(1),
                actions.back: lambda: playhead.skip(-5),
                actions.on: lambda: playhead.skip(5),
                actions.far_back: lambda: playhead.skip(-60),
                actions.far_on: lambda: playhead.skip(60),
                actions.go_to: lambda: GoToDialog(self, self._controller, playhead).open(),
                actions.loop: self._start_loop,
                actions.motion_only: self._set_route,
                actions.mute: self._show_state,
            }
        )

    def _toggle(self) -> None:
        playhead = self._playhead
        recording, time = playhead.moment
        ended = not onward(self._controller.timeline, Moment(recording, time + 2 * LAST_INSTANT), 1)
        if ended and not playhead.direction:
            playhead.seek(Moment(recording, 0.0))
        playhead.play(0 if playhead.direction else 1)

    def _step(self, direction: int) -> None:
        playhead, view = self._playhead, self._wall.active
        recording, time = playhead.moment
        playhead.pause()
        if not (index := view.index_of(recording)):
            return
        number = index.frame_at(time) + direction
        beyond = Moment(recording, index.duration if direction > 0 else -LAST_INSTANT)
        if 0 <= number < len(index.times):
            playhead.seek(Moment(recording, float(index.times[number])))
        elif moment := onward(self._controller.timeline, beyond, direction):
            playhead.seek(moment)

    def _choose_speed(self) -> None:
        self._playhead.play(self._playhead.direction, self._speed.currentData())

    def _set_route(self) -> None:
        self._playhead.loop = self._selection.places if self._actions.loop.isChecked() else ()
        self._playhead.motion_only = self._actions.motion_only.isChecked()

    def _start_loop(self) -> None:
        self._set_route()
        if loop := self._playhead.loop:
            self._playhead.seek(Moment(loop[0].recording, loop[0].span.start))
            self._playhead.play()

    def _show_state(self) -> None:
        self._actions.play.setIcon(theme.icon("pause" if self._playhead.direction else "play"))
        mute = self._actions.mute
        mute.setIcon(theme.icon("volume-off" if mute.isChecked() else "volume-high"))
        self._speed.setCurrentIndex(SPEEDS.index(self._playhead.speed))

    def _show_time(self) -> None:
        """The time of the frame on show, which is what an export of it would state."""
        source, (recording, time) = self._playhead.slot.source, self._playhead.moment
        view, clock = self._wall.active, source.clock
        shot = view.shot if self._playhead.direction else view.shot_at(recording, time)
        details = [source.recording.name]
        if shot and shot.index and shot.index is view.index_of(recording):
            time = shot.span.start
            details.insert(0, f"frame {shot.index.frame_at(time):,}")
        if clock:
            details.insert(0, f"file time {format_time(time)}")
            if clock.error:
                details.insert(0, f"recorder {wording.date_and_time(clock.recorder(time))}")
            corrected = clock.corrected(time)
            zone = corrected.tzname() or ""
            self.clock.setText(f"{wording.date_and_time(corrected, millis=True)} {zone}".strip())
        elif source.status == "waiting":
            self.clock.setText("Waiting for the scan to read this file")
        else:
            self.clock.setText(
                f"{format_time(time)} / {format_time(source.duration, millis=False)}"
            )
        self.detail.setText("  ·  ".join(details))
