"""Going to a time in the file, or to a time by the clock."""

from datetime import timedelta

from PySide6.QtWidgets import QLineEdit, QWidget

from affray.core.errors import AffrayError
from affray.core.timecode import format_time, parse_time
from affray.review.lanes import Moment
from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form, parse_clock
from affray.ui.player.playhead import Playhead
from affray.ui.wording import date_and_time


class GoToDialog(Form):
    """Typing in one field clears the other."""

    def __init__(self, parent: QWidget, controller: CaseController, playhead: Playhead) -> None:
        super().__init__(parent, "Go to", "Go", width=400)
        self._controller, self._playhead = controller, playhead
        playhead.pause()
        self._source, now = playhead.slot.source, playhead.moment.time
        self._now = self._source.clock.corrected(now) if self._source.clock else None
        self.clock = self.field("Corrected clock", QLineEdit(placeholderText="This file has none"))
        self.time = self.field("File time", QLineEdit(format_time(max(now, 0))))
        self.clock.setEnabled(self._now is not None)
        if self._now:
            self.clock.setText(date_and_time(self._now, millis=True))
            self.say("A time of day is enough, such as 23:41:05.")
        self.clock.textEdited.connect(self.time.clear)
        self.time.textEdited.connect(self.clock.clear)
        first = self.clock if self._now else self.time
        first.setFocus()
        first.selectAll()

    def submit(self) -> None:
        by_clock = self._now and not self.time.text()
        self._playhead.seek(self._at_clock() if by_clock else self._at_time())

    def _at_time(self) -> Moment:
        seconds, source = parse_time(self.time.text()), self._source
        if seconds >= source.duration:
            raise AffrayError(f"{source.path.name} ends at {format_time(source.duration)}.")
        return Moment(source.id, seconds)

    def _at_clock(self) -> Moment:
        text, camera = self.clock.text().strip(), self._source.camera
        typed = parse_clock(text, self._now).replace(tzinfo=self._now.tzinfo if self._now else None)
        for days in (0,) if "-" in text else (0, 1, -1):  # a bare time may be across midnight
            if moment := self._controller.timeline.at_clock(camera.id, typed + timedelta(days)):
                return moment
        raise AffrayError(f"{camera.name} has no footage at {text}.")
