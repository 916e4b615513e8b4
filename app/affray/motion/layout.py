"""Where a picture's edges lie and which way they run, which the light hardly changes."""

import cv2
import numpy as np

from affray.core.sight import SCALE
from affray.motion.foreground import without_margins

CELLS = (16, 9)


def layout(picture: np.ndarray) -> bytes:
    """For a float32 overview. The angles are doubled, so that infrared may swap dark and light."""
    small = cv2.pyrDown(without_margins(picture))
    across, down = (cv2.Sobel(small, cv2.CV_32F, *order) for order in [(1, 0), (0, 1)])
    planes = cv2.merge([across**2 - down**2, 2 * across * down, across**2 + down**2])
    cells = cv2.resize(planes, CELLS, interpolation=cv2.INTER_AREA)
    strength = cells[..., 2:]
    directions = cells[..., :2] / (strength + 0.1 * np.median(strength) + 1)
    for axis in (0, 1):  # a long wall or kerb looks the same when the camera turns along it
        directions -= directions.mean(axis=axis, keepdims=True)
    return np.round(SCALE * directions).astype(np.int8).tobytes()
