"""Where in a window to look closely, and at what size."""

from typing import NamedTuple

import cv2
import numpy as np

MOST_REGIONS = 4
SMALLEST = 6  # half-overview pixels: a figure about a twentieth of the picture's height
FEWEST_PIXELS = 30  # the least side of a patch in recorded pixels; a smaller one is too blurred
SIZE_STEP = 1.35
SIZE_BIAS = 0.35  # favours larger patches, so a whole body is chosen over its busiest limb
SECOND_LOOK = 0.2
LEAST_ACTIVITY = 0.02
MARGIN = 1.6


class Square(NamedTuple):
    """In overview pixels."""

    x: float
    y: float
    side: float


def find_regions(foreground: np.ndarray, fineness: float, margin: float = MARGIN) -> list[Square]:
    """Squares around the patches that stay busier than their surroundings, busiest first.

    A passer-by spreads foreground thinly along a path, while a struggle piles it up in one place,
    so the regions go to the struggle even in a crowd.
    """
    height, width = foreground.shape
    activity = cv2.resize(foreground, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    sides = _sides(FEWEST_PIXELS / (2 * fineness), 0.75 * min(activity.shape))
    strength = np.stack(
        [_contrast(activity, side) * (side / SMALLEST) ** SIZE_BIAS for side in sides]
    )
    regions: list[Square] = []
    while len(regions) < MOST_REGIONS and strength.max() > LEAST_ACTIVITY:
        level, y, x = map(int, np.unravel_index(strength.argmax(), strength.shape))
        side = min(2 * margin * sides[level], width, height)
        left = min(max(2 * x + 1 - side / 2, 0), width - side)
        top = min(max(2 * y + 1 - side / 2, 0), height - side)
        regions.append(Square(left, top, side))
        for other, plane in enumerate(strength):
            # The same place may be looked at again, but only at a very different size.
            reach = round(0.7 * max(sides[level], sides[other]))
            near = plane[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
            near *= 0 if abs(other - level) <= 3 else SECOND_LOOK
    return regions


def _sides(least: float, most: float) -> list[int]:
    steps = int(np.log(most / SMALLEST) / np.log(SIZE_STEP)) + 1
    sides = [round(SMALLEST * SIZE_STEP**step) | 1 for step in range(steps)]
    return [side for side in sides if side >= least] or sides[-1:]


def _contrast(activity: np.ndarray, side: int) -> np.ndarray:
    """Mean activity in an upright patch, less most of the mean around it."""
    inner, outer = (
        cv2.blur(activity, size, borderType=cv2.BORDER_CONSTANT)
        for size in [(round(0.75 * side) | 1, side), (2 * side + 1, 2 * side + 1)]
    )
    return inner - 0.8 * outer
