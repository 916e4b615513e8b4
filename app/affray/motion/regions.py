"""Where in a window to look closely, and at what size."""

import cv2
import numpy as np

SMALLEST = 6  # half-overview pixels: a figure about a twentieth of the picture's height
SIZE_STEP = 1.35
SIZE_BIAS = 0.35  # a whole body beats its own busiest limb
MARGIN = 1.6
SECOND_LOOK = 0.35
LEAST_ACTIVITY = 0.02


def find_regions(foreground: np.ndarray, most: int) -> np.ndarray:
    """Squares around the patches that stay busier than their surroundings, busiest first.

    A passer-by spreads foreground thinly along a path, while a struggle piles it up in one place,
    so the regions go to the struggle even in a crowd. Returns (n, 4): x, y, width and height.
    """
    height, width = foreground.shape
    activity = cv2.resize(foreground, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    sides = _sides(min(activity.shape))
    merit = np.stack([_contrast(activity, side) * (side / SMALLEST) ** SIZE_BIAS for side in sides])
    boxes = []
    while len(boxes) < most and merit.max() > LEAST_ACTIVITY:
        level, y, x = np.unravel_index(merit.argmax(), merit.shape)
        side = min(2 * MARGIN * sides[level], width, height)
        left = np.clip(2 * x + 1 - side / 2, 0, width - side)
        top = np.clip(2 * y + 1 - side / 2, 0, height - side)
        boxes.append((left, top, side, side))
        for other, plane in enumerate(merit):
            # The same place may be looked at again, but only at a very different size.
            reach = round(0.7 * max(sides[level], sides[other]))
            near = plane[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
            near *= 0 if abs(other - level) <= 3 else SECOND_LOOK
    return np.array(boxes, np.float32).reshape(-1, 4)


def _sides(largest: int) -> list[int]:
    steps = int(np.log(0.75 * largest / SMALLEST) / np.log(SIZE_STEP)) + 1
    return [round(SMALLEST * SIZE_STEP**step) | 1 for step in range(steps)]


def _contrast(activity: np.ndarray, side: int) -> np.ndarray:
    """Mean activity in an upright patch, less most of the mean around it."""
    inner, outer = (
        cv2.blur(activity, size, borderType=cv2.BORDER_CONSTANT)
        for size in [(round(0.75 * side) | 1, side), (2 * side + 1, 2 * side + 1)]
    )
    return inner - 0.8 * outer
