"""Following one person, for a pointer or a crop.

A redaction box that strays covers too much, but a label that strays names the wrong person. So this
stops sooner than `tracking` does: as soon as what is in the box changes its look quickly.
"""

from collections.abc import Iterator
from itertools import tee

import cv2
import numpy as np

from affray.core.geometry import Box
from affray.export.reel import Reel
from affray.export.tracking import BLOCK, every_picture, follow

LEAST_CORRELATION = 0.6  # between a box's contents and what they have lately been
MEMORY = 1.0  # seconds: roughly how far back "lately" goes
_GLIMPSE = (8, 16)  # pixels: too few to notice a stride


def follow_person(reel: Reel, box: Box, positions: range) -> Iterator[tuple[int, Box]]:
    """From the first of some positions in one view, forwards or backwards, until in doubt."""
    rate = reel.piece_at(positions.start).excerpt.exhibit.index.rate
    for_tracker, pictures = tee(_pictures(reel, positions))
    lately = None
    for (position, now), (_, picture) in zip(follow(box, for_tracker), pictures, strict=False):
        glimpse = _glimpse(picture, now)
        lately = glimpse if lately is None else lately
        if cv2.matchTemplate(glimpse, lately, cv2.TM_CCOEFF_NORMED).item() < LEAST_CORRELATION:
            return
        lately = lately + (glimpse - lately) / max(rate * MEMORY, 1)
        yield position, now


def _glimpse(picture: np.ndarray, box: Box) -> np.ndarray:
    """Its colours are laid side by side in one channel, so that a change of hue counts."""
    middle = box.x + box.width / 2, box.y + box.height / 2
    inside = cv2.getRectSubPix(picture, (box.width, box.height), middle)
    small = cv2.resize(inside, _GLIMPSE, interpolation=cv2.INTER_AREA)
    return small.reshape(len(small), -1).astype(np.float32)


def _pictures(reel: Reel, positions: range) -> Iterator[tuple[int, np.ndarray]]:
    if positions.step > 0:
        pictures = every_picture(reel.excerpts([positions]))
        yield from zip(positions, (it.rgb() for it in pictures), strict=True)
        return
    for start in range(0, len(positions), BLOCK):  # video decodes only forwards
        block = positions[start : start + BLOCK]
        yield from reversed([*_pictures(reel, range(block[-1], block[0] + 1))])
