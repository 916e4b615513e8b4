"""Following a box from frame to frame, so that the reviewer need set few keys by hand."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import cv2
import numpy as np

from affray.core.geometry import Box
from affray.export.exhibit import Excerpt
from affray.export.reel import Reel
from affray.footage.picture import Picture
from affray.footage.reader import Reader

BLOCK = 25  # frames
GRID = 9  # points along each side of the box
MIN_POINTS = 12
MAX_ROUND_TRIP = 1.0  # pixels by which a point followed there and back may miss its start
MIN_LIKENESS = 0.6  # the box's colours against those in its first frame, from 0 to 1
KEY_TOLERANCE = 1.0  # pixels


def track(reel: Reel, box: Box, positions: range) -> Iterator[tuple[int, Box]]:
    """Follow a box from the first of some positions, forwards or backwards, until it is lost."""
    return follow(box, _pictures(reel, positions))


def follow(box: Box, pictures: Iterable[tuple[int, np.ndarray]]) -> Iterator[tuple[int, Box]]:
    """Yield where the contents of `box` are in each RGB picture, until they are lost.

    This is median flow: points are tracked to the next picture and back, and the box moves by the
    median of those that return to their start. The box keeps its size, since one that shrank by
    mistake would uncover what it hides.
    """
    size = np.array(box[2:])
    middle = np.array([box[:2] + size / 4, box[:2] + size * 3 / 4])  # the rim is mostly background
    before = first = None
    for number, after in pictures:
        move = np.zeros(2) if before is None else _move(before, after, middle)
        if move is None:
            return
        middle += move
        now = colours(after, middle)
        first = now if first is None else first
        if likeness(first, now) < MIN_LIKENESS:  # it has slid onto something else
            return
        before = after
        x, y = middle[0] - size / 4
        yield number, Box(round(x), round(y), box.width, box.height)


def fewest_keys(path: Mapping[int, Box], tolerance: float = KEY_TOLERANCE) -> dict[int, Box]:
    """Drop the boxes that interpolating between the others would give anyway (Douglas-Peucker)."""
    numbers = np.array(sorted(path))
    boxes = np.array([path[number] for number in numbers])
    kept, stretches = {0, len(numbers) - 1}, [[0, len(numbers) - 1]]
    while stretches:
        first, last = ends = stretches.pop()
        rows = slice(first, last + 1)
        glide = [np.interp(numbers[rows], numbers[ends], side) for side in boxes[ends].T]
        errors = np.abs(np.column_stack(glide) - boxes[rows]).max(axis=1)
        if errors.max() > tolerance:
            kept.add(worst := first + int(errors.argmax()))
            stretches += [[first, worst], [worst, last]]
    return {number: path[number] for number in numbers[sorted(kept)].tolist()}


def colours(picture: np.ndarray, area: np.ndarray) -> np.ndarray:
    """The share of an area that each of 64 colours takes."""
    pixels = _crop(picture, area)[0].reshape(-1, 3) // 64
    return np.bincount(pixels @ [16, 4, 1], minlength=64) / max(len(pixels), 1)


def likeness(one: np.ndarray, other: np.ndarray) -> float:
    """Of two sets of `colours`, from 0 to 1."""
    return float(np.sqrt(one * other).sum())


def every_picture(excerpts: Iterable[Excerpt]) -> Iterator[Picture]:
    """For finding boxes: these have not passed the gate. A damaged frame raises an error."""
    for excerpt in excerpts:
        with Reader(excerpt.exhibit.index) as reader:
            yield from map(reader.picture, excerpt.frames)


def _pictures(reel: Reel, positions: range) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the frames in the given order, across file joins, stopping at damage.

    Video decodes only forwards, so frames are read in blocks in order to go backwards.
    """
    for piece, group in groupby(positions, reel.piece_at):
        numbers = [position - piece.offset for position in group]
        with Reader(piece.excerpt.exhibit.index) as reader:
            for start in range(0, len(numbers), BLOCK):
                block = numbers[start : start + BLOCK]
                decoded = {picture.number: picture for picture in reader.pictures(sorted(block))}
                for number in block:
                    if number not in decoded:
                        return
                    yield number + piece.offset, decoded[number].rgb()


def _move(before: np.ndarray, after: np.ndarray, area: np.ndarray) -> np.ndarray | None:
    """How far an area, given by two corners, has moved."""
    leap = _best_match(before, after, area)
    if leap is None:
        return None
    grid = np.meshgrid(*np.linspace(area[0], area[1], GRID).T)
    points = np.stack(grid, axis=-1).reshape(-1, 2).astype(np.float32)
    window = int(np.clip(np.ptp(area, axis=0).min() * 2 / 3, 7, 21))
    there, found = _flow(before, after, points, leap, window)
    back, returned = _flow(after, before, there, -leap, window)
    good = found & returned & (np.linalg.norm(back - points, axis=1) < MAX_ROUND_TRIP)
    return np.median((there - points)[good], axis=0) if good.sum() >= MIN_POINTS else None


def _best_match(before: np.ndarray, after: np.ndarray, area: np.ndarray) -> np.ndarray | None:
    """The move in whole pixels, by template matching. Flow alone loses small, fast objects."""
    sought, start = _crop(before, area)
    sides = np.ptp(area, axis=0)
    if (sought.shape[1::-1] < sides / 2).any():  # it has left the picture
        return None
    reach = 2 * sides.min() + 8
    around, near = _crop(after, area + np.array([[-reach], [reach]]))
    return near + cv2.minMaxLoc(cv2.matchTemplate(around, sought, cv2.TM_SQDIFF))[2] - start


def _crop(picture: np.ndarray, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The part of an area that is inside the picture, and its top left corner."""
    start, stop = area.round().clip(0).astype(int)
    return picture[start[1] : stop[1], start[0] : stop[0]], start


def _flow(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: np.ndarray, window: int
) -> tuple[np.ndarray, np.ndarray]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        (points + guess).astype(np.float32),
        winSize=(window, window),
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return moved, found.ravel().astype(bool)
