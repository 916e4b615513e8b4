"""A yard in which a figure walks about, and what may become of the camera that watches it."""

from functools import cache

import cv2
import numpy as np

from tests.videos import write_video

SIZE = 320, 180


def camera(path, seconds, draw, **options):
    """`draw` takes the time."""
    return write_video(
        path, seconds * 5, rate=5, size=SIZE, draw=lambda n, _: draw(n / 5), **options
    )


@cache
def _yard():
    rng, yard = np.random.default_rng(0), np.full((300, 600), 120, np.uint8)
    for _ in range(150):
        corners = rng.uniform((0, 0), (600, 300)) + rng.uniform(-45, 45, (4, 2))
        cv2.fillPoly(yard, [corners.astype(np.int32)], int(rng.integers(50, 220)), cv2.LINE_AA)
    return yard


def view(time):
    picture, left = _yard()[:180, :320].copy(), round(30 + time * 23 % 250)
    picture[70:120, left : left + 18] = 10
    return picture


def turned(_):
    return _yard()[:180, 80:400].copy()


def covered(_):
    return np.full(SIZE[::-1], 8, np.uint8)


def glow(_):
    rows, columns = np.ogrid[-1:1:180j, -1:1:320j]
    return (70 - 20 * (rows**2 + columns**2)).astype(np.uint8)


def video_loss(time):
    return cv2.putText(covered(time) + 30, "VIDEO LOSS", (60, 100), 0, 1.1, 255, 3)


def sprayed(time):
    return cv2.GaussianBlur(view(time), (0, 0), 12)


def contrast(picture, share):
    return (picture * share).round().astype(np.uint8)


def noisy(picture, time, level=4):
    grain = np.random.default_rng(round(time * 5)).normal(0, level, picture.shape)
    return (picture + grain).clip(0, 255).astype(np.uint8)


def clocked(picture, time, top=16):
    return cv2.putText(
        picture, f"09:{30 + int(time) // 60}:{int(time) % 60:02}", (190, top), 0, 0.5, 255, 1
    )
