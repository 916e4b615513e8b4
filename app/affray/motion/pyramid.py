"""A frame at several sizes, from which any part can be cut cheaply and without aliasing."""

from copy import copy
from typing import Self

import cv2
import numpy as np

OVERVIEW_PIXELS = 320 * 200
WIDEST = 1280

Size = tuple[int, int]  # width, height


def fit(size: Size, pixels: int) -> Size:
    """A size of the same shape with about that many pixels, in whole blocks of eight."""
    scale = (pixels / (size[0] * size[1])) ** 0.5
    width, height = (max(6, round(side * scale / 8)) * 8 for side in size)
    return width, height


def halve(luma: np.ndarray) -> np.ndarray:
    """An odd row or column is dropped, since OpenCV is quickest at exactly half."""
    height, width = luma.shape[0] // 2, luma.shape[1] // 2
    even = luma[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


class Pyramid:
    """A luma plane and its halvings. `shown` is its size with square pixels."""

    def __init__(self, time: float, luma: np.ndarray, shown: Size) -> None:
        self.time = time
        self._levels = [luma]
        size = fit(shown, OVERVIEW_PIXELS)
        while luma.shape[1] >= 2 * size[0] and luma.shape[0] >= 2:
            luma = halve(luma)
            if luma.shape[1] >= WIDEST:  # too large to need; dropping it frees the decoded frame
                self._levels.clear()
            self._levels.append(luma)
        self.overview = cv2.resize(luma, size)

    @property
    def fineness(self) -> float:
        """How many recorded pixels there are along one pixel of the overview."""
        return float((self._levels[0].size / self.overview.size) ** 0.5)

    def mapped(self, table: np.ndarray) -> Self:
        """With each grey level replaced by its entry in a table."""
        other = copy(self)
        other._levels = [cv2.LUT(level, table) for level in self._levels]
        other.overview = cv2.LUT(self.overview, table)
        return other

    def cut(self, box: tuple[float, float, float], side: int) -> np.ndarray:
        """The square at `box` (x, y and side in overview pixels), scaled to `side` pixels."""
        x, y, length = box
        height, width = self.overview.shape
        sharp = [level for level in self._levels if level.shape[1] * length / width >= side]
        level = sharp[-1] if sharp else self._levels[0]
        across, down = level.shape[1] / width, level.shape[0] / height
        rows = slice(int(y * down), int((y + length) * down) + 1)
        part = level[rows, int(x * across) : int((x + length) * across) + 1]
        while part.shape[1] >= 2 * side:
            part = cv2.pyrDown(part)
        return cv2.resize(part, (side, side))
