"""The boxes and muted stretches in the redaction editor, with undo and redo."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import proxy

from PySide6.QtGui import QUndoCommand, QUndoStack

from affray.core.geometry import Box
from affray.core.runs import Runs, overlap, union, without
from affray.export.redaction import Mask
from affray.export.reel import Marking, Reel
from affray.export.tracking import fewest_keys


class _BoxesState(NamedTuple):
    marking: Marking
    view: range
    chosen: int  # among all the reel's masks, or -1


class Boxes:
    """Edits apply to the chosen box, which is one of the current view's. Frames are positions."""

    def __init__(self, reel: Reel) -> None:
        self.state = _BoxesState(reel.marking(), range(0), -1)
        self.history = QUndoStack()

    @property
    def marking(self) -> Marking:
        return self.state.marking

    @property
    def view(self) -> range:
        return self.state.view

    @property
    def chosen(self) -> int:
        return self.state.chosen

    @property
    def mask(self) -> Mask | None:
        return self.marking.masks[self.chosen] if self.chosen >= 0 else None

    @property
    def edited(self) -> bool:
        return not self.history.isClean()

    def in_view(self) -> list[int]:
        return _in_view(self.marking.masks, self.view)

    def at(self, position: int) -> dict[int, Box]:
        return _at(self.marking.masks, position)

    def spared_at(self, position: int) -> dict[int, Box]:
        return _at(self.marking.spared, position)

    def is_muted(self, position: int) -> bool:
        return any(position in run for run in self.marking.muted)

    def enter(self, view: range) -> None:
        if view != self.view:
            chosen = max(_in_view(self.marking.masks, view), default=-1)
            self.state = _BoxesState(self.marking, view, chosen)

    def choose(self, place: int) -> None:
        self.state = self.state._replace(chosen=place)

    def add(self, position: int, box: Box) -> None:
        """A new box is on every frame of the view until the reviewer says otherwise."""
        masks = self.marking.masks
        self._set_masks((*masks, Mask({position: box}, self.view)), len(masks))

    def add_found(self, found: Sequence[Mask]) -> None:
        """What a search of the whole view gave, with frames numbered from the view's start."""
        marking, view = self.marking, self.view
        masks = (*marking.masks, *(mask.shifted(view.start) for mask in found))
        self._set(marking._replace(masks=masks, searched=(*marking.searched, view)), -1)

    def spare(self, place: int, start: int = 0) -> None:
        """Take a box off someone who is to stay visible, from a position on."""
        masks, taken = _take(self.marking.masks, place, start)
        self._set(self.marking._replace(masks=masks, spared=(*self.marking.spared, taken)), -1)

    def hide_again(self, place: int, start: int = 0) -> None:
        spared, taken = _take(self.marking.spared, place, start)
        self._set(self.marking._replace(masks=(*self.marking.masks, taken), spared=spared), -1)

    def move(self, position: int, box: Box) -> None:
        self.follow({position: box})

    def follow(self, path: Mapping[int, Box]) -> None:
        if self.mask and path:
            self._change(self.mask.with_keys(fewest_keys(path)))

    def remove_key(self, position: int) -> None:
        if self.mask and len(self.mask.keys) > 1:
            self._change(self.mask.without_key(position))

    def start_at(self, position: int) -> None:
        if mask := self.mask:
            self._change(replace(mask, frames=range(position, max(mask.frames.stop, position + 1))))

    def end_at(self, position: int) -> None:
        if mask := self.mask:
            frames = range(min(mask.frames.start, position), position + 1)
            self._change(replace(mask, frames=frames))

    def delete(self) -> None:
        if self.mask:
            masks = self.marking.masks[: self.chosen] + self.marking.masks[self.chosen + 1 :]
            self._set_masks(masks, max(_in_view(masks, self.view), default=-1))

    def mute_from(self, position: int) -> None:
        """To the end of the view, so that a stretch which is never ended hides too much."""
        self._set_muted(union([*self.marking.muted, range(position, self.view.stop)]))

    def unmute_from(self, position: int) -> None:
        """To the end of the muted stretch that holds `position`."""
        rest = [range(position, run.stop) for run in self.marking.muted if position in run]
        self._set_muted(without(self.marking.muted, [overlap(it, self.view) for it in rest]))

    def _change(self, mask: Mask) -> None:
        masks = self.marking.masks
        self._set_masks((*masks[: self.chosen], mask, *masks[self.chosen + 1 :]), self.chosen)

    def _set_masks(self, masks: tuple[Mask, ...], chosen: int) -> None:
        self._set(self.marking._replace(masks=masks), chosen)

    def _set_muted(self, muted: Runs) -> None:
        self._set(self.marking._replace(muted=muted), self.chosen)

    def _set(self, marking: Marking, chosen: int) -> None:
        self.history.push(_BoxEdit(self, _BoxesState(marking, self.view, chosen)))


def _at(masks: Sequence[Mask], position: int) -> dict[int, Box]:
    return {place: box for place, mask in enumerate(masks) if (box := mask.box_at(position))}


def _take(masks: tuple[Mask, ...], place: int, start: int) -> tuple[tuple[Mask, ...], Mask]:
    """The masks less the part of one from `start` on, and that part."""
    mask = masks[place]
    earlier = [mask.within(range(start))] if start > mask.frames.start else []
    taken = mask.within(range(start, mask.frames.stop))
    return (*masks[:place], *earlier, *masks[place + 1 :]), taken


def _in_view(masks: tuple[Mask, ...], view: range) -> list[int]:
    return [place for place, mask in enumerate(masks) if overlap(mask.frames, view)]


class _BoxEdit(QUndoCommand):
    """Holds the whole state from before and after one edit, with the view that it was made in."""

    def __init__(self, boxes: Boxes, after: _BoxesState) -> None:
        super().__init__()
        self._boxes = proxy(boxes)  # weak, since `boxes` owns the stack that owns this command
        self._before, self._after = boxes.state, after

    def undo(self) -> None:
        self._boxes.state = self._before

    def redo(self) -> None:
        self._boxes.state = self._after
