"""Judging, marking and annotating stretches, with undo and redo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from affray.case import audit
from affray.case.case import Case
from affray.case.records import Mark, MarkKind, Part, new_id
from affray.case.store import Change
from affray.core.errors import AffrayError
from affray.review import tampering
from affray.review.items import Item, Place, mark_item


class Edit(NamedTuple):
    key: str
    before: Mark | None
    after: Mark | None


class UndoStep(NamedTuple):
    """What one key press did."""

    label: str
    edits: list[Edit]


class Verdicts:
    """Each method returns only once its work is on the disk, and otherwise raises."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._done: list[UndoStep] = []
        self._undone: list[UndoStep] = []
        self._mine: dict[str, Mark | None] = {}

    def judge(self, items: Sequence[Item], kind: MarkKind) -> list[Item]:
        """Give items a verdict. A bookmark is added beside each, and leaves it as it is."""
        if kind is MarkKind.BOOKMARK:
            items = [Item(new_id(), kind, "", item.parts) for item in items]
        return self._edit(
            "verdict" if kind is not MarkKind.BOOKMARK else "bookmark", items, kind=kind
        )

    def add(
        self, parts: Sequence[Place], kind: MarkKind, note: str = "", topic: str | None = None
    ) -> Item:
        """Mark out a stretch. If those very frames have a verdict on the topic, it is replaced."""
        topic = "" if kind is MarkKind.BOOKMARK else topic or self._case.records.first_topic
        frames = self._frames(parts)
        twins = (
            mark_item(mark)
            for mark in self._case.refresh().marks.values()
            if (mark.parts, mark.topic) == (frames, topic)
        )
        item = next(twins, Item(new_id(), kind, topic, tuple(parts)))
        label = "bookmark" if kind is MarkKind.BOOKMARK else "verdict"
        return self._edit(label, [item], kind=kind, note=note or item.note)[0]

    def keep(self, hits: Sequence[Item]) -> list[Item]:
        """Save a search's hits as bookmarks."""
        return self._edit("bookmark", hits, kind=MarkKind.BOOKMARK)

    def trim(self, item: Item, parts: Sequence[Place]) -> Item:
        return self._edit("trim", [item], parts=self._frames(parts))[0]

    def set_note(self, items: Sequence[Item], note: str) -> list[Item]:
        return self._edit("note", items, note=note)

    def set_in_sequence(self, items: Sequence[Item], included: bool) -> list[Item]:
        return self._edit("sequence change", items, in_sequence=included)

    def set_slow_repeat(self, items: Sequence[Item], repeated: bool) -> list[Item]:
        return self._edit("sequence change", items, slow_repeat=repeated)

    def toggle_picture(self, views: Sequence[Item], recording: str, time: float) -> list[Item]:
        """Choose the frame on show at a time to stand for the view that holds it, or drop it."""
        index, marks = self._case.index(recording), self._case.refresh().marks
        number = index.frame_on_show(time)
        for item in views:
            mark = marks.get(item.key)
            if mark and any(it.recording == recording and number in it.frames for it in mark.parts):
                picture = Part.of(recording, range(number, number + 1), index)
                others = [it for it in mark.pictures if it[:2] != picture[:2]]
                pictures = others if len(others) < len(mark.pictures) else [*others, picture]
                return self._edit("choice of picture", [item], pictures=tuple(pictures))
        raise AffrayError("That frame is not part of the event. Choose one that is.")

    def link(self, items: Sequence[Item]) -> list[Item]:
        """Say that items are views of one incident. Views already linked to them are included."""
        links = {item.link for item in items} - {None}
        linked = [mark_item(it) for it in self._case.refresh().marks.values() if it.link in links]
        views = {item.key: item for item in [*linked, *items]}
        if len(views) < 2:
            raise AffrayError("Choose two or more views of the incident to link them.")
        return self._edit("link", list(views.values()), link=new_id())

    def unlink(self, items: Sequence[Item]) -> list[Item]:
        return self._edit("unlink", [item for item in items if item.link], link=None)

    def remove(self, items: Sequence[Item]) -> None:
        """Take away verdicts or bookmarks. A flag that one of them answered is open again."""
        with self._case.change() as change:
            marks = [self._latest(change, item) for item in items]
            step = UndoStep("removal", [Edit(mark.id, mark, None) for mark in marks if mark])
            _write(change, step.label, step.edits)
        self._remember(step)

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    def undo(self) -> list[Item]:
        """Take back this window's last step. Returns the items that it touched."""
        return self._reverse("undo", self._done, self._undone)

    def redo(self) -> list[Item]:
        return self._reverse("redo", self._undone, self._done)

    def _edit(self, label: str, items: Sequence[Item], **values: Any) -> list[Item]:
        marks = self._case.records.marks
        # Finding frames may read an index, which must not happen while the case is locked.
        fresh = {it.key: marks.get(it.key) or self._new_mark(it) for it in items}
        with self._case.change() as change:
            if "kind" in values:
                values |= {"author": change.before.details.reviewer, "at": audit.now()}
            edits, results = [], []
            for item in items:
                before = self._latest(change, item)
                results.append(after := replace(before or fresh[item.key], **values))
                if after != before:
                    edits.append(Edit(item.key, before, after))
            _write(change, label, edits)
        self._remember(UndoStep(label, edits))
        return [mark_item(mark) for mark in results]

    def _latest(self, change: Change, item: Item) -> Mark | None:
        """The item's mark. Raises if another window has changed its verdict or note meanwhile."""
        mark = change.before.marks.get(item.key)
        mine = mark == self._mine.get(item.key)
        if mark and not mine and (mark.kind, mark.note) != (item.kind, item.note):
            raise AffrayError(
                f"{mark.author} has just changed this in another window, where it is now "
                f"“{mark.kind.label}”. Nothing was saved here: look again, and repeat if need be."
            )
        return mark

    def _new_mark(self, item: Item) -> Mark:
        parts, author = self._frames(item.parts), self._case.records.details.reviewer
        flagged = parts if item.score is not None or item.topic == tampering.TOPIC else ()
        details = flagged, item.score, item.box, author, audit.now()
        return Mark(item.key, item.kind, item.topic, parts, *details, opinion=item.opinion)

    def _frames(self, parts: Sequence[Place]) -> tuple[Part, ...]:
        if not parts:
            raise AffrayError("Nothing was recorded in that stretch.")
        return tuple(self._case.part(*place) for place in parts)

    def _remember(self, step: UndoStep) -> None:
        if step.edits:
            self._mine |= {edit.key: edit.after for edit in step.edits}
            self._done.append(step)
            self._undone.clear()

    def _reverse(self, action: str, steps: list[UndoStep], opposite: list[UndoStep]) -> list[Item]:
        if not steps:
            return []
        label, edits = steps[-1]
        back = [Edit(key, after, before) for key, before, after in edits]
        with self._case.change() as change:
            if any(change.before.marks.get(edit.key) != edit.before for edit in back):
                steps.pop()
                raise AffrayError(f"Cannot {action} the {label}: it has been changed since.")
            _write(change, f"{action} {label}", back)
        steps.pop()
        opposite.append(UndoStep(label, back))
        self._mine |= {edit.key: edit.after for edit in back}
        return [mark_item(mark) for edit in back if (mark := edit.after or edit.before)]


def _write(change: Change, action: str, edits: Sequence[Edit]) -> None:
    for key, before, after in edits:
        if after:
            change.put(after)
        elif before:
            change.delete(before)
        change.log(action, mark=key, was=_logged(change, before), now=_logged(change, after))


def _logged(change: Change, mark: Mark | None) -> dict[str, Any] | None:
    if mark is None:
        return None
    recordings = change.before.recordings
    if any(part.recording not in recordings for part in mark.parts):
        raise AffrayError("That recording is no longer in the case.")
    parts = [{**it._asdict(), "sha256": recordings[it.recording].sha256} for it in mark.parts]
    return {
        "kind": mark.kind,
        "topic": mark.topic,
        "parts": parts,
        "note": mark.note,
        "link": mark.link,
        "pictures": [[it.recording, it.first] for it in mark.pictures],
        "in_sequence": mark.in_sequence,
        "slow_repeat": mark.slow_repeat,
    }
