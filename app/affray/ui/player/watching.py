"""Records what a person has really watched: frames played in the window that they are using."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtCore import QObject

from affray.core.span import Span, subtract
from affray.review.items import Place
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.player.wall import CameraWall
from affray.ui.tasks import RequestThread

FASTEST = 4.0  # beyond this speed a one-second blow is easily missed
_LONGEST_SKIP = 1.0  # seconds of footage that may be dropped between two pictures
_SAVE_EVERY = 5.0


class Watching(QObject):
    def __init__(self, controller: CaseController, playhead: Playhead, wall: CameraWall) -> None:
        super().__init__(controller)
        self._controller, self._playhead, self._wall = controller, playhead, wall
        self._run: Place | None = None
        self._last = Span(0.0, 0.0)
        self._unsaved: list[Place] = []
        self._recent: deque[Place] = deque(maxlen=100)  # which the board may not have yet
        self._saver = RequestThread(self, lambda _: self._save())
        self._saver.failed.connect(self._report)
        wall.shown.connect(self._count)
        playhead.jumped.connect(self._end_run)
        playhead.changed.connect(self._end_run)

    def finish(self) -> None:
        self._end_run()
        self._saver.stop()
        self._controller.save(self._save)

    def unwatched(self, places: Sequence[Place]) -> list[Place]:
        """What is left to watch of some stretches, up to this very frame."""
        recent, left = [*self._recent, *filter(None, [self._run])], []
        for recording, span in places:
            seen = [it.span for it in recent if it.recording == recording]
            seen += self._controller.board.sources[recording].watched
            left += [Place(recording, rest) for rest in subtract([span], seen)]
        return left

    def _count(self) -> None:
        view, playhead = self._wall.active, self._playhead
        playing = playhead.direction and playhead.speed <= FASTEST
        if not (playing and view.shot and view.answered) or not view.isActiveWindow():
            return self._end_run()
        recording, span = view.answered.source.id, view.shot.span
        skipped = max(span.start - self._last.end, self._last.start - span.end)
        if self._run and (self._run.recording != recording or skipped > _LONGEST_SKIP):
            self._end_run()
        seen = self._run.span if self._run else span
        self._run = Place(recording, Span(min(seen.start, span.start), max(seen.end, span.end)))
        self._last = span
        if self._run.span.length > _SAVE_EVERY * playhead.speed:
            self._end_run()
            self._run = Place(recording, span)
        return None

    def _end_run(self) -> None:
        if self._run and self._run.span.length > self._last.length:
            self._unsaved.append(self._run)
            self._recent.append(self._run)
            self._saver.ask()
        self._run = None

    def _save(self) -> None:
        while self._unsaved:
            self._controller.review.mark_watched(*self._unsaved.pop(0))

    def _report(self, _: object, message: str) -> None:
        self._controller.say(f"What you watched was not recorded: {message}")
