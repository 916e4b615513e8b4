"""Making an identification still: choose the frame, crop it, brighten it and keep it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QListWidgetItem,
    QSlider,
    QSpinBox,
    QWidget,
)
from shiboken6 import isValid

from affray.case.identification import KeptStill
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.core.treatment import MOST_ENLARGEMENT, Tone, Treatment
from affray.export.exhibit import Excerpt
from affray.export.kept import still_record, treatment_of
from affray.export.pointers import in_view, lettering
from affray.export.redaction import RedactionMode
from affray.export.reel import Reel
from affray.export.treating import treat, view_of
from affray.review.identifying import keep_still, person_named
from affray.review.lanes import Moment
from affray.review.session import Review
from affray.ui.export.still import StillDialog
from affray.ui.identify.binding import useful_enlargement
from affray.ui.identify.frames import FrameDialog, inside, position_of
from affray.ui.identify.names import name_box, offer_names
from affray.ui.identify.sharpest import Candidates, CandidateStrip, find_candidates
from affray.ui.messages import complain
from affray.ui.player.decoder import to_image
from affray.ui.player.picture import PictureWidget
from affray.ui.tasks import BackgroundTask, main_window, run_task
from affray.ui.widgets import column, label, row
from affray.workflows.exporting import case_exhibit
from affray.workflows.stills import name_on

HINT = (
    "Drag around what the still is to show. Left and Right step, and F finds the sharpest frames."
)
PASSAGE = 5.0  # seconds either side of the frame
_PREVIEW_SIDE = 1200  # pixels beyond which the preview is not enlarged


def edit_new_still(parent: QWidget, review: Review, moment: Moment, treatment: Treatment) -> None:
    def load(progress: Progress) -> Excerpt:
        exhibit = case_exhibit(review, moment.recording, progress, pointers=True)
        return exhibit.at(moment.time, treatment)

    _open(parent, review, load, None, lambda: None)


def edit_still(
    parent: QWidget, review: Review, still: KeptStill, then: Callable[[], object]
) -> None:
    def load(progress: Progress) -> Excerpt:
        exhibit = case_exhibit(review, still.recording, progress, pointers=True)
        return exhibit.still(still.frame, treatment_of(still, exhibit.index.shape))

    _open(parent, review, load, still, then)


def _open(
    parent: QWidget,
    review: Review,
    load: Callable[[Progress], Excerpt],
    kept: KeptStill | None,
    then: Callable[[], object],
) -> None:
    def work(progress: Progress) -> tuple[Reel, Excerpt]:
        shot = load(progress)
        lettering("")  # reads the computer's fonts, which would stall the window
        return Reel([shot.widened(PASSAGE, PASSAGE)], review.refresh()), shot

    def edit(loaded: tuple[Reel, Excerpt]) -> None:
        if isValid(parent):
            editor = StillEditor(parent, review, *loaded, kept)
            editor.accepted.connect(lambda: then())
            editor.open()

    run_task(parent, "Opening the still", work, edit)


class StillEditor(FrameDialog):
    def __init__(
        self, parent: QWidget, review: Review, reel: Reel, shot: Excerpt, kept: KeptStill | None
    ) -> None:
        position = position_of(reel, shot.exhibit.recording, shot.frames.start)
        super().__init__(parent, "Identification still", reel, position)
        self._review, self._kept, self._owner = review, kept, parent
        records, treatment = review.case.records, shot.treatment
        self._crop = treatment.crop
        self._followed: dict[int, Box] = {}  # the crop by position, once it has followed someone
        self._search: BackgroundTask | None = None
        self.preview = PictureWidget()
        self.preview.setAccessibleName("The still")
        self.strip = CandidateStrip()
        self.brightness, self.contrast = (_slider(value) for value in treatment.tone)
        self.enlarge = QSpinBox(prefix="× ", minimum=1, maximum=MOST_ENLARGEMENT)
        self.enlarge.setValue(treatment.enlarge)
        self.smooth = QCheckBox("Smooth the enlargement")
        self.smooth.setChecked(treatment.smooth)
        self.pointers = QCheckBox("Draw the case's pointers")
        self.pointers.setChecked(bool(kept and kept.pointers))
        self.person = name_box(records, name_on(kept, records) if kept else "")
        self.note = QLineEdit(kept.note if kept else "")
        offer_names(self.note, review.case)
        self._lay_out()
        self._connect()
        self.status.setText(HINT)
        redacted = shot.mode is RedactionMode.APPLIED
        self.transport.bar.show_marks(None, reel.cleared if redacted else (reel.positions,), ())
        self.transport.bar.setToolTip("Green frames can be exported. Amber ones are not cleared.")

    @property
    def treatment(self) -> Treatment:
        tone = Tone(self.brightness.value(), self.contrast.value())
        return Treatment(self._crop, tone, self.enlarge.value(), self.smooth.isChecked())

    def refresh(self) -> None:
        self._crop = self._followed.get(self.position, self._crop)
        treatment, size, idle = self.treatment, self.exhibit.index.size, self._search is None
        view = view_of(treatment, size)
        pointers = in_view(self.exhibit.pointers, self.number, view)
        self.pointers.setEnabled(bool(pointers))
        self.canvas.show_boxes({0: self._crop} if self._crop else {}, 0, solid=False)
        self.canvas.setEnabled(idle)
        for text, widget in self.buttons.items():
            widget.setEnabled(text == "Cancel" or (idle and self.pixels is not None))
        if self.pixels is None:
            self.preview.show_message("")
            return
        whole = treat(self.pixels, size, Treatment(tone=treatment.tone), (), self.number)
        self.canvas.show_image(to_image(whole), size)
        times = min(treatment.enlarge, max(1, _PREVIEW_SIDE // max(view[2:])))
        drawn = pointers if self.pointers.isChecked() else ()
        still = treat(self.pixels, size, replace(treatment, enlarge=times), drawn, self.number)
        self.preview.show_image(to_image(still), view[2:])

    def _lay_out(self) -> None:
        fields = QFormLayout()
        named = {
            "Brightness": self.brightness,
            "Contrast": self.contrast,
            "Enlarge": self.enlarge,
            "Shows": self.person,
            "Note": self.note,
        }
        for name, widget in named.items():
            widget.setAccessibleName(name)
            fields.addRow(label(name, "muted"), widget)
        fields.insertRow(3, "", self.smooth)
        fields.insertRow(4, "", self.pointers)
        tools = row(
            self.command("Find the sharpest", "F", self._find_sharpest),
            self.command("Whole picture", "Ctrl+0", partial(self._set_crop, None)),
        )
        side = column(label("The still", "heading"), self.preview, tools, fields)
        side.setStretchFactor(self.preview, 1)
        answers: dict[str, Callable[[], object]] = {
            "Keep and export…": partial(self._keep, export=True),
            "Keep for the report": partial(self._keep, export=False),
        }
        self.lay_out(side, answers, self.strip)

    def _connect(self) -> None:
        self.canvas.drawn.connect(self._draw_crop)
        self.canvas.moved.connect(self._set_crop)
        self.strip.currentItemChanged.connect(self._go_to)
        for slider in (self.brightness, self.contrast, self.enlarge):
            slider.valueChanged.connect(self.refresh)
        for box in (self.smooth, self.pointers):
            box.toggled.connect(self.refresh)

    def _draw_crop(self, box: Box) -> None:
        self._set_crop(box)
        self.enlarge.setValue(useful_enlargement(self._crop) if self._crop else 1)

    def _set_crop(self, box: Box | None) -> None:
        crop = box and inside(box, self.exhibit.index.size)
        if crop is None or min(crop[2:]) > 0:
            self._crop, self._followed = crop, {}
        if crop is None:
            self.enlarge.setValue(1)
        self.refresh()

    def _find_sharpest(self) -> None:
        self.transport.pause()
        view = view_of(self.treatment, self.exhibit.index.size)
        self._search = BackgroundTask(
            self, partial(find_candidates, self.reel, self.position, view)
        )
        self._search.succeeded.connect(self._offer)
        self._search.failed.connect(self.status.setText)
        self._search.finished.connect(self._end_search)
        self._search.start()
        self.status.setText("Comparing the frames around this one…")
        self.refresh()

    def _offer(self, found: Candidates) -> None:
        self._followed = found.crops if self._crop else {}
        self.strip.offer(found, self.position - self.number)
        self.status.setText(
            f"The sharpest of {len(found.crops)} frames come first. "
            "Choose by eye, and check that it is the same person."
        )

    def _end_search(self) -> None:
        self._search = None
        self.refresh()
        self.canvas.setFocus()

    def _go_to(self, item: QListWidgetItem | None) -> None:
        if item:
            self.transport.pause()
            self.transport.bar.setValue(item.data(Qt.ItemDataRole.UserRole))

    def _keep(self, *, export: bool) -> None:
        case, exhibit = self._review.case, self.exhibit
        exhibit = exhibit if self.pointers.isChecked() else replace(exhibit, pointers=())
        try:
            shot = exhibit.still(self.number, self.treatment)
            person = person_named(case, self.person.currentText())
            still = still_record(shot, case.records.details.reviewer, person, self.note.text())
            if self._kept:
                still = replace(still, id=self._kept.id, at=self._kept.at)
            kept_as = keep_still(case, still)
        except AffrayError as error:
            complain(self, str(error), "Not saved")
            return
        main_window(self).statusBar().showMessage(f"Kept as {kept_as}.", 8000)
        self.accept()
        if export:
            StillDialog.of_kept(self._owner, self._review, shot).open()


def _slider(value: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(-100, 100)
    slider.setSingleStep(5)
    slider.setValue(value)
    return slider
