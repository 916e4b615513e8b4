"""The last few seconds of a camera, and the described regions of a window within them."""

from itertools import pairwise

import numpy as np

from affray.motion.descriptors import describe
from affray.motion.flow import film
from affray.motion.foreground import Step, compare, detail, foreground
from affray.motion.picture import Picture, Size
from affray.motion.regions import find_regions

REGIONS = 4
FEWEST_TRAJECTORIES = 5


class Scene:
    """Holds frames by number, so that overlapping windows share the work done on them."""

    def __init__(self, shown: Size) -> None:
        self._shown = shown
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

    def overview(self, numbers):
        return next(self._pictures[n].overview for n in numbers if n in self._pictures)

    def look(self, numbers: list[int]) -> list[tuple[np.ndarray, dict[str, np.ndarray]]]:
        """The box (in pixels as shown) and the descriptors of each region in these frames."""
        numbers = [number for number in numbers if number in self._pictures]
        if len(numbers) < 2:
            return []
        steps = [self._step(pair) for pair in pairwise(numbers)]
        pictures = [self._pictures[number] for number in numbers]
        mask = foreground([self._details[number] for number in numbers], steps)
        scale = np.tile(np.divide(self._shown, mask.shape[::-1]), 2)
        regions = []
        for box in find_regions(mask, REGIONS):
            descriptors = describe(film(pictures, steps, box, (128, 128)))
            if len(descriptors["hof"]) >= FEWEST_TRAJECTORIES:
                regions.append((box * scale, descriptors))
        return regions

    def _step(self, pair: tuple[int, int]) -> Step:
        if pair not in self._steps:
            self._steps[pair] = compare(self._details[pair[0]], self._details[pair[1]])
        return self._steps[pair]
