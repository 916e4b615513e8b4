"""A picture that shows whichever moment it is given, decoded on a thread of its own."""

import time

from PySide6.QtCore import Signal

from affray.case.identification import Pointing
from affray.core.timecode import format_time
from affray.core.treatment import Tone
from affray.footage.index import Index
from affray.review.sources import Source
from affray.ui.player.decoder import Appearance, Decoder, IndexOf, Request, Shot
from affray.ui.player.picture import PictureWidget
from affray.ui.tasks import RequestThread
from affray.ui.wording import date_and_time

_MOST_LAG = 0.2  # seconds for which playing may run ahead of the picture


class View(PictureWidget):
    shown = Signal()

    def __init__(self, index_of: IndexOf) -> None:
        super().__init__()
        self.tone = Tone()
        self.foreground = False
        self.pointing: Pointing | None = None
        self.shot: Shot | None = None
        self.answered: Request | None = None  # the request whose shot or error is on show
        self._asked: Request | None = None
        self._index: tuple[str, Index | None] = "", None
        self._wait_from = 0.0
        self._decoder = Decoder(index_of)
        self._thread = RequestThread(self, self._decoder.shot, meanwhile=self._decoder.read_ahead)
        self._thread.answered.connect(self._show_answer)
        self._thread.failed.connect(self._show_answer)

    @property
    def busy(self) -> bool:
        return self._asked is not self.answered

    @property
    def late(self) -> bool:
        return self.busy and time.perf_counter() >= self._wait_from

    def index_of(self, recording: str) -> Index | None:
        """The recording's index, if that is what the view last had a picture of."""
        return self._index[1] if self._index[0] == recording else None

    def shot_at(self, recording: str, moment: float) -> Shot | None:
        """The shot on show, if it is of that moment."""
        there = self.answered and self.answered.source.id == recording
        return self.shot if there and self.shot and self.shot.span.holds(moment + 1e-6) else None

    def follow(self, source: Source, moment: float, pace: float, *, jumped: bool = False) -> None:
        """Show a moment. `pace` is the speed of playing: negative backwards, 0 when paused."""
        size = source.recording.facts.size if source.recording.facts else (16, 9)
        appearance = Appearance(
            max(self.pixels_across(size), 160), self.tone, self.foreground, self.pointing
        )
        last = self._asked
        if last and (last.source.recording, last.appearance) == (source.recording, appearance):
            if last.time == moment and (pace or not self.shot or self.shot_at(source.id, moment)):
                return
            if pace and not jumped and (self.busy or self.shot_at(source.id, moment)):
                return
            if not pace and 0 < last.time - moment < 0.3:
                pace = -1.0  # someone is stepping backwards
        self._asked = Request(source, moment, appearance, pace)
        self._wait_from = time.perf_counter() + (0.0 if jumped else _MOST_LAG)
        self._thread.ask(self._asked)

    def show_clock(self, source: Source | None) -> None:
        """Label the frame on show with its corrected time, if it is a frame of `source`."""
        self.clock = ""
        if source and self.shot and self.answered and self.answered.source.id == source.id:
            time, clock = self.shot.span.start, source.clock
            self.clock = (
                date_and_time(clock.corrected(time), millis=True)
                if clock
                else f"no clock, file time {format_time(time)}"
            )
        self.update()

    def show_nothing(self, why: str) -> None:
        self.shot = self.answered = self._asked = None
        if why != self.message:
            self.show_message(why)

    def release(self) -> None:
        self._thread.stop()
        self._decoder.readers.close()

    def _show_answer(self, request: Request, answer: Shot | str) -> None:
        if self._asked is None:
            return
        self.answered = request
        if isinstance(answer, str):
            self.shot = None
            self.show_message(answer)
        else:
            self.shot, self._index = answer, (request.source.id, answer.index)
            self.show_image(answer.image, answer.size)
        self.shown.emit()
