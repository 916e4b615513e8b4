"""A camera's name, its clock, and which recordings are its own."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import available_timezones

from PySide6.QtWidgets import QLineEdit, QWidget

from affray.case.clock import time_zone
from affray.core.errors import AffrayError
from affray.core.timecode import format_time, parse_time
from affray.review.lanes import Moment
from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form, parse_clock, pick_or_type
from affray.ui.widgets import choice, label
from affray.ui.wording import CLOCK_ORIGINS, counted, date_and_time


class CameraDialog(Form):
    """The clock error can be typed in, or worked out from the true time of the frame on show."""

    def __init__(self, parent: QWidget, controller: CaseController, moment: Moment) -> None:
        super().__init__(parent, "Camera's name and clock", width=560)
        self._settings, self._moment = controller.review.settings, moment
        self._source = source = controller.board.sources[moment.recording]
        camera, clock = source.camera, source.clock
        self.name = self.field("Camera", QLineEdit(camera.name))
        self.say("The frame on show", "heading")
        self.fact("File time", f"{format_time(moment.time)} in {source.path.name}")
        self._initial_recorder_text = (
            date_and_time(clock.recorder(moment.time), millis=True) if clock else ""
        )
        hint = "What the clock in the picture shows: 2026-03-14 23:41:05"
        self.recorder = self.field(
            "Recorder time", QLineEdit(self._initial_recorder_text, placeholderText=hint)
        )
        origin = f"From {CLOCK_ORIGINS[clock.origin]}." if clock else "The file has no clock."
        self.fields.addRow("", label(origin, "muted"))
        self.corrected = self.field("Corrected time", QLineEdit())
        self.say("All of this camera's recordings", "heading")
        self.error = QLineEdit(format_time(abs(camera.clock_error)))
        self.error.setAccessibleName("Clock error")
        ways = [("ahead (fast)", 1), ("behind (slow)", -1)]
        self.way = choice("Ahead or behind", ways, -1 if camera.clock_error < 0 else 1)
        self.field_row("The recorder is", self.error, self.way)
        self.reference = self.field("Compared with", QLineEdit(camera.clock_reference))
        self.reference.setPlaceholderText("Such as the speaking clock, and when")
        self.zone = self.field("Time zone", pick_or_type(_zones(), camera.time_zone or ""))
        for edited in (
            self.recorder.textEdited,
            self.error.textEdited,
            self.way.activated,
            self.zone.currentTextChanged,
        ):
            edited.connect(self._show_corrected)
        self.corrected.textEdited.connect(self._work_out_error)
        self._show_corrected()
        first = self.error if clock else self.recorder
        first.setFocus()
        first.selectAll()

    def submit(self) -> None:
        camera, shows, error = self._source.camera, self._recorder_time(), self._error()
        if shows and self.corrected.isModified():
            parse_clock(self.corrected.text(), shows)
        zone = self.zone.currentText().strip()
        self._settings.set_clock(camera.id, error, zone, self.reference.text())
        self._settings.rename_camera(camera.id, self.name.text())
        if self.recorder.text() != self._initial_recorder_text:
            self._settings.set_burnt_in(*self._moment, shows)

    def _recorder_time(self) -> datetime | None:
        clock, text = self._source.clock, self.recorder.text().strip()
        return (
            parse_clock(text, clock.recorder(self._moment.time) if clock else None)
            if text
            else None
        )

    def _local(self, shows: datetime) -> datetime:
        """A time that the file gives in another zone, such as UTC, as it is in the chosen one."""
        clock, zone = self._source.clock, time_zone(self.zone.currentText().strip())
        retyped = self.recorder.text() != self._initial_recorder_text
        if not (clock and zone and (stated := clock.recorder(0).tzinfo)) or retyped:
            return shows
        return shows.replace(tzinfo=stated).astimezone(zone).replace(tzinfo=None)

    def _error(self) -> float:
        return float(parse_time(self.error.text().strip() or "0") * self.way.currentData())

    def _show_corrected(self) -> None:
        try:
            shows = self._recorder_time()
            corrected = shows and self._local(shows - timedelta(seconds=self._error()))
        except (AffrayError, OverflowError):  # still being typed
            corrected = None
        self.corrected.setText(date_and_time(corrected, millis=True) if corrected else "")
        self.corrected.setEnabled(corrected is not None)

    def _work_out_error(self) -> None:
        try:
            shows = self._recorder_time()
            shows = shows and self._local(shows)
            true = parse_clock(self.corrected.text(), shows)
        except AffrayError:  # still being typed
            return
        error = (shows - true).total_seconds() if shows else 0.0
        self.error.setText(format_time(abs(error)))
        self.way.setCurrentIndex(int(error < 0))


class MoveDialog(Form):
    def __init__(self, parent: QWidget, controller: CaseController, recordings: list[str]) -> None:
        super().__init__(parent, "Move to a camera", "Move", width=400)
        self._settings, self._recordings = controller.review.settings, recordings
        self.say(f"Choose a camera for {counted(len(recordings), 'recording')}, or name a new one.")
        names = [camera.name for camera in controller.timeline.cameras]
        present = controller.board.sources[recordings[0]].camera.name
        self.camera = self.field("Camera", pick_or_type(names, present))

    def submit(self) -> None:
        self._settings.move(self._recordings, self.camera.currentText())


@cache
def _zones() -> list[str]:
    return ["", *sorted(available_timezones())]
