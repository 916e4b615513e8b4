"""Following a box from frame to frame, to spare the reviewer most of a redaction's keys."""

from collections.abc import Iterable, Iterator, Mapping

import cv2
import numpy as np

from affray.core.geometry import Box
from affray.footage.index import Index
from affray.footage.reader import Reader

BLOCK = 25  # frames
GRID = 9  # points along each side of the box
MIN_POINTS = 12
MAX_ROUND_TRIP = 1.0  # pixels by which a point followed there and back may miss its start
KEY_TOLERANCE = 1.0  # pixels


def track(index: Index, box: Box, numbers: range) -> Iterator[tuple[int, Box]]:
    """Follow a box from the first of some frames, forwards or backwards, until it is lost."""
    with Reader(index) as reader:
        yield from follow(box, _pictures(reader, numbers))


def follow(box: Box, pictures: Iterable[tuple[int, np.ndarray]]) -> Iterator[tuple[int, Box]]:
    """Where the contents of `box` in the first RGB picture are in each. Ends once they are lost.

    This is median flow: points that survive a trip to the next picture and back vote on the move.
    The box keeps its size, since one that shrank by mistake would uncover what it hides.
    """
    corner, size = np.array(box[:2], float), np.array(box[2:])
    before = None
    for number, picture in pictures:
        after = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        move = np.zeros(2) if before is None else _move(before, after, corner, size)
        if move is None:
            return
        corner += move
        before = after
        yield number, Box(round(corner[0]), round(corner[1]), box.width, box.height)


def fewest_keys(path: Mapping[int, Box]) -> dict[int, Box]:
    """Drop the boxes that gliding between the others would give anyway (Douglas and Peucker)."""
    numbers = np.array(sorted(path))
    boxes = np.array([path[number] for number in numbers])
    kept = {0, len(numbers) - 1}
    while True:
        rows = sorted(kept)
        glide = np.column_stack([np.interp(numbers, numbers[rows], side) for side in boxes[rows].T])
        errors = np.abs(glide - boxes).max(axis=1)
        if errors.max() <= KEY_TOLERANCE:
            return {number: path[number] for number in numbers[rows].tolist()}
        kept.add(int(errors.argmax()))


def _pictures(reader: Reader, numbers: range) -> Iterator[tuple[int, np.ndarray]]:
    """Video decodes only forwards, so going back takes a block at a time. Damage ends it."""
    for start in range(0, len(numbers), BLOCK):
        block = numbers[start : start + BLOCK]
        decoded = {picture.number: picture for picture in reader.pictures(sorted(block))}
        for number in block:
            if number not in decoded:
                return
            yield number, decoded[number].rgb()


def _move(
    before: np.ndarray, after: np.ndarray, corner: np.ndarray, size: np.ndarray
) -> np.ndarray | None:
    shares = np.linspace(0.25, 0.75, GRID)  # the rim of a box is mostly background
    grid = np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2)
    points = (corner + grid * size).astype(np.float32)
    window = int(np.clip(size.min() // 3, 7, 21))
    there, found = _flow(before, after, points, window)
    back, returned = _flow(after, before, there, window)
    good = found & returned & (np.linalg.norm(back - points, axis=1) < MAX_ROUND_TRIP)
    return np.median((there - points)[good], axis=0) if good.sum() >= MIN_POINTS else None


def _flow(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, window: int
) -> tuple[np.ndarray, np.ndarray]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(window, window), maxLevel=3
    )
    return moved, found.ravel().astype(bool)
