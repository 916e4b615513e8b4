"""The little that is kept of a window until its chunk is done."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.span import Span
from affray.motion.foreground import STILL_CAMERA
from affray.motion.pyramid import halve
from affray.motion.scene import Window

SLICE = 5  # steps from frame to frame
FAINT = 3  # grey levels. A change in detail spreads around a body, but this does not
BOLD = 20  # a keyframe flickers by less, and for one step only
SHARE_OF_CELL = 0.3


class Sketch(NamedTuple):
    """Pictures are half the overview's size, and a cell is two by two of their pixels."""

    span: Span
    still: np.ndarray  # (h, w): the median picture
    slices: list[tuple[Span, np.ndarray]]  # the cells that move, for each slice that has any
    frames: list[tuple[float, np.ndarray]]  # none if nothing moves, or the camera does
    shaken: bool  # whether the camera moves

    @property
    def stirred(self) -> np.ndarray:
        """(h, w) uint8: 255 for the pixels that move at any time."""
        height, width = self.still.shape
        cells = np.zeros((height // 2, width // 2), np.uint8)
        for _, moving in self.slices:
            cells |= moving
        return cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)


def sketch(window: Window) -> Sketch:
    pyramids = window.pyramids
    first, middle, last = (halve(pyramids[at].overview) for at in (0, len(pyramids) // 2, -1))
    still = np.maximum(np.minimum(first, middle), np.minimum(np.maximum(first, middle), last))
    slices = [] if window.motionless else _slices(window)
    shaken = 2 * sum(step.camera is STILL_CAMERA for step in window.changes) < len(window.changes)
    frames = [(it.time, halve(it.overview)) for it in pyramids] if slices and not shaken else []
    return Sketch(window.span, still, slices, frames, shaken)


def _slices(window: Window) -> list[tuple[Span, np.ndarray]]:
    steps, slices = len(window.changes), []
    for first, stop in pairwise([*range(0, steps, SLICE), steps]):
        once = np.zeros_like(window.changes[first].change)
        twice = once.copy()
        for step in window.changes[first:stop]:
            np.maximum(twice, np.minimum(once, step.change), out=twice)
            np.maximum(once, step.change, out=once)
        if not cv2.hasNonZero(once):
            continue
        most = np.zeros_like(once)
        for before, after in pairwise(window.pyramids[first : stop + 1]):
            np.maximum(most, cv2.absdiff(before.overview, after.overview), out=most)
        moving = np.maximum(twice * (most > FAINT), once * (most > BOLD))
        cells = cv2.threshold(halve(halve(moving)), 255 * SHARE_OF_CELL, 255, cv2.THRESH_BINARY)[1]
        if cv2.hasNonZero(cells):
            slices.append((Span(window.pyramids[first].time, window.pyramids[stop].time), cells))
    return slices
