"""The pointer editor: draw around someone, say who it is, and let the pointer follow them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QWidget
from shiboken6 import isValid

from affray.case.identification import PointerKind
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.core.runs import Runs, overlap, union, within, without
from affray.export.clips import with_leads
from affray.export.exhibit import LEAD_SECONDS
from affray.export.following import follow_person
from affray.export.pointer_drafts import PointerDraft, drafts_on, save_drafts, with_whole_pointers
from affray.export.pointers import NOBODY, Pointer, colour_of, draw_pointers, lettering
from affray.export.redaction import Mask
from affray.export.reel import Reel
from affray.export.tracking import fewest_keys
from affray.review.identifying import LONGEST_LABEL, people_of
from affray.review.items import Place
from affray.review.lanes import Moment
from affray.review.session import Review
from affray.ui.export.redacting import DEFAULT_STYLE
from affray.ui.identify.frames import FrameDialog, position_of
from affray.ui.identify.names import name_box
from affray.ui.messages import ask, complain, confirm, first_lines
from affray.ui.player.decoder import to_image
from affray.ui.tasks import BackgroundTask, run_task
from affray.ui.widgets import choice, column, label, row
from affray.workflows.exporting import case_excerpts, case_exhibit

HINT = (
    "Drag around someone to point at them on this frame, then F follows them. Or go on a few "
    "frames and drag the dashed box: the pointer glides there. Play it through before you save."
)
LOST = (
    "Following stopped here. If the pointer is still on them, press F again. If not, go on a few "
    "frames and drag the dashed box onto them."
)
PASSAGE = 5.0  # seconds either side of the frame, if no stretch is chosen there


def edit_pointers(parent: QWidget, review: Review, moment: Moment, places: Sequence[Place]) -> None:
    """On the chosen stretch if the playhead is at it, or else around the playhead."""

    def is_near(place: Place) -> bool:
        start, end = place.span.start - LEAD_SECONDS, place.span.end + LEAD_SECONDS
        return place.recording == moment.recording and start <= moment.time < end

    def work(progress: Progress) -> tuple[Reel, int]:
        shot = case_exhibit(review, moment.recording, progress, pointers=True).at(moment.time)
        excerpts = [shot.widened(PASSAGE, PASSAGE)]
        if any(map(is_near, places)):
            excerpts = with_leads(case_excerpts(review, places, pointers=True), DEFAULT_STYLE)
        lettering("")  # reads the computer's fonts, which would stall the window
        reel = Reel(map(with_whole_pointers, excerpts), review.refresh())
        return reel, position_of(reel, moment.recording, shot.frames.start)

    def edit(loaded: tuple[Reel, int]) -> None:
        if isValid(parent):
            PointerEditor(parent, review, *loaded).open()

    run_task(parent, "Opening the pointer editor", work, edit)


class PointerEditor(FrameDialog):
    """A pointer is only ever on frames where it was put, followed or made to glide."""

    def __init__(self, parent: QWidget, review: Review, reel: Reel, position: int) -> None:
        super().__init__(parent, "Pointers", reel, position)
        self._case = review.case
        self.drafts = self._saved = tuple(drafts_on(reel).values())
        self._chosen, self._drawing = -1, False
        self._history: list[tuple[tuple[PointerDraft, ...], int]] = []
        self._tracker: BackgroundTask | None = None
        self._path: dict[int, Box] = {}  # what the tracker has found so far
        self._goal = 0
        self._unseen: Runs = ()  # positions that were followed, and not shown since
        self.list = QListWidget()
        self.list.setAccessibleName("Pointers")
        self.kind = choice("Kind", [(kind.capitalize(), kind) for kind in PointerKind])
        self.person = name_box(review.case.records)
        self.wording = QLineEdit(maxLength=LONGEST_LABEL, placeholderText="Such as: with a bottle")
        self._lay_out()
        self._connect()
        self.transport.bar.setToolTip(
            "Blue: the chosen pointer. Amber: followed, and not yet seen."
        )
        self.status.setText(HINT)

    @property
    def draft(self) -> PointerDraft | None:
        return self.drafts[self._chosen] if self._chosen >= 0 else None

    def accept(self) -> None:
        self._describe()
        unseen = union(run for it in self.drafts for run in within(self._unseen, it.path.frames))
        if not unseen:
            self._save()
            return
        stretches = first_lines([it.full_description for it in self.reel.excerpts(unseen)])
        question = (
            f"A pointer can pass to the wrong person, and you have not seen these:\n\n{stretches}"
        )
        answers: dict[str, Callable[[], object]] = {
            "Play them": partial(self._play_from, unseen[0].start),
            "Save anyway": self._save,
        }
        ask(self, "Save", question, answers)

    def reject(self) -> None:
        if self._tracker:
            self._tracker.cancel()
        elif self.drafts != self._saved:
            discard = partial(self.done, QDialog.DialogCode.Rejected)
            confirm(self, "Discard the changes to the pointers?", "Discard", discard)
        else:
            super().reject()

    def refresh(self) -> None:
        drafts, draft, idle = list(self.drafts), self.draft, self._tracker is None
        if draft and (box := self._path.get(self.position)):
            drafts[self._chosen] = replace(draft, path=draft.path.with_keys({self.position: box}))
        boxes = {n: box for n, it in enumerate(drafts) if (box := it.path.box_at(self.position))}
        if within_reach := self._nearest_box():
            boxes.setdefault(self._chosen, within_reach)
        self.canvas.show_boxes({} if self._drawing else boxes, self._chosen, solid=False)
        if self.pixels is not None:
            size = self.exhibit.index.size
            drawn = draw_pointers(self.pixels, self._drawn(drafts), self.position, Box(0, 0, *size))
            self.canvas.show_image(to_image(drawn), size)
            self._unseen = without(self._unseen, [range(self.position, self.position + 1)])
        seen = without([self.reel.positions], self._unseen)
        self.transport.bar.show_marks(draft.path if draft else None, seen, ())
        on_show = bool(draft and self.position in draft.path.frames)
        able = {
            "Follow back": on_show,
            "Follow forward": on_show,
            "Starts here": bool(within_reach),
            "Ends here": bool(within_reach),
            "Delete": bool(draft),
            "Undo": bool(self._history),
        }
        for text, widget in self.buttons.items():
            widget.setEnabled(text == "Cancel" or (idle and able.get(text, True)))
        self.buttons["Cancel"].setText("Cancel" if idle else "Stop")
        for part in (self.canvas, self.list, self.transport, self.kind, self.person, self.wording):
            part.setEnabled(idle)

    def _save(self) -> None:
        try:
            save_drafts(self._case, self.reel, self.drafts)
        except AffrayError as error:
            complain(self, str(error), "Not saved")
        else:
            super().accept()

    def _play_from(self, position: int) -> None:
        self.transport.pause()
        self.transport.bar.setValue(max(position - 1, self.reel.view_at(position).start))
        self.transport.toggle()

    def _lay_out(self) -> None:
        fields = QFormLayout()
        for name, widget in {
            "Kind": self.kind,
            "Person": self.person,
            "Words": self.wording,
        }.items():
            widget.setAccessibleName(name)
            fields.addRow(label(name, "muted"), widget)
        command = self.command
        side = column(
            label("Pointers", "heading"),
            self.list,
            fields,
            row(
                command("Follow back", "B", partial(self._follow, -1)),
                command("Follow forward", "F", partial(self._follow, 1)),
            ),
            row(command("Starts here", "I", self._start), command("Ends here", "O", self._end)),
            row(
                command("New", "N", self._begin_another),
                command("Delete", "Del", self._delete),
                command("Undo", "Ctrl+Z", self._undo),
            ),
        )
        self.lay_out(side, {"Save": self.accept})
        self._show_drafts()

    def _connect(self) -> None:
        self.canvas.drawn.connect(self._draw)
        self.canvas.moved.connect(lambda box: self._set_keys({self.position: box}))
        self.canvas.chosen.connect(self._choose)
        self.list.currentRowChanged.connect(self._go_to)
        self.kind.activated.connect(self._describe)
        self.person.activated.connect(self._describe)
        for line in filter(None, [self.person.lineEdit(), self.wording]):
            line.editingFinished.connect(self._describe)
            line.returnPressed.connect(self.canvas.setFocus)

    def _drawn(self, drafts: Sequence[PointerDraft]) -> list[Pointer]:
        """New people have the colours that saving will give them."""
        places = {it.person_name.casefold(): it.place for it in people_of(self._case.records)}
        for name in filter(None, (it.name.casefold() for it in drafts)):
            places.setdefault(name, max(places.values(), default=-1) + 1)
        return [
            Pointer(it.kind, it.path, it.name, it.wording, colour)
            for it in drafts
            for colour in [colour_of(places[it.name.casefold()]) if it.name else NOBODY]
        ]

    def _nearest_box(self) -> Box | None:
        """The chosen pointer's, here or at its nearer end. None across a break in the footage."""
        if not (self.draft and overlap(self.draft.path.frames, self.reel.view_at(self.position))):
            return None
        frames = self.draft.path.frames
        return self.draft.path.box_at(min(max(self.position, frames[0]), frames[-1]))

    def _show_drafts(self) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            for it in self.drafts:
                words = [it.kind.capitalize(), it.name, it.wording]
                self.list.addItem("  ·  ".join(filter(None, words)))
            self.list.setCurrentRow(self._chosen)
        if draft := self.draft:
            self.kind.setCurrentIndex(list(PointerKind).index(draft.kind))
            self.person.setCurrentText(draft.name)
            self.wording.setText(draft.wording)
        self.refresh()

    def _choose(self, place: int) -> None:
        self._chosen, self._drawing = place, False
        self._show_drafts()

    def _go_to(self, place: int) -> None:
        self._choose(place)
        if self.draft and self.position not in self.draft.path.frames:
            self.transport.bar.setValue(self.draft.path.frames.start)

    def _set(self, drafts: Sequence[PointerDraft], chosen: int) -> None:
        self.transport.pause()
        self._history.append((self.drafts, self._chosen))
        self.drafts = tuple(drafts)
        self.status.setText(HINT)
        self._choose(chosen)

    def _change(self, draft: PointerDraft) -> None:
        if draft != self.draft:
            place = self._chosen
            self._set([*self.drafts[:place], draft, *self.drafts[place + 1 :]], place)

    def _undo(self) -> None:
        self.drafts, chosen = self._history.pop()
        self._choose(chosen)

    def _described(self, path: Mask) -> PointerDraft:
        name, wording = " ".join(self.person.currentText().split()), self.wording.text().strip()
        return PointerDraft(PointerKind(self.kind.currentData()), path, name, wording)

    def _describe(self) -> None:
        if self.draft:
            self._change(self._described(self.draft.path))

    def _draw(self, box: Box) -> None:
        """A second pointer does not take over the first one's name."""
        draft = self._described(Mask({self.position: box}, range(self.position, self.position + 1)))
        draft = replace(draft, name="", wording="") if self.draft else draft
        self._set([*self.drafts, draft], len(self.drafts))

    def _begin_another(self) -> None:
        """The next drag draws a pointer, even inside another's box, where it would move that."""
        self._clear_fields()
        self._drawing, self._chosen = True, -1
        self._show_drafts()
        self.status.setText("Drag around what the new pointer is to point at.")

    def _clear_fields(self) -> None:
        self.person.setCurrentText("")
        self.wording.clear()

    def _delete(self) -> None:
        self._set([it for place, it in enumerate(self.drafts) if place != self._chosen], -1)
        self._clear_fields()

    def _set_keys(self, keys: Mapping[int, Box]) -> None:
        if self.draft and keys:
            self._change(replace(self.draft, path=self.draft.path.with_keys(fewest_keys(keys))))

    def _start(self) -> None:
        if self.draft:
            self._limit(self.draft, self.position, max(self.draft.path.frames[-1], self.position))

    def _end(self) -> None:
        if self.draft:
            self._limit(self.draft, min(self.draft.path.frames[0], self.position), self.position)

    def _limit(self, draft: PointerDraft, first: int, last: int) -> None:
        """Keys outside go, so that the pointer does not glide towards a place that was cut off."""
        frames = range(first, last + 1)
        self._change(replace(draft, path=replace(draft.path, frames=frames).within(frames)))

    def _follow(self, way: int) -> None:
        self.transport.pause()
        reel, path, first = self.reel, self._path, self._nearest_box()
        assert first is not None
        self._goal = reel.view_at(self.position)[-1 if way > 0 else 0]
        positions = range(self.position, self._goal + way, way)

        def follow(progress: Progress) -> None:
            for position, box in follow_person(reel, first, positions):
                path[position] = box
                progress(len(path) / len(positions), "Following")

        self.status.setText("Following. Esc stops it.")
        self._tracker = BackgroundTask(self, follow)
        self._tracker.progressed.connect(self._show_followed)
        self._tracker.failed.connect(self._complain)
        self._tracker.finished.connect(self._finish_following)
        self._tracker.start()
        self.refresh()

    def _show_followed(self) -> None:
        self.transport.bar.setValue([self.position, *self._path][-1])

    def _finish_following(self) -> None:
        self._show_followed()
        path, self._tracker, self._path = self._path, None, {}
        self._unseen = union([*self._unseen, *(range(it, it + 1) for it in [*path][1:])])
        self._set_keys(path)
        self.status.setText(HINT if self._goal in path else LOST)
        self.refresh()
        self.canvas.setFocus()

    def _complain(self, message: str) -> None:
        complain(self, message)
