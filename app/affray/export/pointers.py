"""Drawing arrows, circles, spotlights, magnifiers and labels on a picture.

Only the pixels that are handed in are read, so a magnifier cannot show what a box has filled.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import cv2
import numpy as np

from affray.case.identification import NamedPerson, PointerKind, Pointing
from affray.core.geometry import Box
from affray.core.runs import overlap
from affray.export.redaction import Mask
from affray.export.typesetting import typeset
from affray.footage.picture import Shape

Colour = tuple[int, int, int]

NOBODY: Colour = (255, 255, 255)
PALETTE: list[Colour] = [
    (255, 221, 0),
    (64, 220, 255),
    (255, 128, 224),
    (128, 255, 112),
    (255, 160, 64),
    (184, 168, 255),
]
DIMMED = 0.35  # the share of its light that the picture keeps outside a spotlight
_BLACK: Colour = (0, 0, 0)
_INSET_SHARE = 0.45  # the most of the picture's width and height that a magnifier takes
_SHIFT = 4  # OpenCV takes sixteenths of a pixel, with which a slow pointer does not jerk


@dataclass(frozen=True)
class Pointer:
    kind: PointerKind
    path: Mask
    name: str = ""  # of the person that it points at
    wording: str = ""
    colour: Colour = NOBODY

    @property
    def label(self) -> str:
        return ": ".join(filter(None, [self.name, self.wording]))

    @classmethod
    def of(cls, kind: PointerKind, path: Mask, person: NamedPerson | None, wording: str) -> Self:
        if person is None:
            return cls(kind, path, "", wording)
        return cls(kind, path, person.person_name, wording, colour_of(person.place))


def colour_of(place: int) -> Colour:
    """Of the person at that place among a case's people."""
    return PALETTE[place % len(PALETTE)]


def pointers_of(pointing: Pointing, recording: str, shape: Shape) -> tuple[Pointer, ...]:
    pointers, people = pointing
    return tuple(
        Pointer.of(it.kind, Mask.load(it.path, shape), people.get(it.person), it.wording)
        for it in pointers.values()
        if it.recording == recording
    )


def in_view(pointers: Iterable[Pointer], number: int, view: Box) -> list[Pointer]:
    """Not those on someone at the rim of a crop, whose label would land on the wrong person."""
    return [
        pointer
        for pointer in pointers
        if (box := pointer.path.box_at(number)) and (_centred(box, view) or _centred(view, box))
    ]


def draw_pointers(
    pixels: np.ndarray, pointers: Sequence[Pointer], number: int, view: Box
) -> np.ndarray:
    """`pixels` are RGB, and show the part `view` of frame `number` at any size."""
    if not (shown := in_view(pointers, number, view)):
        return pixels
    overlay = _Overlay(pixels, view)
    targets = [overlay.target(it, box) for it in shown if (box := it.path.box_at(number))]
    if any(it.kind is PointerKind.SPOTLIGHT for it in shown):
        overlay.dim_around(targets)
    for target in targets:
        if target.pointer.kind is PointerKind.MAGNIFIER:
            overlay.magnify(target, pointers)
    anchors = [overlay.mark(target) for target in targets]
    for target, anchor in zip(targets, anchors, strict=True):
        overlay.label(target, anchor)
    return overlay.pixels


@lru_cache(256)
def lettering(words: str) -> np.ndarray:
    """Black words on white, in any script, as one channel. It is scaled down for each use."""
    png = typeset("pointer-label.typ", {"words": " ".join(words.split())}, format="png", ppi=72)
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE))


class _Target(NamedTuple):
    """A pointer's box, in the pixels being drawn on."""

    pointer: Pointer
    centre: np.ndarray
    radii: np.ndarray

    @property
    def ring(self) -> np.ndarray:
        """The radii of an ellipse that passes around the subject, and is never a sliver."""
        return 1.25 * np.maximum(self.radii, 0.4 * self.radii.max())


class _Overlay:
    """Lines and letters keep their proportion to the picture, whatever its size."""

    def __init__(self, pixels: np.ndarray, view: Box) -> None:
        self._original, self.pixels, self._view = pixels, pixels.copy(), view
        self._size = np.array(pixels.shape[1::-1])
        self._unit = max(float(np.sqrt(self._size.prod())) / 480, 0.7)
        self._line_height = round(22 * self._unit)
        self._free_corners = [(1, 0), (0, 0), (1, 1), (0, 1)]
        self._labels: list[tuple[np.ndarray, np.ndarray]] = []

    def target(self, pointer: Pointer, box: Box) -> _Target:
        scale = self._size / self._view[2:]
        radii = np.array(box[2:]) * scale / 2
        return _Target(pointer, np.subtract(box[:2], self._view[:2]) * scale + radii, radii)

    def dim_around(self, targets: Sequence[_Target]) -> None:
        lit = np.zeros(self.pixels.shape[:2], np.uint8)
        for target in targets:
            centre, axes = _fine(target.centre), _fine(target.ring)
            cv2.ellipse(lit, centre, axes, 0, 0, 360, (255,), cv2.FILLED, cv2.LINE_8, _SHIFT)
        self.pixels = cv2.copyTo(
            self._original, lit, cv2.convertScaleAbs(self.pixels, alpha=DIMMED)
        )

    def magnify(self, target: _Target, pointers: Iterable[Pointer]) -> None:
        room = self._size * _INSET_SHARE
        times = int(np.clip((room / (2 * target.radii)).min(), 2, 8))
        sides = np.minimum(2 * target.radii, room / times).round().clip(1).astype(int)
        start = (target.centre - sides / 2).round().clip(0, self._size - sides).astype(int)
        part = self._original[_slices(start, sides)]
        inset = cv2.resize(part, None, fx=times, fy=times, interpolation=cv2.INTER_CUBIC)
        large = np.minimum(sides * times, self._size)
        corner = self._free_corner(target.pointer, pointers, large)
        colour = target.pointer.colour
        near = np.clip(corner + large / 2, start, start + sides)
        self._stroke([near, np.clip(near, corner, corner + large)], colour, 1)
        self._stroke(_outline(start, sides), colour, 1)
        self.pixels[_slices(corner, large)] = inset[: large[1], : large[0]]
        self._stroke(_outline(corner, large - 1), colour, 2)
        self._paste(self._tag(f"×{times}", colour), corner)

    def mark(self, target: _Target) -> np.ndarray:
        """Draw its arrow or ring, and return the point that its label is to stand on."""
        kind, colour = target.pointer.kind, target.pointer.colour
        if kind is PointerKind.ARROW:
            return self._arrow(target)
        if kind is PointerKind.CIRCLE:
            turn = np.linspace(0, 2 * np.pi, 73)
            ring = np.column_stack([np.cos(turn), np.sin(turn)]) * target.ring
            self._stroke(target.centre + ring, colour, 2.5)
        is_round = kind in (PointerKind.CIRCLE, PointerKind.SPOTLIGHT)
        reach = np.array([0, (target.ring if is_round else target.radii)[1]])
        fits_above = (target.centre - reach)[1] >= 1.3 * self._line_height
        return target.centre - reach if fits_above else target.centre + reach

    def label(self, target: _Target, anchor: np.ndarray) -> None:
        """On the far side of `anchor` from the subject, and clear of earlier labels if it can."""
        if not (words := target.pointer.label):
            return
        tag = self._tag(words, target.pointer.colour)
        sides = np.array(tag.shape[1::-1])
        away = np.array([0, 1 if anchor[1] > target.centre[1] else -1]) * (sides[1] + 2)
        places = [
            (anchor - sides / 2 + away * step).round().clip(0, self._size - sides).astype(int)
            for step in (0.8, 1.8, 2.8, -0.2, -1.2)
        ]
        start = next((it for it in places if self._is_free(it, sides)), places[0])
        self._stroke([anchor, np.clip(anchor, start, start + sides)], target.pointer.colour, 1.5)
        for earlier_start, earlier in self._labels:  # the line may have crossed one
            self.pixels[_slices(earlier_start, earlier.shape[1::-1])] = earlier
        self._paste(tag, start)

    def _arrow(self, target: _Target) -> np.ndarray:
        """From above, or from the side that has more room."""
        length, way = 38 * self._unit, np.array([0.0, 1.0])
        if target.centre[1] - target.radii[1] < length + 1.5 * self._line_height:
            way = np.array([1.0 if target.centre[0] > self._size[0] / 2 else -1.0, 0.0])
        tip = target.centre - way * (target.radii + 3 * self._unit)
        half = np.array([[0, 0], [0.45, 0.3], [0.45, 0.11], [1, 0.11]])
        outline = np.vstack([half, half[::-1] * [1, -1]]) * length
        points = np.array([_fine(tip - way * along + way[::-1] * out) for along, out in outline])
        edge = max(2, round(2.5 * self._unit))
        cv2.polylines(self.pixels, [points], True, _BLACK, edge, cv2.LINE_AA, _SHIFT)
        cv2.fillPoly(self.pixels, [points], target.pointer.colour, cv2.LINE_AA, _SHIFT)
        return tip - way * length

    def _free_corner(
        self, pointer: Pointer, others: Iterable[Pointer], inset: np.ndarray
    ) -> np.ndarray:
        """The top left of an inset: in the corner where it covers least, and then the nearest.

        Whole paths decide, so that the inset stays in one place.
        """
        passing = (it for it in others if overlap(it.path.frames, pointer.path.frames))
        paths, own = [self._path(it) for it in passing], self._path(pointer).mean(axis=(0, 1))

        def cost(corner: tuple[int, int]) -> tuple[float, float]:
            start = corner * (self._size - inset)
            covered = (np.diff(it.clip(start, start + inset), axis=1).prod(axis=2) for it in paths)
            return sum(it.mean() for it in covered), float(np.linalg.norm(own - start - inset / 2))

        corner = min(self._free_corners, key=cost)
        if len(self._free_corners) > 1:
            self._free_corners.remove(corner)
        return corner * (self._size - inset)

    def _path(self, pointer: Pointer) -> np.ndarray:
        """Two corners of each of its keys, in the pixels being drawn on: shape (n, 2, 2)."""
        corners = np.reshape([*pointer.path.keys.values()], (-1, 2, 2)).cumsum(axis=1)
        return (corners - self._view[:2]) * self._size / self._view[2:]

    def _stroke(self, points: Iterable[np.ndarray], colour: Colour, width: float) -> None:
        """With a dark edge, which shows on any background."""
        line = [np.array([_fine(point) for point in points])]
        thickness = max(1, round(width * self._unit))
        for ink, extra in ((_BLACK, max(1, round(1.5 * self._unit))), (colour, 0)):
            cv2.polylines(self.pixels, line, False, ink, thickness + extra, cv2.LINE_AA, _SHIFT)

    def _tag(self, words: str, colour: Colour) -> np.ndarray:
        letters = lettering(words)
        sides = np.array(letters.shape[::-1])
        scale = min(self._line_height / sides[1], *(self._size / sides))
        width, height = (sides * scale).clip(1).astype(int)
        small = cv2.resize(letters, (width, height), interpolation=cv2.INTER_AREA)
        return (small[..., None] / 255 * colour).astype(np.uint8)

    def _paste(self, tag: np.ndarray, start: np.ndarray) -> None:
        sides = tag.shape[1::-1]
        start = np.minimum(start, self._size - sides)
        self.pixels[_slices(start, sides)] = tag
        self._labels.append((start, tag))

    def _is_free(self, start: np.ndarray, sides: np.ndarray) -> bool:
        return not any(
            (start < other + tag.shape[1::-1]).all() and (other < start + sides).all()
            for other, tag in self._labels
        )


def _centred(box: Box, within: Box) -> bool:
    """Whether the middle of one box lies in another."""
    x, y = box.x + box.width / 2 - within.x, box.y + box.height / 2 - within.y
    return 0 <= x <= within.width and 0 <= y <= within.height


def _fine(point: np.ndarray) -> tuple[int, int]:
    return round(point[0] * 2**_SHIFT), round(point[1] * 2**_SHIFT)


def _slices(start: np.ndarray, sides: np.ndarray | tuple[int, ...]) -> tuple[slice, slice]:
    return slice(start[1], start[1] + sides[1]), slice(start[0], start[0] + sides[0])


def _outline(start: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return start + np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * sides
