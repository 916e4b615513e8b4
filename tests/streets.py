"""Frames of a textured street in which a textured patch moves as it is told."""

from functools import cache

import cv2
import numpy as np

SIZE = (320, 200)
BODY = (24, 48)


@cache
def texture(seed, size):
    noise = np.random.default_rng(seed).normal(size=size[::-1])
    smooth = cv2.GaussianBlur(noise, (0, 0), 2)
    return (128 + 35 * smooth / smooth.std()).clip(0, 255).astype(np.uint8)


def street(body=None, camera=(0, 0), seed=0):
    """`body` is the patch's corner in the street, and `camera` how far the view has moved."""
    world = texture(seed, (SIZE[0] + 200, SIZE[1] + 200)).copy()
    if body:
        x, y = (100 + round(value) for value in body)
        world[y : y + BODY[1], x : x + BODY[0]] = texture(99, BODY) // 2
    x, y = (100 + round(value) for value in camera)
    return world[y : y + SIZE[1], x : x + SIZE[0]].copy()
