"""Something to redact, which is easy to find again in an export."""

import numpy as np

from affray.core.geometry import Box

SKIN = np.random.default_rng(0).integers(0, 120, (6, 6, 1), np.uint8).repeat(4, 0).repeat(4, 1)


def face_at(number):
    return Box(11 + 2 * number, 51 + number // 2, 24, 24)


def scene(number, size=(192, 144)):
    """A mottled red face crosses a grey picture."""
    picture = np.full((*size[::-1], 3), 110, np.uint8)
    x, y, width, height = face_at(number)
    picture[y : y + height, x : x + width] = SKIN + np.uint8([130, 0, 0])
    return picture


def shows_face(picture):
    return bool((picture[..., 0].astype(int) - picture[..., 1] > 40).any())
