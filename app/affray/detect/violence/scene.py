"""The last few seconds of a camera, and the described regions of a window within them."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.detect.violence.flow import Film, film
from affray.motion.foreground import Step, compare, detail, foreground, is_choppy
from affray.motion.pyramid import Picture, Size
from affray.motion.regions import find_regions

FEWEST_TRAJECTORIES = 5
VIEW = (16, 12)


class Look(NamedTuple):
    """What one window shows."""

    view: np.ndarray  # a tiny picture of the scene
    boxes: np.ndarray  # (n, 4) int32, in pixels as shown
    regions: list[dict[str, np.ndarray]]  # the descriptors of each box
    choppy: bool  # the motion is seen too seldom to be judged well


class Scene:
    """Holds frames by number, so that overlapping windows share the work done on them."""

    def __init__(self, shown: Size, margin: float) -> None:
        self._shown, self._margin = shown, margin
        self._pictures: dict[int, Picture] = {}
        self._details: dict[int, np.ndarray] = {}
        self._steps: dict[tuple[int, int], Step] = {}

    def add(self, number: int, time: float, luma: np.ndarray) -> None:
        self._pictures[number] = Picture(time, luma, self._shown)
        self._details[number] = detail(self._pictures[number].overview)

    def forget_before(self, number: int) -> None:
        self._pictures = {n: value for n, value in self._pictures.items() if n >= number}
        self._details = {n: value for n, value in self._details.items() if n >= number}
        self._steps = {pair: step for pair, step in self._steps.items() if pair[0] >= number}

    def look(self, numbers: list[int]) -> Look | None:
        """Describe the window made of these frames, if anything moves in it."""
        numbers = [number for number in numbers if number in self._pictures]
        if len(numbers) < 3:
            return None
        steps = [self._step(pair) for pair in pairwise(numbers)]
        pictures = [self._pictures[number] for number in numbers]
        details = [self._details[number] for number in numbers]
        mask = foreground(details, steps)
        boxes, regions = [], []
        for square in find_regions(mask, pictures[0].fineness, self._margin):
            if described := _describe(film(pictures, steps, square)):
                boxes.append((*square, square.side))
                regions.append(described)
        choppy = is_choppy(details, steps, pictures[-1].time - pictures[0].time)
        if not (regions or choppy):
            return None
        shown = np.reshape(boxes, (-1, 4)) * np.tile(np.divide(self._shown, mask.shape[::-1]), 2)
        view = cv2.resize(pictures[0].overview, VIEW, interpolation=cv2.INTER_AREA)
        return Look(view, shown.astype(np.int32), regions, choppy)

    def _step(self, pair: tuple[int, int]) -> Step:
        if pair not in self._steps:
            self._steps[pair] = compare(self._details[pair[0]], self._details[pair[1]])
        return self._steps[pair]


def _describe(region: Film) -> dict[str, np.ndarray] | None:
    # Numba takes a second to load, which a scan of a still scene can do without.
    from affray.detect.violence.descriptors import descriptors
    from affray.detect.violence.trajectories import trace

    trajectories = trace(region)
    return descriptors(trajectories) if len(trajectories.paths) >= FEWEST_TRAJECTORIES else None
