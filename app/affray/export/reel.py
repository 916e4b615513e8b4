"""What one sitting in the redaction editor covers, and the edits that it comes to.

Excerpts of several files and cameras are laid end to end, and a position counts frames along them.
The editor works in positions alone, so a box can cross a file join. Nothing off the reel changes.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from affray.case.redactions import RedactionEdit, Redactions, SavedMask
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.runs import Runs, overlap, shifted, union, within, without
from affray.export.exhibit import Excerpt, merged
from affray.export.redaction import Mask, uncovered
from affray.review.board import Board
from affray.review.redacting import redactions_of

LONGEST_JOIN = 3.0  # seconds between two files of a camera, across which a box carries on


@dataclass(frozen=True)
class Piece:
    """An excerpt's place on a reel."""

    excerpt: Excerpt
    positions: range
    saved: Redactions  # of its recording, when the reel was made

    @property
    def offset(self) -> int:
        """A frame's position, less its number."""
        return self.positions.start - self.excerpt.frames.start

    def placed(self, frames: Iterable[range]) -> Runs:
        return tuple(shifted(run, self.offset) for run in within(frames, self.excerpt.frames))

    def frames(self, positions: Iterable[range]) -> Runs:
        return tuple(shifted(run, -self.offset) for run in within(positions, self.positions))

    def cut(self, masks: Iterable[Mask]) -> list[Mask]:
        """What lies on this piece of some masks, by frame number instead of position."""
        here = (mask for mask in masks if overlap(mask.frames, self.positions))
        return [mask.cut(self.positions, self.excerpt.frames.start) for mask in here]

    @cached_property
    def saved_masks(self) -> dict[SavedMask, Mask]:
        """The part of each saved box that lies on this piece, by frame number."""
        shape, frames = self.excerpt.exhibit.index.shape, self.excerpt.frames
        here = (box for box in self.saved.boxes if overlap(box.frames, frames))
        return {box: Mask.load(box, shape).within(frames) for box in here}

    def uncovered_by(self, masks: Iterable[Mask]) -> Runs:
        """The frames on which a saved box would move or go, if these masks were saved."""
        return uncovered(self.saved_masks.values(), self.cut(masks))


class Marking(NamedTuple):
    """What is hidden on a reel, by position."""

    masks: tuple[Mask, ...]
    muted: Runs
    spared: tuple[Mask, ...] = ()  # boxes of people who stay visible. They are not saved
    searched: tuple[range, ...] = ()  # the view of each search for people, which ends its clearing


class Reel:
    def __init__(self, excerpts: Iterable[Excerpt], board: Board) -> None:
        self.board = board
        ordered = _in_order([run for it in merged(excerpts) for run in it.readable()], board)
        if not ordered:
            raise AffrayError("This stretch is damaged, and has no frame to redact.")
        edges = list(accumulate((len(excerpt.frames) for excerpt in ordered), initial=0))
        self.pieces = [
            Piece(it, range(*ends), redactions_of(board.inputs.records, it.exhibit.recording))
            for it, ends in zip(ordered, pairwise(edges), strict=True)
        ]
        self.positions = range(edges[-1])
        breaks = [
            later.positions.start
            for earlier, later in pairwise(self.pieces)
            if not _runs_on(earlier.excerpt, later.excerpt, board)
        ]
        # A view is one camera's unbroken footage, in one file or several.
        self.views = [range(*ends) for ends in pairwise([0, *breaks, edges[-1]])]
        self.cleared = union(run for it in self.pieces for run in it.placed(it.saved.cleared))
        self.muted = union(run for it in self.pieces for run in it.placed(it.saved.muted))

    def piece_at(self, position: int) -> Piece:
        after = bisect_right(self.pieces, position, key=lambda piece: piece.positions.start)
        return self.pieces[after - 1]

    def view_at(self, position: int) -> range:
        return self.views[bisect_right(self.views, position, key=lambda view: view.start) - 1]

    def excerpts(self, positions: Sequence[range]) -> list[Excerpt]:
        return [
            replace(it.excerpt, frames=run) for it in self.pieces for run in it.frames(positions)
        ]

    def marking(self) -> Marking:
        """What the editor starts from. A box that stops where clearing stopped carries on."""
        masks: list[Mask] = []
        for piece in self.pieces:
            for part in piece.saved_masks.values():
                self._add_or_join(masks, part.shifted(piece.offset))
        return Marking(tuple(map(self._carried_on, masks)), self.muted)

    def still_cleared(self, masks: Sequence[Mask]) -> Runs:
        """The cleared positions on which no saved box has been moved or deleted."""
        changed = (run for it in self.pieces for run in it.placed(it.uncovered_by(masks)))
        return without(self.cleared, changed)

    def edits(self, marking: Marking, seen: Runs, unseen: Runs = ()) -> list[RedactionEdit]:
        """One for each recording. They clear the positions `seen` and `unseen`."""
        by_recording: dict[str, list[Piece]] = {}
        for piece in self.pieces:
            by_recording.setdefault(piece.saved.id, []).append(piece)
        muted, unmuted = without(marking.muted, self.muted), without(self.muted, marking.muted)
        return [
            RedactionEdit(
                recording,
                *_box_changes(pieces, marking.masks),
                withdrawn=union(
                    [
                        *_frames(pieces, marking.searched),
                        *(run for it in pieces for run in it.uncovered_by(marking.masks)),
                    ]
                ),
                cleared=_frames(pieces, [*seen, *unseen]),
                unseen=_frames(pieces, unseen),
                muted=_frames(pieces, muted),
                unmuted=_frames(pieces, unmuted),
            )
            for recording, pieces in by_recording.items()
        ]

    def _add_or_join(self, masks: list[Mask], part: Mask) -> None:
        """A box across a file join is saved in two parts, and edited as one."""
        join = part.frames.start
        if self.piece_at(join).positions.start == join != self.view_at(join).start:
            after = part.pinned()
            for place, mask in enumerate(masks):
                if mask.frames.stop == join:
                    before = mask.pinned()
                    if _same_place(before.keys[join - 1], after.keys[join]):
                        masks[place] = before.with_keys(after.keys)
                        return
        masks.append(part)

    def _carried_on(self, mask: Mask) -> Mask:
        start, stop = mask.frames.start, mask.frames.stop
        for run in without([self.view_at(start)], self.cleared):
            start = run.start if run.stop == mask.frames.start else start
            stop = run.stop if run.start == mask.frames.stop else stop
        longer = range(start, stop)
        return mask if longer == mask.frames else replace(mask.pinned(), frames=longer)


def _in_order(excerpts: Sequence[Excerpt], board: Board) -> list[Excerpt]:
    """By time within each camera. Cameras keep the order in which they first come."""
    cameras = list(dict.fromkeys(excerpt.exhibit.camera for excerpt in excerpts))

    def order(excerpt: Excerpt) -> tuple[int, float]:
        slot = board.timeline.slots[excerpt.exhibit.recording]
        return cameras.index(excerpt.exhibit.camera), slot.offset

    return sorted(excerpts, key=order)


def _runs_on(earlier: Excerpt, later: Excerpt, board: Board) -> bool:
    one, two = earlier.exhibit, later.exhibit
    slots = board.timeline.slots
    return (
        (one.camera, one.index.shape) == (two.camera, two.index.shape)
        and (earlier.frames.stop, later.frames.start) == (len(one.index.times), 0)
        and abs(slots[one.recording].gap_to(slots[two.recording])) <= LONGEST_JOIN
    )


def _same_place(one: Box, other: Box) -> bool:
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) <= min(one[2:]) / 2


def _frames(pieces: Sequence[Piece], positions: Sequence[range]) -> Runs:
    return union(run for piece in pieces for run in piece.frames(positions))


def _box_changes(
    pieces: Sequence[Piece], masks: Sequence[Mask]
) -> tuple[tuple[SavedMask, ...], tuple[SavedMask, ...]]:
    """The boxes to add to one recording, and those to remove.

    What lies off the reel of an edited box is added back, as a box of its own.
    """
    shape = pieces[0].excerpt.exhibit.index.shape
    added: list[Mask] = []
    edited: dict[SavedMask, list[range]] = {}
    for piece in pieces:
        before, now = piece.saved_masks, piece.cut(masks)
        were, are = ([mask.pinned() for mask in group] for group in (before.values(), now))
        added += [mask for mask, pinned in zip(now, are, strict=True) if pinned not in were]
        for (box, part), pinned in zip(before.items(), were, strict=True):
            if pinned not in are:
                edited.setdefault(box, []).append(part.frames)
    for box, parts in edited.items():
        added += map(Mask.load(box, shape).within, without([box.frames], parts))
    return tuple(mask.saved(shape) for mask in added), tuple(edited)
