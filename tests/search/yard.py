"""A drawn yard, in which figures walk and things come and go at known times."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.span import Span
from affray.detect.traces import TRACES
from affray.motion.scene import Scene
from tests.videos import write_video

SIZE = 320, 200
THING = 230, 140, 30, 24  # x, y, width and height


class Walker(NamedTuple):
    """40 pixels tall. It is at `x` at `time`."""

    time: float
    speed: float  # pixels a second, to the right
    feet: int = 100
    x: int = 160


@cache
def ground(seed: int = 0) -> np.ndarray:
    noise = np.random.default_rng(seed).normal(0, 1, SIZE[::-1]).astype(np.float32)
    texture = cv2.GaussianBlur(noise, (0, 0), 2.5)
    return 150 + 16 * texture / texture.std()


def picture(time, walkers=(), thing=False, light=lambda time, picture: picture):
    scene = ground().copy()
    if thing:
        x, y, width, height = THING
        scene[y : y + height, x : x + width] = 60 + 30 * (np.arange(width) // 6 % 2)
    for walker in walkers:
        x = round(walker.x + (time - walker.time) * walker.speed)
        cv2.ellipse(scene, (x, walker.feet - 20), (7, 20), 0, 0, 360, (35,), -1)
    return light(time, scene).clip(0, 255).astype(np.uint8)


def film(path, seconds, walkers=(), thing=lambda time: False):
    def draw(number, _):
        return picture(number / 10, walkers, thing(number / 10))

    return write_video(path, round(10 * seconds), size=SIZE, draw=draw)


def traces(draw, start, end):
    """Of one chunk, with no video between: `draw` gives the picture at a time."""
    scene, sketches = Scene(SIZE), []
    for number in range(round(10 * start), round(10 * end) + 4):
        scene.add(number, number / 10, draw(number / 10))
    for first in range(round(10 * start), round(10 * end) - 14, 15):
        span = Span(first / 10, first / 10 + 1.9)
        sketches.append(TRACES.run(scene.window(span, list(range(first, first + 19)))))
    return TRACES.join(sketches)
