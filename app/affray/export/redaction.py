"""Boxes that hide part of the picture, and what an export is to do about a case's redactions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np

from affray.case.redactions import Key, SavedMask
from affray.core.geometry import Box
from affray.core.runs import Runs, overlap, shifted, union, without
from affray.footage.picture import Picture, Shape

BLEED = 3  # stored pixels by which scaling and colour subsampling smear what a box hides


@dataclass(frozen=True)
class Mask:
    """One redaction box.

    Its position is interpolated between keys, and is constant before the first and after the last.
    """

    keys: Mapping[int, Box]  # by frame number
    frames: range  # the frames on which the box is filled

    def box_at(self, number: int) -> Box | None:
        return self._interpolated(number) if number in self.frames else None

    def with_keys(self, keys: Mapping[int, Box]) -> Self:
        """`keys` replace whatever was set from the first of them to the last."""
        stretch = range(min(keys), max(keys) + 1)
        kept = {number: box for number, box in self.keys.items() if number not in stretch}
        frames = range(min(self.frames.start, stretch.start), max(self.frames.stop, stretch.stop))
        return replace(self, keys=kept | dict(keys), frames=frames)

    def without_key(self, number: int) -> Self:
        return replace(self, keys={key: box for key, box in self.keys.items() if key != number})

    def within(self, bounds: range) -> Self:
        """The part on some frames, which it must overlap. Keys outside move to its ends."""
        frames = overlap(self.frames, bounds)
        first, last = frames[0], frames[-1]
        numbers = {min(max(number, first), last) for number in self.keys}
        return replace(self, keys={it: self._interpolated(it) for it in numbers}, frames=frames)

    def cut(self, positions: range, first: int) -> Self:
        """The part on some positions, which it must overlap, numbered anew from `first`."""
        return self.within(positions).shifted(first - positions.start)

    def pinned(self) -> Self:
        """The same box with a key at each end, so that an edit beyond them cannot move it."""
        ends = {number: self._interpolated(number) for number in (self.frames[0], self.frames[-1])}
        return replace(self, keys=ends | dict(self.keys))

    def same_as(self, other: "Mask") -> Runs:
        """The frames on which both fill the same box."""
        if not (shared := overlap(self.frames, other.frames)):
            return ()
        ends = shared[0], shared[-1]
        bends = np.unique(np.concatenate([ends, self._table[0], other._table[0]]).clip(*ends))
        same = (self._sides(bends) == other._sides(bends)).all(axis=0)
        edges = np.flatnonzero(np.diff(same, prepend=False, append=False)).reshape(-1, 2)
        return union(range(int(bends[start]), int(bends[stop - 1]) + 1) for start, stop in edges)

    def shifted(self, by: int) -> Self:
        keys = {number + by: box for number, box in self.keys.items()}
        return replace(self, keys=keys, frames=shifted(self.frames, by))

    def saved(self, shape: Shape) -> SavedMask:
        """`shape` is how the recording was shown while the box was drawn."""
        keys = tuple(Key(number, *self.keys[number]) for number in sorted(self.keys))
        return SavedMask(keys, self.frames, shape.size, shape.rotation)

    @classmethod
    def load(cls, saved: SavedMask, shape: Shape) -> Self:
        """Its boxes are adjusted if the recording's rotation or shape has changed since."""
        drawn = Shape(saved.size, saved.rotation)
        keys = {number: _reshaped(Box(*box), drawn, shape) for number, *box in saved.keys}
        return cls(keys, saved.frames)

    def _interpolated(self, number: int) -> Box:
        return self.keys.get(number) or Box(*self._sides(number).tolist())

    def _sides(self, numbers: int | np.ndarray) -> np.ndarray:
        """The box on one frame or on n: shape (4,) or (4, n)."""
        keyed, *sides = self._table
        return np.round([np.interp(numbers, keyed, side) for side in sides]).astype(int)

    @cached_property
    def _table(self) -> np.ndarray:
        """The keys in order, as rows of frame, x, y, width and height."""
        return np.array(
            [(number, *box) for number, box in sorted(self.keys.items())], float
        ).T.copy()


class RedactionMode(StrEnum):
    """What an export does about redaction. The log and the tables hold these values."""

    NONE = "none"  # there is no case, or it has no redaction
    APPLIED = "applied"  # only cleared frames go out, with boxes filled and sound muted
    IGNORED = "ignored"  # the case has redactions, and an unredacted export was asked for


@dataclass(frozen=True)
class Redaction:
    """What is to be hidden in one recording. It holds the case's part only if that is applied."""

    mode: RedactionMode = RedactionMode.NONE
    masks: tuple[Mask, ...] = ()
    cleared: Runs = ()
    muted: Runs = ()
    unchecked: bool = False  # a network has added boxes for this export, and nobody has seen them

    @property
    def hides(self) -> bool:
        return self.mode is RedactionMode.APPLIED or self.unchecked


def uncovered(before: Iterable[Mask], after: Sequence[Mask]) -> Runs:
    """The frames on which a box has moved or gone, so that they may show more than they did."""
    runs: list[range] = []
    for mask in before:
        if mask not in after:
            runs += without([mask.frames], (run for it in after for run in mask.same_as(it)))
    return union(runs)


def fill(pixels: np.ndarray, masks: Iterable[Mask], picture: Picture) -> np.ndarray:
    """A copy of `pixels`, which show `picture` at any size, with every box filled in black."""
    pixels = pixels.copy()
    height, width, _ = pixels.shape
    shape = Shape((width, height), picture.shape.rotation)
    stored = (picture.frame.width, picture.frame.height)[:: -1 if shape.rotation % 180 else 1]
    bleed = math.ceil(BLEED * max(width / stored[0], height / stored[1], 1))
    for mask in masks:
        if box := mask.box_at(picture.number):
            x, y, across, down = _reshaped(box, picture.shape, shape)
            left, top = max(x - bleed, 0), max(y - bleed, 0)
            pixels[top : max(y + down + bleed, 0), left : max(x + across + bleed, 0)] = 0
    return pixels


def _reshaped(box: Box, old: Shape, new: Shape) -> Box:
    if old == new:
        return box
    corners = np.array([[box.x, box.y], [box.x + box.width, box.y + box.height]]) / old.size
    for _ in range((new.rotation - old.rotation) // 90 % 4):
        corners = np.column_stack([1 - corners[:, 1], corners[:, 0]])
    corners = (corners * new.size).round(6)
    low, high = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    return Box(*(int(side) for side in (*low, *(high - low))))
