"""The last few seconds of a camera, and the described regions of a window within them."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.detect.violence.flow import Film, film
from affray.motion.foreground import FrameChange, compare, detail, foreground, is_choppy
from affray.motion.pyramid import Pyramid, Size
from affray.motion.regions import find_regions

FEWEST_TRAJECTORIES = 5
VIEW = (16, 12)


class DescribedWindow(NamedTuple):
    """What one window shows."""

    view: np.ndarray  # a tiny picture of the scene
    boxes: np.ndarray  # (n, 4) int32, in pixels as shown
    regions: list[dict[str, np.ndarray]]  # the descriptors of each box
    choppy: bool  # the motion is seen too seldom to be judged well


class Scene:
    """Holds frames by number, so that overlapping windows share the work done on them."""

    def __init__(self, shown: Size, margin: float) -> None:
        self._shown, self._margin = shown, margin
        self._pyramids: dict[int, Pyramid] = {}
        self._details: dict[int, np.ndarray] = {}
        self._steps: dict[tuple[int, int], FrameChange] = {}

    def add(self, number: int, time: float, luma: np.ndarray) -> None:
        self._pyramids[number] = Pyramid(time, luma, self._shown)
        self._details[number] = detail(self._pyramids[number].overview)

    def forget_before(self, number: int) -> None:
        self._pyramids = {n: value for n, value in self._pyramids.items() if n >= number}
        self._details = {n: value for n, value in self._details.items() if n >= number}
        self._steps = {pair: step for pair, step in self._steps.items() if pair[0] >= number}

    def look(self, numbers: list[int]) -> DescribedWindow | None:
        """Describe the window made of these frames, if anything moves in it."""
        numbers = [number for number in numbers if number in self._pyramids]
        if len(numbers) < 3:
            return None
        steps = [self._step(pair) for pair in pairwise(numbers)]
        pyramids = [self._pyramids[number] for number in numbers]
        details = [self._details[number] for number in numbers]
        mask = foreground(details, steps)
        boxes, regions = [], []
        for square in find_regions(mask, pyramids[0].fineness, self._margin):
            if described := _describe(film(pyramids, steps, square)):
                boxes.append((*square, square.side))
                regions.append(described)
        choppy = is_choppy(details, steps, pyramids[-1].time - pyramids[0].time)
        if not (regions or choppy):
            return None
        shown = np.reshape(boxes, (-1, 4)) * np.tile(np.divide(self._shown, mask.shape[::-1]), 2)
        view = cv2.resize(pyramids[0].overview, VIEW, interpolation=cv2.INTER_AREA)
        return DescribedWindow(view, shown.astype(np.int32), regions, choppy)

    def _step(self, pair: tuple[int, int]) -> FrameChange:
        if pair not in self._steps:
            self._steps[pair] = compare(self._details[pair[0]], self._details[pair[1]])
        return self._steps[pair]


def _describe(region: Film) -> dict[str, np.ndarray] | None:
    # Numba takes a second to load, which a scan of a still scene can do without.
    from affray.detect.violence.descriptors import descriptors
    from affray.detect.violence.trajectories import trace

    trajectories = trace(region)
    return descriptors(trajectories) if len(trajectories.paths) >= FEWEST_TRAJECTORIES else None
