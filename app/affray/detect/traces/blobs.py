"""The shapes in each frame that differ from the background, and lie where something moves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from affray.detect.traces.sketch import Sketch

CONTRAST = 8, 12  # grey levels by which a pixel must differ: in a dim picture, and in a clear one
SMALLEST = 8  # pixels
BACKGROUND_WINDOWS = 21
BACKGROUND_STEP = 7  # windows that share one background
VALLEY = 0.65  # of the figures' height, to which a shape must narrow between them
SLENDER = 1.6  # the least height of an upright figure, in its widths
_UPRIGHT = np.ones((3, 1), np.uint8)
_NEAR = np.ones((5, 5), np.uint8)


class Blob(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    area: int

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


class Blobs(NamedTuple):
    """Those of one frame."""

    time: float
    blobs: list[Blob]


def blobs_in(sketches: Sequence[Sketch]) -> Iterator[Blobs]:
    latest, around, stirred = -np.inf, None, [sketch.stirred for sketch in sketches]
    for number, sketch in enumerate(sketches):
        if not sketch.frames:
            continue
        first = (number // BACKGROUND_STEP - 1) * BACKGROUND_STEP
        first = max(min(first, len(sketches) - BACKGROUND_WINDOWS), 0)
        if first != around:
            around, background = first, _background(sketches[first : first + BACKGROUND_WINDOWS])
        near = cv2.dilate(np.max(stirred[max(number - 1, 0) : number + 2], axis=0), _NEAR)
        light = float(np.median(cv2.subtract(sketch.still, background, dtype=cv2.CV_16S)[::4, ::4]))
        lit = cv2.add(background, light)
        contrast = float(np.clip(0.3 * cv2.meanStdDev(background)[1].item(), *CONTRAST))
        for time, frame in sketch.frames:
            if time > latest:
                latest = time
                mask = cv2.threshold(cv2.absdiff(frame, lit), contrast, 1, cv2.THRESH_BINARY)[1]
                mask = cv2.morphologyEx(cv2.bitwise_and(mask, near), cv2.MORPH_CLOSE, _UPRIGHT)
                mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _UPRIGHT)
                yield Blobs(time, _blobs(mask))


def _background(sketches: Sequence[Sketch]) -> np.ndarray:
    stills = np.sort(np.stack([sketch.still for sketch in sketches], axis=-1), kind="stable")
    return np.ascontiguousarray(stills[..., len(sketches) // 2])


def _blobs(mask: np.ndarray) -> list[Blob]:
    blobs = []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if width * height >= SMALLEST:
            own = np.zeros((height, width), np.uint8)
            cv2.drawContours(own, [outline], 0, (1,), cv2.FILLED, offset=(-x, -y))
            blobs += _figures(own, x, y)
    return [blob for blob in blobs if blob.area >= SMALLEST]


def _figures(shape: np.ndarray, left: int, top: int) -> list[Blob]:
    """A shape, or the upright figures that it is made of, if it narrows between them."""
    height, width = shape.shape
    whole = [Blob(left, top, left + width, top + height, cv2.countNonZero(shape))]
    if width < max(7, 0.45 * height):
        return whole
    columns = shape.sum(axis=0)
    peaks = np.minimum(np.maximum.accumulate(columns), np.maximum.accumulate(columns[::-1])[::-1])
    depth = np.where(peaks >= 0.5 * height, columns / np.maximum(peaks, 1), 1.0)
    cut = int(depth.argmin())
    if depth[cut] > VALLEY:
        return whole
    figures = []
    for start, part in [(0, shape[:, :cut]), (cut + 1, shape[:, cut + 1 :])]:
        x, y, across, down = cv2.boundingRect(part)
        figures += _figures(part[y : y + down, x : x + across], left + start + x, top + y)
    upright = all(it.size[1] >= SLENDER * it.size[0] and it.size[0] > 2 for it in figures)
    return figures if upright else whole
