"""Finding the frames of a passage in which a subject is least blurred."""

from collections.abc import Mapping

import cv2
import numpy as np

from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.export import gate
from affray.export.exhibit import Excerpt
from affray.export.treating import cut_out


def sharpness(pixels: np.ndarray) -> float:
    """The energy of an RGB picture's fine detail, in the direction that has least.

    Movement smears one direction and leaves the edges along it crisp, so a sum over all directions
    would hardly notice. A slight blur comes first, or noise would count as detail.
    """
    grey = cv2.GaussianBlur(
        cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.8
    )
    across, both, down = (cv2.Sobel(grey, -1, x, 2 - x) for x in (2, 1, 0))
    diagonal = (across + down) / 2
    return min(
        float(np.square(it).mean()) for it in (across, down, diagonal + both, diagonal - both)
    )


def sharpest_first(
    passage: Excerpt, boxes: Mapping[int, Box], progress: Progress = silent
) -> list[int]:
    """The numbers of the frames that can be read. `boxes` has the subject's on each frame."""
    size, scores = passage.exhibit.index.size, dict[int, float]()

    def score(number: int, pixels: np.ndarray) -> float:
        return sharpness(cut_out(pixels, boxes[number], size))

    for run in passage.readable():
        for number, value in zip(run.frames, gate.measure(run, score), strict=True):
            scores[number] = value
            progress(len(scores) / len(passage.frames), "Looking for the sharpest frame")
    return sorted(scores, key=lambda number: -scores[number])
