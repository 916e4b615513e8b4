"""The last few seconds of a camera, and the windows within them that stages are shown."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from affray.core.span import Span
from affray.motion.foreground import (
    LEAST_CHANGE,
    STILL_CAMERA,
    FrameChange,
    compare,
    detail,
    foreground,
    is_choppy,
)
from affray.motion.pyramid import Pyramid, Size

VIEW = (16, 12)
_EXTREMES = 0.1, 98  # percentiles: a small dark figure counts, and a white clock does not
# Grey levels between a picture's extremes: it is dim below the first, and stretched to the second.
DIM_RANGE, USUAL_RANGE = 80, 160
MOST_GAIN = 6  # more would turn rounding and noise into motion


@dataclass(frozen=True)
class Window:
    """About two seconds of frames. What several stages need is worked out once."""

    span: Span
    shown: Size  # of the picture, in pixels as shown
    pyramids: list[Pyramid]  # one for each frame
    details: list[np.ndarray]  # likewise: its overview, less the local brightness
    changes: list[FrameChange]  # from each frame to the next

    @cached_property
    def foreground(self) -> np.ndarray:
        """The share of the window for which each pixel of the overview moves."""
        return foreground(self.details, self.changes)

    @cached_property
    def motionless(self) -> bool:
        """Whether its foreground is empty."""
        return not any(cv2.hasNonZero(step.change) for step in self.changes)

    @property
    def still(self) -> bool:
        """Whether nothing changes at all, not even the light."""
        light = [cv2.mean(pyramid.overview)[0] for pyramid in self.pyramids]
        steady = all(step.camera is STILL_CAMERA and not step.cut for step in self.changes)
        return self.motionless and steady and max(light) - min(light) <= LEAST_CHANGE

    @cached_property
    def picture(self) -> np.ndarray:
        """The mean overview, as float32, in which noise and passers-by fade."""
        overviews = [pyramid.overview for pyramid in self.pyramids[::2]]
        total = np.zeros(overviews[0].shape, np.float32)
        for overview in overviews:
            cv2.accumulate(overview, total)
        return cv2.blur(total / len(overviews), (3, 3))

    @property
    def choppy(self) -> bool:
        """Whether the motion is seen too seldom to be judged well."""
        seconds = self.pyramids[-1].time - self.pyramids[0].time
        return not self.motionless and is_choppy(self.details, self.changes, seconds)

    @property
    def view(self) -> np.ndarray:
        """A tiny picture of the scene, by which cameras are told apart."""
        return cv2.resize(self.pyramids[0].overview, VIEW, interpolation=cv2.INTER_AREA)

    @property
    def brightened(self) -> "Window":
        """Itself, or if it is dim, a copy with its contrast stretched so that its motion shows."""
        return self._stretched or self

    @cached_property
    def _stretched(self) -> "Window | None":
        """Never itself: that cycle would hold its frames until the next garbage collection."""
        darkest, brightest = np.percentile(self.pyramids[0].overview[::3, ::3], _EXTREMES)
        if brightest - darkest >= DIM_RANGE:
            return None
        gain = min(USUAL_RANGE / (brightest - darkest + 1), MOST_GAIN)
        # What lies outside that range is squeezed and not clipped: it may be the only lit place.
        stretched = 24, 24 + gain * (brightest - darkest + 1)
        levels = np.interp(range(256), [-1, darkest, brightest + 1, 257], [0, *stretched, 255])
        pyramids = [it.mapped(levels.astype(np.uint8)) for it in self.pyramids]
        details = [detail(pyramid.overview) for pyramid in pyramids]
        changes = [compare(*pair) for pair in pairwise(details)]
        return Window(self.span, self.shown, pyramids, details, changes)

    def as_shown(self, boxes: np.ndarray) -> np.ndarray:
        """Boxes of shape (n, 4), from pixels of the overview to pixels as shown."""
        scale = np.divide(self.shown, self.details[0].shape[::-1])
        return (boxes * np.tile(scale, 2)).astype(np.int32)


class Scene:
    """Holds frames by number, so that overlapping windows share the work done on them."""

    def __init__(self, shown: Size) -> None:
        self._shown = shown
        self._pyramids: dict[int, Pyramid] = {}
        self._details: dict[int, np.ndarray] = {}
        self._changes: dict[tuple[int, int], FrameChange] = {}
        self._latest: tuple[np.ndarray, Pyramid, np.ndarray] | None = None  # luma, pyramid, detail

    def add(self, number: int, time: float, luma: np.ndarray) -> None:
        if self._latest and _same(self._latest[0], luma):
            pyramid, details = copy(self._latest[1]), self._latest[2]
            pyramid.time = time
        else:
            pyramid = Pyramid(time, luma, self._shown)
            details = detail(pyramid.overview)
        self._pyramids[number], self._details[number] = pyramid, details
        self._latest = luma, pyramid, details

    def forget_before(self, number: int) -> None:
        self._pyramids = {n: value for n, value in self._pyramids.items() if n >= number}
        self._details = {n: value for n, value in self._details.items() if n >= number}
        self._changes = {pair: it for pair, it in self._changes.items() if pair[0] >= number}

    def window(self, span: Span, numbers: list[int]) -> Window | None:
        """The window made of these frames. None if too few of them could be decoded."""
        numbers = [number for number in numbers if number in self._pyramids]
        if len(numbers) < 3:
            return None
        return Window(
            span=span,
            shown=self._shown,
            pyramids=[self._pyramids[number] for number in numbers],
            details=[self._details[number] for number in numbers],
            changes=[self._change(pair) for pair in pairwise(numbers)],
        )

    def _change(self, pair: tuple[int, int]) -> FrameChange:
        if pair not in self._changes:
            self._changes[pair] = compare(self._details[pair[0]], self._details[pair[1]])
        return self._changes[pair]


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    """A few rows settle it for most frames that differ."""
    return (
        one.shape == other.shape
        and np.array_equal(one[::32], other[::32])
        and not cv2.norm(one, other, cv2.NORM_INF)
    )
