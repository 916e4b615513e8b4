"""Lining up two cameras by choosing the same moment in each."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from affray.core.errors import AffrayError
from affray.core.timecode import format_time
from affray.review.lanes import Moment
from affray.review.lining_up import lined_up_error
from affray.review.sources import Source
from affray.ui.controller import CaseController
from affray.ui.dialogs.form import Form
from affray.ui.messages import inform
from affray.ui.player.playhead import Playhead
from affray.ui.player.view import View
from affray.ui.widgets import choice, column, icon_button, label, row

_HOW = (
    "Find one sharp event that both cameras show, such as a door closing or a light coming on. "
    "On a slider, Left and Right step a frame, and Page Up and Page Down step 5 seconds. "
    "Scroll on a picture to zoom."
)
_PAGE_SECONDS = 5


def line_up(parent: QWidget, controller: CaseController, playhead: Playhead) -> None:
    """Open the dialog with the camera on show as the trusted one."""
    playhead.pause()
    timeline = controller.timeline
    sources = [
        source
        for source, *_ in timeline.slots.values()
        if source.duration and not source.lost and not controller.barred(source)
    ]
    if len({source.camera.id for source in sources}) < 2:
        inform(parent, "Lining up needs two cameras with footage that can be played.")
        return
    usable = {source.id: source for source in sources}

    def within(moment: Moment | None) -> bool:
        source = usable.get(moment.recording) if moment else None
        return bool(moment and source and 0 <= moment.time < source.duration)

    here = playhead.moment if within(playhead.moment) else Moment(sources[0].id, 0.0)
    others = [it for it in sources if it.camera.id != usable[here.recording].camera.id]
    same = (timeline.same_moment(*here, source.camera.id) for source in others)
    there = next(filter(within, same), None) or Moment(others[0].id, 0.0)
    LineUpDialog(parent, controller, sources, here, there).open()


class FramePicker(QWidget):
    """A choice of recording, its picture, and a slider over its frames."""

    changed = Signal()

    def __init__(
        self, heading: str, controller: CaseController, sources: list[Source], start: Moment
    ) -> None:
        super().__init__()
        self._sources, self._time = sources, start.time
        names = [(f"{it.camera.name}: {it.recording.name}", it.id) for it in sources]
        self.recording = choice(f"{heading}: recording", names, start.recording)
        self.recording.setSizeAdjustPolicy(
            self.recording.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.view = View(controller.review.index)
        self.view.setMinimumSize(440, 300)
        self.slider = slider = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(0)
        slider.setAccessibleName(f"{heading}: frame")
        self.view.setFocusProxy(slider)
        back = icon_button("step-backward", "Previous frame", lambda: self._step(-1))
        ahead = icon_button("step-forward", "Next frame", lambda: self._step(1))
        layout = column(label(heading, "heading"), self.recording, row(back, slider, ahead))
        layout.insertWidget(2, self.view, 1)
        self.setLayout(layout)
        self.recording.currentIndexChanged.connect(self._start_recording)
        slider.valueChanged.connect(self._go_to_frame)
        self.view.rescaled.connect(self._ask)
        self.view.shown.connect(self._on_shown)

    @property
    def source(self) -> Source:
        return self._sources[self.recording.currentIndex()]

    @property
    def moment(self) -> Moment:
        """The start of the chosen frame, which must be the one on show."""
        if shot := self.view.shot_at(self.source.id, self._time):
            return Moment(self.source.id, shot.span.start)
        raise AffrayError("Choose a frame on each side, and wait for its picture.")

    @property
    def description(self) -> str:
        return f"frame {self.slider.value()} of {self.source.recording.name}"

    def _step(self, frames: int) -> None:
        self.slider.setValue(self.slider.value() + frames)

    def _start_recording(self) -> None:
        self._time = 0.0
        self._ask()

    def _go_to_frame(self, number: int) -> None:
        if index := self.view.index_of(self.source.id):
            self._time = float(index.times[number])
            self._ask()

    def _ask(self) -> None:
        self.view.follow(self.source, self._time, 0.0)

    def _on_shown(self) -> None:
        if index := self.view.index_of(self.source.id):
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(index.times) - 1)
                self.slider.setPageStep(max(1, round(index.rate * _PAGE_SECONDS)))
                self.slider.setValue(index.frame_at(self._time))
        self.view.show_clock(self.source)
        self.changed.emit()


class LineUpDialog(Form):
    def __init__(
        self,
        parent: QWidget,
        controller: CaseController,
        sources: list[Source],
        trusted: Moment,
        other: Moment,
    ) -> None:
        super().__init__(parent, "Line up two cameras", "Line up", width=960)
        self._controller = controller
        self.trusted = FramePicker("Keep this clock", controller, sources, trusted)
        self.other = FramePicker("Correct this clock", controller, sources, other)
        self.say(_HOW)
        both = QWidget()
        both.setLayout(row(self.trusted, self.other, spacing=14))
        self.fields.addRow(both)
        self.outcome = label(wrap=True)
        self.fields.addRow(self.outcome)
        for picker in (self.trusted, self.other):
            picker.changed.connect(self._show_outcome)
        self.other.slider.setFocus()

    def submit(self) -> None:
        error = self._error()
        camera = self._controller.timeline.slots[self.other.source.id].source.camera
        reference = f"{self.trusted.description}, as the same moment as {self.other.description}"
        self._controller.review.settings.set_clock(camera.id, error, camera.time_zone, reference)
        self._controller.say(f"Lined up {camera.name} with {self.trusted.source.camera.name}.")

    def done(self, result: int) -> None:
        for picker in (self.trusted, self.other):
            picker.view.release()
        super().done(result)

    def _error(self) -> float:
        timeline = self._controller.timeline
        if not {self.trusted.source.id, self.other.source.id} <= timeline.slots.keys():
            raise AffrayError("That recording is no longer in the case.")
        return lined_up_error(timeline, self.trusted.moment, self.other.moment)

    def _show_outcome(self) -> None:
        self.show_problem("")
        try:
            error = self._error()
        except AffrayError as problem:
            self.outcome.setText(str(problem))
            return
        way = "ahead" if error > 0 else "behind"
        state = f"{format_time(abs(error))} {way}" if error else "right"
        self.outcome.setText(
            f"If these are the same moment, the recorder of {self.other.source.camera.name} is "
            f"{state}. That will apply to all its recordings."
        )
