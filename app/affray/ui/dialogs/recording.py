"""What is known of one recording, and corrections to what its file states."""

from PySide6.QtWidgets import QLineEdit, QWidget

from affray.core.timecode import format_time, parse_rate, parse_shape
from affray.footage.index import Overrides
from affray.review.sources import Source
from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form, pick_or_type
from affray.ui.tasks import run_task
from affray.ui.widgets import choice
from affray.ui.wording import CLOCK_ORIGINS, STATES, date_and_time, length

_AS_STATED = "As the file states"
_SHAPES = ["16:9", "4:3", "5:4", "3:2", "1:1", "21:9", "3:4", "9:16"]
_TIMING = {
    "timestamps": "from the file's timestamps",
    "evened timestamps": "from the file's timestamps, evened out",
    "stated rate": "from the rate that the file states",
    "assumed": "assumed",
    "overridden": "set by the reviewer",
}


class RecordingDialog(Form):
    def __init__(self, parent: QWidget, controller: CaseController, source: Source) -> None:
        super().__init__(parent, "Recording's details", width=640)
        self._controller, self._source = controller, source
        self._state_facts(source)
        overrides = source.recording.overrides
        self.say("Corrections", "heading")
        shapes = {None: _AS_STATED} | {parse_shape(text): text for text in _SHAPES}
        shape = shapes.get(overrides.aspect, str(overrides.aspect))
        turns = [(f"{turn}° clockwise" if turn else "None", turn) for turn in (0, 90, 180, 270)]
        self.aspect = self.field("Shape", pick_or_type(list(shapes.values()), shape))
        self.rotation = self.field(
            "Rotation", choice("", [(_AS_STATED, None), *turns], overrides.rotation)
        )
        self.rate = self.field("Frame rate", QLineEdit(placeholderText=_AS_STATED))
        self.rate.setText(str(overrides.rate or "").removesuffix(".0"))
        self.say("A corrected recording is scanned again. Verdicts stay on their frames.")
        self.aspect.setFocus()

    def _state_facts(self, source: Source) -> None:
        recording = source.recording
        self.fact("File", str(source.path))
        self.fact("SHA-256", recording.sha256 or "Not hashed yet")
        if facts := recording.facts:
            self.fact("Format", "{}; shown at {}×{}".format(facts.format, *facts.size))
            rate = f"{facts.rate:.4g} frames a second, {_TIMING[facts.timing]}"
            self.fact("Length", f"{format_time(facts.duration)} at {rate}")
            seconds = {name.lower(): source.seconds(state) for state, name in STATES.items()}
            self.fact("Coverage", ", ".join(f"{length(n)} {it}" for it, n in seconds.items() if n))
        if clock := source.clock:
            start = date_and_time(clock.recorder(0))
            self.fact("Starts", f"{start}, from {CLOCK_ORIGINS[clock.origin]}")
        if source.problem:
            self.fact("Problem", source.problem, "warning")
        if source.warnings:
            self.fact("Warnings", "\n".join(source.warnings), "warning")

    def submit(self) -> None:
        controller, key = self._controller, self._source.id
        shape, rate = self.aspect.currentText().strip(), self.rate.text().strip()
        chosen = Overrides(
            None if shape in ("", _AS_STATED) else parse_shape(shape),
            self.rotation.currentData(),
            parse_rate(rate) if rate else None,
        )
        if chosen != self._source.recording.overrides:
            run_task(
                self,
                "Reading the recording again",
                lambda progress: controller.review.settings.set_overrides(key, chosen, progress),
                lambda _: controller.say("The correction is saved."),
            )
