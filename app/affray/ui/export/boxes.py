"""The boxes in the redaction editor, with undo and redo."""

from collections.abc import Mapping
from dataclasses import replace
from weakref import proxy

from PySide6.QtGui import QUndoCommand, QUndoStack

from affray.core.geometry import Box
from affray.export.exhibit import Excerpt
from affray.export.redaction import Mask, overlap
from affray.export.tracking import fewest_keys


class Boxes:
    """Edits apply to the chosen box. Boxes elsewhere in the recording are kept as they are."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._frames = excerpt.frames
        self._elsewhere = [
            it for it in excerpt.exhibit.masks if not overlap(it.frames, self._frames)
        ]
        self.masks = [mask.seen_over(self._frames) for mask in excerpt.masks]
        self.chosen = len(self.masks) - 1
        self.history = QUndoStack()

    @property
    def mask(self) -> Mask | None:
        return self.masks[self.chosen] if self.masks else None

    @property
    def edited(self) -> bool:
        return not self.history.isClean()

    def everything(self) -> list[Mask]:
        return self._elsewhere + self.masks

    def at(self, number: int) -> dict[int, Box]:
        return {place: box for place, it in enumerate(self.masks) if (box := it.box_at(number))}

    def add(self, number: int, box: Box) -> None:
        """A new box is on every frame until the reviewer says otherwise."""
        self._set([*self.masks, Mask({number: box}, self._frames, self._frames)], len(self.masks))

    def move(self, number: int, box: Box) -> None:
        self.follow({number: box})

    def follow(self, path: Mapping[int, Box]) -> None:
        if self.mask and path:
            self._change(self.mask.with_keys(fewest_keys(path)))

    def remove_key(self, number: int) -> None:
        if self.mask and len(self.mask.keys) > 1:
            self._change(self.mask.without_key(number))

    def start_at(self, number: int) -> None:
        if mask := self.mask:
            self._change(replace(mask, frames=range(number, max(mask.frames.stop, number + 1))))

    def end_at(self, number: int) -> None:
        if mask := self.mask:
            self._change(replace(mask, frames=range(min(mask.frames.start, number), number + 1)))

    def delete(self) -> None:
        if self.masks:
            self._set(
                self.masks[: self.chosen] + self.masks[self.chosen + 1 :], len(self.masks) - 2
            )

    def _change(self, mask: Mask) -> None:
        self._set([*self.masks[: self.chosen], mask, *self.masks[self.chosen + 1 :]], self.chosen)

    def _set(self, masks: list[Mask], chosen: int) -> None:
        self.history.push(_BoxEdit(self, masks, chosen))


class _BoxEdit(QUndoCommand):
    """Holds all the boxes, and which one is chosen, from before and after one edit."""

    def __init__(self, boxes: Boxes, masks: list[Mask], chosen: int) -> None:
        super().__init__()
        self._boxes = proxy(boxes)  # weak, since `boxes` owns the stack that owns this command
        self._before = boxes.masks, boxes.chosen
        self._after = masks, chosen

    def undo(self) -> None:
        self._boxes.masks, self._boxes.chosen = self._before

    def redo(self) -> None:
        self._boxes.masks, self._boxes.chosen = self._after
