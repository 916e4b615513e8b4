"""The redaction editor: draw a box, let it follow, and correct it where it strays."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QPushButton, QWidget

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.core.runs import Runs, union, without
from affray.export.finding import Hiding, find_masks
from affray.export.redaction import Mask, uncovered
from affray.export.reel import Reel
from affray.export.tracking import track
from affray.review.redacting import save_edits
from affray.review.session import Review
from affray.ui.export.boxes import Boxes
from affray.ui.export.canvas import Canvas
from affray.ui.export.hiding import HideDialog
from affray.ui.export.transport import Transport
from affray.ui.export.view_list import ViewList
from affray.ui.messages import ask, complain, confirm, first_lines
from affray.ui.player.decoder import Shot
from affray.ui.tasks import BackgroundTask, main_window
from affray.ui.widgets import ElidedLabel, button, column, label, row

HINT = (
    "Drag to draw a box. Moving it on another frame sets a key, and the box moves smoothly "
    "between keys. Play every view: saving clears the frames that you have seen for export."
)
PICKING_HINT = (
    "Click each box that covers someone who stays visible, or a green one to fill it again. "
    "Shift+click acts from this frame on. V goes back to correcting boxes. Then play the view."
)
OVERTAKEN = (
    "Your boxes are saved. Another window changed a box while you worked, so you have not "
    "cleared the frames that it was on. Open them again to see them as they are now."
)


class Editor(QDialog):
    def __init__(self, parent: QWidget, review: Review, reel: Reel) -> None:
        super().__init__(parent)
        self.setWindowTitle("Redact")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 660)
        self._review, self.reel = review, reel
        self.boxes = Boxes(reel)
        self._seen: Runs = ()  # the positions that have been on the screen, as they now are
        self._still_cleared = reel.cleared
        self.position = (self._unchecked() or [reel.positions])[0].start  # of the frame on show
        self.boxes.enter(reel.view_at(self.position))
        self._task: BackgroundTask | None = None
        self._path: dict[int, Box] = {}  # what the tracker has found so far
        self._goal = 0
        self._searched = range(0)  # the view in which people are being found
        self.heading = ElidedLabel(role="heading")
        self.canvas = Canvas()
        self.transport = Transport(reel, self.position)
        self.views = ViewList(reel)
        self.list = QListWidget()
        self.list.setAccessibleName("Boxes")
        self.solid = QCheckBox("Show as exported")
        self.picking = QCheckBox("Click who stays visible")
        self.picking.setToolTip("V")
        self.status = label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self._lay_out()
        self._connect()
        self._warn("")
        self._refresh()
        self.canvas.setFocus()

    def accept(self) -> None:
        """Frames that were never on the screen are cleared only if the reviewer says so."""
        self.transport.pause()
        if not (unseen := self._unchecked()):
            self._save(())
            return
        stretches = [it.full_description for it in self.reel.excerpts(unseen)]
        question = (
            "You have not seen these frames with their boxes as they now are:\n\n"
            f"{first_lines(stretches)}\n\n"
            "A frame that is cleared can be exported, with whatever its boxes leave uncovered."
        )
        answers = {
            "Show them": partial(self.transport.bar.setValue, unseen[0].start),
            "Clear only what I saw": partial(self._save, ()),
            "Clear them unseen": partial(self._save, unseen),
        }
        ask(self, "Save", question, answers)

    def reject(self) -> None:
        if self._task:
            self._task.cancel()
            self._warn("")
        elif self.boxes.edited:
            discard = partial(self.done, QDialog.DialogCode.Rejected)
            confirm(self, "Discard the changes? Nothing will be cleared.", "Discard", discard)
        else:
            super().reject()

    def done(self, result: int) -> None:
        self.transport.stop()
        super().done(result)

    def _save(self, unseen: Runs) -> None:
        edits = self.reel.edits(self.boxes.marking, self._seen, unseen)
        try:
            whole = save_edits(self._review.case, edits, self.reel.board.inputs.records)
        except AffrayError as error:
            complain(self, str(error))
            return
        if not whole:
            complain(main_window(self), OVERTAKEN)
        super().accept()

    def _unchecked(self) -> Runs:
        return without([self.reel.positions], [*self._still_cleared, *self._seen])

    def _lay_out(self) -> None:
        def command(text: str, key: str, action: Callable[[], object]) -> QPushButton:
            widget = self.buttons[text] = button(text, lambda: self._edit(action))
            QShortcut(QKeySequence(key), self, widget.click)  # a button's own shortcut clicks late
            widget.setToolTip(key)
            return widget

        boxes = self.boxes
        tools = [
            [command("Hide everyone…", "H", lambda: HideDialog(self, self._find_people).open())],
            [
                command("New box", "N", self._add_in_middle),
                command("Delete box", "Del", boxes.delete),
            ],
            [
                command("Track back", "B", lambda: self._track(-1)),
                command("Track forward", "F", lambda: self._track(1)),
            ],
            [
                command("Starts here", "I", lambda: boxes.start_at(self.position)),
                command("Ends here", "O", lambda: boxes.end_at(self.position)),
            ],
            [command("Remove key", "K", lambda: boxes.remove_key(self.position))],
            [
                command("Mute from here", "M", lambda: boxes.mute_from(self.position)),
                command("Sound from here", "U", lambda: boxes.unmute_from(self.position)),
            ],
            [
                command("Undo", "Ctrl+Z", boxes.history.undo),
                command("Redo", "Ctrl+Shift+Z", boxes.history.redo),
            ],
        ]
        self.buttons["Save"] = button("Save", self.accept, "primary")
        self.buttons["Cancel"] = button("Cancel", self.reject)
        side = QWidget()
        side.setFixedWidth(290)
        rows = (row(*buttons) for buttons in tools)
        lists = label("Views", "heading"), self.views, label("Boxes", "heading"), self.list
        side.setLayout(column(*lists, *rows, self.picking, self.solid))
        player = column(self.heading, self.canvas, self.transport)
        player.setStretchFactor(self.canvas, 1)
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
        self.canvas.drawn.connect(lambda box: self._edit(self.boxes.add, self.position, box))
        self.canvas.moved.connect(lambda box: self._edit(self.boxes.move, self.position, box))
        self.canvas.chosen.connect(self._choose)
        self.canvas.spared.connect(partial(self._pick, self.boxes.spare))
        self.canvas.hidden_again.connect(partial(self._pick, self.boxes.hide_again))
        self.picking.toggled.connect(lambda: self._edit(self.canvas.setFocus))
        QShortcut(QKeySequence("V"), self, self.picking.click)
        self.canvas.grabbed.connect(self.transport.pause)
        self.list.currentRowChanged.connect(lambda row: self._choose(self.boxes.in_view()[row]))
        self.views.picked.connect(self._go_to)
        self.solid.toggled.connect(self._refresh)
        self.transport.arrived.connect(self._show)
        for key, frames in {"Left": -1, "Right": 1, "PgUp": -10, "PgDown": 10}.items():
            QShortcut(QKeySequence(key), self, partial(self.transport.step, frames))
        QShortcut(QKeySequence("Space"), self, self.transport.toggle)

    def _edit(self, action: Callable[..., object], *arguments: object) -> None:
        self.transport.pause()
        self._warn("")
        self._apply(partial(action, *arguments))
        if self.position not in self.boxes.view:  # an edit in another view was undone
            self._go_to(self.boxes.view.start)
        self._refresh()

    def _apply(self, edit: Callable[[], object]) -> None:
        """Frames have to be seen again where an edit moves or removes a box, or finds people."""
        before = self.boxes.marking
        edit()
        after, on_show = self.boxes.marking, range(self.position, self.position + 1)
        changed = [*uncovered(before.masks, after.masks), *after.searched[len(before.searched) :]]
        self._seen = without(self._seen, without(changed, [on_show]))
        self._still_cleared = without(self.reel.still_cleared(after.masks), after.searched)

    def _pick(self, change: Callable[[int, int], None], place: int, onward: bool) -> None:
        self._edit(change, place, self.position if onward else 0)

    def _go_to(self, position: int) -> None:
        self.transport.pause()
        self.transport.bar.setValue(position)
        self.canvas.setFocus()

    def _choose(self, place: int) -> None:
        self.boxes.choose(place)
        self._refresh()

    def _add_in_middle(self) -> None:
        width, height = self.reel.piece_at(self.position).excerpt.exhibit.index.size
        side = height // 5
        self.boxes.add(self.position, Box((width - side) // 2, (height - side) // 2, side, side))

    def _show(self, position: int, shot: Shot | str) -> None:
        self.position = position
        self.boxes.enter(self.reel.view_at(position))
        if isinstance(shot, str):
            self.canvas.show_message(shot)
        else:
            self.canvas.show_image(shot.image, shot.size)
            self._seen = union([*self._seen, range(position, position + 1)])
        self._refresh()

    def _refresh(self) -> None:
        boxes, shown = self.boxes, self.boxes.at(self.position)
        if self.position in self._path:
            shown[boxes.chosen] = self._path[self.position]
        exhibit = self.reel.piece_at(self.position).excerpt.exhibit
        muted = "muted" * boxes.is_muted(self.position)
        words = filter(None, [exhibit.camera, exhibit.index.path.name, muted])
        self.heading.setText("  ·  ".join(words))
        self.canvas.show_spared(boxes.spared_at(self.position), picking=self.picking.isChecked())
        self.canvas.show_boxes(shown, boxes.chosen, solid=self.solid.isChecked())
        checked = union([*self._still_cleared, *self._seen])
        self.transport.bar.show_marks(boxes.mask, checked, boxes.marking.muted)
        self.views.show_progress(boxes.view, checked)
        listed = boxes.in_view()
        with QSignalBlocker(self.list):
            if self.list.count() != len(listed):
                self.list.clear()
                self.list.addItems([f"Box {row + 1}" for row in range(len(listed))])
            self.list.setCurrentRow(listed.index(boxes.chosen) if boxes.mask else -1)
        self._enable(has_sound=bool(exhibit.index.format.sound))

    def _enable(self, *, has_sound: bool) -> None:
        boxes, mask, idle = self.boxes, self.boxes.mask, self._task is None
        on_show = bool(mask and self.position in mask.frames)
        able = {
            "Hide everyone…": True,
            "New box": True,
            "Save": True,
            "Undo": boxes.history.canUndo(),
            "Redo": boxes.history.canRedo(),
            "Remove key": bool(mask and self.position in mask.keys and len(mask.keys) > 1),
            "Track back": on_show,
            "Track forward": on_show,
            "Mute from here": has_sound and not boxes.is_muted(self.position),
            "Sound from here": boxes.is_muted(self.position),
        }
        for text, widget in self.buttons.items():
            widget.setEnabled(text == "Cancel" or (idle and able.get(text, mask is not None)))
        self.buttons["Cancel"].setText("Cancel" if idle else "Stop")
        for view in (self.canvas, self.views, self.list, self.picking, self.transport):
            view.setEnabled(idle)

    def _track(self, way: int) -> None:
        frames = self.boxes.marking.masks[self.boxes.chosen].frames
        self._goal = frames[-1] if way > 0 else frames[0]
        positions = range(self.position, self._goal + way, way)
        reel, path = self.reel, self._path
        first = self.boxes.at(self.position)[self.boxes.chosen]

        def follow(progress: Progress) -> None:
            for position, box in track(reel, first, positions):
                path[position] = box
                progress(len(path) / len(positions), "Tracking")

        self.status.setText("Tracking. Esc stops it.")
        self._start(follow, self._show_tracked, self._warn_if_lost)

    def _find_people(self, hiding: Hiding) -> None:
        self._searched = self.boxes.view
        work = partial(find_masks, self.reel.excerpts([self._searched]), hiding)
        self._show_search(0.0)
        self._start(work, self._show_search, self._add_found)
        self._refresh()

    def _show_search(self, done: float) -> None:
        self.status.setText(f"Finding people: {done:.0%}. Esc stops it.")

    def _add_found(self, found: list[Mask]) -> None:
        if found:
            self.boxes.enter(self._searched)
            self.picking.setChecked(True)
            self._edit(self.boxes.add_found, found)
        else:
            self._warn("The network found nobody in this view. Play it, and box anyone by hand.")

    def _start(
        self,
        work: Callable[[Progress], object],
        progressed: Callable[..., None],
        succeeded: Callable[..., None],
    ) -> None:
        self._task = BackgroundTask(self, work)
        self._task.progressed.connect(progressed)
        self._task.succeeded.connect(succeeded)
        self._task.failed.connect(self._warn)
        self._task.finished.connect(self._finish_task)
        self._task.start()

    def _show_tracked(self) -> None:
        self.transport.bar.setValue([self.position, *self._path][-1])

    def _warn_if_lost(self) -> None:
        lost = "Tracking stopped here. Go to the next frame, correct the box and track again."
        self._warn("" if self._goal in self._path else lost)

    def _warn(self, words: str) -> None:
        """A warning takes the place of the hint."""
        self.warning.setText(words)
        self.warning.setVisible(bool(words))
        self.status.setText(PICKING_HINT if self.picking.isChecked() else HINT)
        self.status.setVisible(not words)

    def _finish_task(self) -> None:
        self._show_tracked()
        self._apply(partial(self.boxes.follow, self._path))
        self._task, self._path = None, {}
        self._warn(self.warning.text())
        self._refresh()
        self.canvas.setFocus()
