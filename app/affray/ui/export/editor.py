"""The redaction editor: draw a box, let it follow, and correct it where it strays."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QPushButton, QWidget
from shiboken6 import isValid

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.export.clips import with_leads
from affray.export.exhibit import LEAD_SECONDS, Excerpt, Style
from affray.export.redaction import overlap
from affray.export.tracking import track
from affray.review.items import Place
from affray.review.session import Review
from affray.ui.export.boxes import Boxes
from affray.ui.export.canvas import Canvas
from affray.ui.export.transport import Transport
from affray.ui.messages import complain, confirm
from affray.ui.tasks import BackgroundTask, run_task
from affray.ui.widgets import button, column, label, row
from affray.workflows.exporting import case_excerpts, save_masks

DEFAULT_STYLE = Style(lead_in=LEAD_SECONDS, lead_out=LEAD_SECONDS)
HINT = (
    "Drag to draw a box. Moving it on another frame sets a key, and the box moves smoothly "
    "between keys. Play the whole range before you save."
)


def redact(
    parent: QWidget,
    review: Review,
    places: Sequence[Place],
    style: Style = DEFAULT_STYLE,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Open the editor on each place in turn, with the leads of `style`.

    `then` is called after each save.
    """

    def edit(excerpts: list[Excerpt]) -> None:
        if excerpts and isValid(parent):
            editor = Editor(parent, review, excerpts[0])
            editor.accepted.connect(then)
            editor.accepted.connect(lambda: edit(excerpts[1:]))
            editor.open()

    def load(progress: Progress) -> list[Excerpt]:
        return with_leads(case_excerpts(review, places, progress), style)

    run_task(parent, "Opening the redaction editor", load, edit)


class Editor(QDialog):
    def __init__(self, parent: QWidget, review: Review, excerpt: Excerpt) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Redact {excerpt.exhibit.index.path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 660)
        self._review, self._excerpt = review, excerpt
        self.boxes = Boxes(excerpt)
        self.number = excerpt.frames.start  # of the frame on show
        self._tracker: BackgroundTask | None = None
        self._path: dict[int, Box] = {}  # what the tracker has found so far
        self._goal = 0
        self.canvas = Canvas(excerpt.exhibit.index.size)
        self.transport = Transport(review.board.sources[excerpt.exhibit.recording], excerpt)
        self.list = QListWidget()
        self.list.setAccessibleName("Boxes")
        self.solid = QCheckBox("Show as exported")
        self.status = label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self._lay_out()
        self._connect()
        self._warn("")
        self._refresh()
        self.canvas.setFocus()

    def accept(self) -> None:
        try:
            save_masks(self._review, self._excerpt.exhibit, self.boxes.everything())
        except AffrayError as error:
            complain(self, str(error))
        else:
            super().accept()

    def reject(self) -> None:
        if self._tracker:
            self._tracker.cancel()
            self._warn("")
        elif self.boxes.edited:
            discard = partial(self.done, QDialog.DialogCode.Rejected)
            confirm(self, "Discard the changes to the boxes?", "Discard", discard)
        else:
            super().reject()

    def done(self, result: int) -> None:
        self.transport.stop()
        super().done(result)

    def _lay_out(self) -> None:
        def command(text: str, key: str, action: Callable[[], object]) -> QPushButton:
            widget = self.buttons[text] = button(text, lambda: self._edit(action))
            QShortcut(QKeySequence(key), self, widget.click)  # a button's own shortcut clicks late
            widget.setToolTip(key)
            return widget

        boxes = self.boxes
        tools = [
            [
                command("New box", "N", self._add_in_middle),
                command("Delete box", "Del", boxes.delete),
            ],
            [
                command("Track back", "B", lambda: self._track(-1)),
                command("Track forward", "F", lambda: self._track(1)),
            ],
            [
                command("Starts here", "I", lambda: boxes.start_at(self.number)),
                command("Ends here", "O", lambda: boxes.end_at(self.number)),
            ],
            [command("Remove key", "K", lambda: boxes.remove_key(self.number))],
            [
                command("Undo", "Ctrl+Z", boxes.history.undo),
                command("Redo", "Ctrl+Shift+Z", boxes.history.redo),
            ],
        ]
        self.buttons["Save"] = button("Save", self.accept, "primary")
        self.buttons["Cancel"] = button("Cancel", self.reject)
        side = QWidget()
        side.setFixedWidth(260)
        rows = (row(*buttons) for buttons in tools)
        side.setLayout(column(label("Boxes", "heading"), self.list, *rows, self.solid))
        player = column(self.canvas, self.transport)
        player.setStretch(0, 1)
        foot = row(
            column(self.status, self.warning, spacing=0),
            self.buttons["Cancel"],
            self.buttons["Save"],
        )
        foot.setStretch(0, 1)
        whole = column(row(player, side, spacing=14), foot, margin=14, spacing=12)
        whole.setStretch(0, 1)
        self.setLayout(whole)

    def _connect(self) -> None:
        self.canvas.drawn.connect(lambda box: self._edit(self.boxes.add, self.number, box))
        self.canvas.moved.connect(lambda box: self._edit(self.boxes.move, self.number, box))
        self.canvas.chosen.connect(self._choose)
        self.canvas.grabbed.connect(self.transport.pause)
        self.list.currentRowChanged.connect(self._choose)
        self.solid.toggled.connect(self._refresh)
        self.transport.arrived.connect(self._show)
        for key, frames in {"Left": -1, "Right": 1, "PgUp": -10, "PgDown": 10}.items():
            QShortcut(QKeySequence(key), self, partial(self.transport.step, frames))
        QShortcut(QKeySequence("Space"), self, self.transport.toggle)

    def _edit(self, action: Callable[..., object], *arguments: object) -> None:
        self.transport.pause()
        self._warn("")
        action(*arguments)
        self._refresh()

    def _choose(self, place: int) -> None:
        if place >= 0:
            self.boxes.chosen = place
            self._refresh()

    def _add_in_middle(self) -> None:
        width, height = self._excerpt.exhibit.index.size
        side = height // 5
        self.boxes.add(self.number, Box((width - side) // 2, (height - side) // 2, side, side))

    def _show(self, number: int, image: QImage | str) -> None:
        self.number = number
        if isinstance(image, str):
            self.canvas.show_message(image)
        else:
            self.canvas.show_image(image, self._excerpt.exhibit.index.size)
        self._refresh()

    def _refresh(self) -> None:
        boxes, mask, idle = self.boxes, self.boxes.mask, self._tracker is None
        shown = boxes.at(self.number)
        if self.number in self._path:
            shown[boxes.chosen] = self._path[self.number]
        self.canvas.show_boxes(shown, boxes.chosen, solid=self.solid.isChecked())
        self.transport.bar.show_mask(mask)
        with QSignalBlocker(self.list):
            if self.list.count() != len(boxes.masks):
                self.list.clear()
                self.list.addItems([f"Box {place + 1}" for place in range(len(boxes.masks))])
            self.list.setCurrentRow(boxes.chosen)
        able = {
            "New box": True,
            "Save": True,
            "Undo": boxes.history.canUndo(),
            "Redo": boxes.history.canRedo(),
            "Remove key": bool(mask and self.number in mask.keys and len(mask.keys) > 1),
            "Track back": boxes.chosen in shown,
            "Track forward": boxes.chosen in shown,
        }
        for text, widget in self.buttons.items():
            widget.setEnabled(text == "Cancel" or (idle and able.get(text, mask is not None)))
        self.buttons["Cancel"].setText("Cancel" if idle else "Stop")
        for view in (self.canvas, self.list, self.transport):
            view.setEnabled(idle)

    def _track(self, way: int) -> None:
        frames = overlap(self.boxes.masks[self.boxes.chosen].frames, self._excerpt.frames)
        self._goal = frames[-1] if way > 0 else frames[0]
        numbers = range(self.number, self._goal + way, way)
        index, path = self._excerpt.exhibit.index, self._path
        first = self.boxes.at(self.number)[self.boxes.chosen]

        def follow(progress: Progress) -> None:
            for number, box in track(index, first, numbers):
                path[number] = box
                progress(len(path) / len(numbers), "Tracking")

        self.status.setText("Tracking. Esc stops it.")
        self._tracker = BackgroundTask(self, follow)
        self._tracker.progressed.connect(self._show_tracked)
        self._tracker.succeeded.connect(self._warn_if_lost)
        self._tracker.failed.connect(self._warn)
        self._tracker.finished.connect(self._finish_tracking)
        self._tracker.start()

    def _show_tracked(self) -> None:
        self.transport.bar.setValue([self.number, *self._path][-1])

    def _warn_if_lost(self) -> None:
        lost = "Tracking stopped here. Go to the next frame, correct the box and track again."
        self._warn("" if self._goal in self._path else lost)

    def _warn(self, words: str) -> None:
        """A warning takes the place of the hint."""
        self.warning.setText(words)
        self.warning.setVisible(bool(words))
        self.status.setText(HINT)
        self.status.setVisible(not words)

    def _finish_tracking(self) -> None:
        self._show_tracked()
        self.boxes.follow(self._path)
        self._tracker, self._path = None, {}
        self._refresh()
        self.canvas.setFocus()
