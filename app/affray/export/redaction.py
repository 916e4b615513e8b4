"""Boxes that hide part of the picture, and follow it from keyframe to keyframe."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from affray.core.geometry import Box
from affray.footage.picture import Picture, Shape

BLEED = 3  # stored pixels by which scaling and colour subsampling smear what a box hides


@dataclass(frozen=True)
class Mask:
    """One redaction box.

    Its position is interpolated between keys, and is constant before the first and after the last.
    """

    keys: Mapping[int, Box]  # by frame number
    frames: range  # the frames on which the box is filled
    seen: range  # the frames that the reviewer was shown in the editor

    def box_at(self, number: int) -> Box | None:
        if number not in self.frames:
            return None
        after = bisect_left(self._numbers, number)
        near = self._numbers[max(after - 1, 0) : after + 1]
        sides = zip(*(self.keys[key] for key in near), strict=True)
        return Box(*(round(np.interp(number, near, side)) for side in sides))

    def with_keys(self, keys: Mapping[int, Box]) -> Self:
        """`keys` replace whatever was set from the first of them to the last."""
        stretch = range(min(keys), max(keys) + 1)
        kept = {number: box for number, box in self.keys.items() if number not in stretch}
        return replace(self, keys=kept | dict(keys), frames=_spanning(self.frames, stretch))

    def without_key(self, number: int) -> Self:
        return replace(self, keys={key: box for key, box in self.keys.items() if key != number})

    def seen_over(self, frames: range) -> Self:
        """The mask after the editor has shown `frames`.

        Where the box reached an end of the frames seen before, it is extended to the new end.
        """
        if not overlap(self.frames, frames):
            return self
        seen = _spanning(self.seen, frames)
        start = seen.start if self.frames.start == self.seen.start else self.frames.start
        stop = seen.stop if self.frames.stop == self.seen.stop else self.frames.stop
        return replace(self, frames=range(start, stop), seen=seen)

    def falls_short_of(self, frames: range) -> bool:
        """Whether `frames` go past an end at which the box stops only because the editor did."""
        return self.seen_over(frames).frames != self.frames

    def to_json(self, shape: Shape) -> dict[str, Any]:
        """`shape` is how the recording was shown while the box was drawn."""
        return {
            "keys": [[number, *self.keys[number]] for number in self._numbers],
            "frames": [self.frames.start, self.frames.stop],
            "seen": [self.seen.start, self.seen.stop],
            "size": shape.size,
            "rotation": shape.rotation,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], shape: Shape) -> Self:
        """Load a mask, adjusting its boxes if the recording's rotation or shape has changed."""
        drawn = Shape(tuple(stored["size"]), stored["rotation"])
        keys = {number: _reshaped(Box(*box), drawn, shape) for number, *box in stored["keys"]}
        return cls(keys, range(*stored["frames"]), range(*stored["seen"]))

    @cached_property
    def _numbers(self) -> list[int]:
        return sorted(self.keys)


def redact(pixels: np.ndarray, masks: Iterable[Mask], picture: Picture) -> np.ndarray:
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


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _spanning(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))


def _reshaped(box: Box, old: Shape, new: Shape) -> Box:
    corners = np.array([[box.x, box.y], [box.x + box.width, box.y + box.height]]) / old.size
    for _ in range((new.rotation - old.rotation) // 90 % 4):
        corners = np.column_stack([1 - corners[:, 1], corners[:, 0]])
    corners = (corners * new.size).round(6)
    low, high = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    return Box(*(int(side) for side in (*low, *(high - low))))
