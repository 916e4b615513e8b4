"""The scene without whatever is passing through it, and the blocks of it that take a new look."""

from collections.abc import Sequence

import cv2
import numpy as np

from affray.detect.traces.sketch import Sketch
from affray.detect.traces.stored import BLOCK, UNSEEN, Scenery

NEW_LOOK = 8  # grey levels by which one pixel of a block must differ for the block to be stored


def scenery_in(sketches: Sequence[Sketch]) -> Scenery:
    times: list[float] = []
    places, blocks = [np.zeros((0, 2), np.uint8)], [np.zeros((0, BLOCK, BLOCK), np.uint8)]
    if not sketches:
        return Scenery(0.0, np.zeros((0, 0), np.uint8), np.array(times), places[0], blocks[0])
    first = _still_parts(sketches[0], np.full_like(sketches[0].still, UNSEEN))
    stored = first.copy()
    for sketch in sketches[1:]:
        latest = _still_parts(sketch, stored)
        differs = (cv2.absdiff(latest, stored) > NEW_LOOK) | ((stored == UNSEEN) & (latest > 0))
        most = cv2.dilate(differs.view(np.uint8), np.ones((BLOCK, BLOCK), np.uint8), anchor=(0, 0))
        rows, columns = np.nonzero(most[::BLOCK, ::BLOCK])
        blocks.append(as_blocks(latest)[rows, columns])
        as_blocks(stored)[rows, columns] = blocks[-1]
        places.append(np.column_stack([rows, columns]).astype(np.uint8))
        times += [sketch.span.start] * len(rows)
    start = sketches[0].span.start
    return Scenery(start, first, np.array(times), np.concatenate(places), np.concatenate(blocks))


def as_blocks(picture: np.ndarray) -> np.ndarray:
    """A view of shape (rows, columns, BLOCK, BLOCK)."""
    height, width = picture.shape
    return picture.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK).swapaxes(1, 2)


def _still_parts(sketch: Sketch, before: np.ndarray) -> np.ndarray:
    return np.where(sketch.stirred, before, np.maximum(sketch.still, UNSEEN + 1))
