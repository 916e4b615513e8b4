"""A frame at several sizes, from which any part can be cut cheaply and without aliasing."""

import cv2
import numpy as np

OVERVIEW_PIXELS = 320 * 200

Size = tuple[int, int]  # width, height


def fit(size: Size, pixels: int) -> Size:
    """A size of the same shape with about that many pixels, in whole blocks of eight."""
    scale = (pixels / (size[0] * size[1])) ** 0.5
    width, height = (max(6, round(side * scale / 8)) * 8 for side in size)
    return width, height


class Picture:
    """A luma plane and its halvings. `shown` is its size with square pixels."""

    def __init__(self, time: float, luma: np.ndarray, shown: Size) -> None:
        self.time = time
        self._levels = [luma]
        size = fit(shown, OVERVIEW_PIXELS)
        while luma.shape[1] >= 2 * size[0] and luma.shape[0] >= 2:
            height, width = luma.shape[0] // 2, luma.shape[1] // 2
            even = luma[: 2 * height, : 2 * width]
            luma = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            self._levels.append(luma)
        self.overview = cv2.resize(luma, size)

    def cut(self, box: np.ndarray, size: Size) -> np.ndarray:
        """The part in `box` (x, y, w, h in overview pixels), scaled to `size`."""
        overview_height, overview_width = self.overview.shape
        share = box[2] / overview_width
        sharp = [level for level in self._levels if level.shape[1] * share >= size[0]]
        level = sharp[-1] if sharp else self._levels[0]
        scale = np.divide(level.shape[::-1], (overview_width, overview_height))
        x0, y0 = (box[:2] * scale).astype(int)
        x1, y1 = np.ceil((box[:2] + box[2:]) * scale).astype(int)
        part = level[y0:y1, x0:x1]
        while part.shape[1] >= 2 * size[0]:
            part = cv2.pyrDown(part)
        return cv2.resize(part, size)
