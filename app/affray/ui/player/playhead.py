"""The moment on show, and how it moves."""

import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from affray.review.items import Place
from affray.review.lanes import Moment, Slot
from affray.ui.controller import CaseController
from affray.ui.player.route import LAST_INSTANT, onward

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


class Playhead(QObject):
    """The position of playback, as a time in one recording.

    Correcting a clock therefore does not change the frame on show. Where a camera has no footage,
    the time lies before or beyond its nearest recording.
    """

    moved = Signal()
    jumped = Signal()
    changed = Signal()  # started, stopped, turned round or changed speed

    def __init__(self, controller: CaseController) -> None:
        super().__init__(controller)
        self._controller = controller
        self.moment = self._beginning()
        self.speed = 1.0
        self.direction = 0  # 1 forwards, -1 backwards, 0 paused
        self.loop: Sequence[Place] = ()
        self.motion_only = False
        self.stop_at: Moment | None = None
        self.held: Callable[[], bool] = lambda: False  # true while waiting for a slow decoder
        self._ticked = 0.0
        self._timer = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        controller.changed.connect(self._stay_in_the_case)

    @property
    def slot(self) -> Slot:
        return self._controller.timeline.slots[self.moment.recording]

    @property
    def position(self) -> float:
        """Its place on the axis that all cameras share."""
        return self.slot.offset + self.moment.time

    def seek(self, moment: Moment, stop_at: Moment | None = None) -> None:
        self.moment, self.stop_at = moment, stop_at
        self._ticked = time.perf_counter()
        self.jumped.emit()
        self.moved.emit()

    def seek_position(self, position: float, lane: str | None = None) -> None:
        timeline = self._controller.timeline
        lane = lane or self.slot.lane
        # Where two files meet, stay in the one on show.
        stay = lane == self.slot.lane and self.slot.span.holds(position)
        recording = (self.moment if stay else timeline.lanes[lane].nearest(position)).recording
        self.seek(Moment(recording, position - timeline.slots[recording].offset))

    def skip(self, seconds: float) -> None:
        whole = self._controller.summary.span
        last = max(whole.end - LAST_INSTANT, whole.start)
        self.seek_position(min(max(self.position + seconds, whole.start), last))

    def switch_lane(self, lane: str) -> None:
        if same := self._controller.timeline.same_moment(*self.moment, lane):
            self.seek(same)
        else:
            self.seek_position(self.position, lane)

    def play(self, direction: int = 1, speed: float | None = None) -> None:
        self.direction, self.speed = direction, speed or self.speed
        self._ticked = time.perf_counter()
        if direction:
            self._timer.start()
        else:
            self._timer.stop()
        self.changed.emit()

    def pause(self) -> None:
        self.play(0)

    def shuttle(self, direction: int) -> None:
        """Play in this direction at normal speed, or faster if it already does."""
        if direction == self.direction:
            self.change_speed(1)
        else:
            self.play(direction, 1.0)

    def change_speed(self, steps: int) -> None:
        place = min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)
        self.play(self.direction, SPEEDS[place])

    def advance(self, seconds: float) -> None:
        """Move as far as that many seconds of playing take it."""
        recording, before = self.moment
        wanted = Moment(recording, before + seconds * self.speed * self.direction)
        looped = self._looped(wanted)
        moment = looped or onward(
            self._controller.timeline, wanted, self.direction, self.motion_only
        )
        stop = None if looped or self.direction < 0 else self.stop_at
        if stop and _before(self.moment, stop) and not (moment and _before(moment, stop)):
            self.seek(stop)
            self.pause()
        elif moment is None:
            end = max(self.slot.source.duration - LAST_INSTANT, before)
            self.seek(Moment(recording, min(max(wanted.time, min(before, 0.0)), end)))
            self.pause()
        else:
            self.moment = moment
            if moment != wanted:
                self.jumped.emit()
            self.moved.emit()

    def _beginning(self) -> Moment:
        """The start of the first recording that can be read, if any can."""
        sources = [slot.source for slot in self._controller.timeline.slots.values()]
        return Moment(min(sources, key=lambda source: source.status == "unreadable").id, 0.0)

    def _stay_in_the_case(self) -> None:
        """Move to the beginning if the current recording has left the case.

        No signal is emitted, because the rest of the window has not yet received the new board.
        """
        if self.moment.recording not in self._controller.timeline.slots:
            self.moment, self.stop_at = self._beginning(), None

    def _looped(self, wanted: Moment) -> Moment | None:
        """The next moment when looping, or None if the playhead is outside the loop."""
        for number, (recording, span) in enumerate(self.loop):
            if recording == self.moment.recording and span.holds(self.moment.time):
                if span.holds(wanted.time):
                    return wanted
                recording, span = self.loop[(number + self.direction) % len(self.loop)]
                edge = span.start if self.direction > 0 else span.end - LAST_INSTANT
                return Moment(recording, edge)
        return None

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.perf_counter()
        if self.slot.source.status != "waiting" and not self.held():
            self.advance(min(self._ticked - before, 0.25))


def _before(one: Moment, other: Moment) -> bool:
    return one.recording == other.recording and one.time <= other.time
