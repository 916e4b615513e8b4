"""Cameras that take turns in one stream, a frame or a few each, as a multiplexer records them."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import av
import numpy as np

from affray.core.progress import Progress
from affray.footage import diagnosis, order
from affray.footage.demuxer import Demuxer
from affray.footage.frame_index import Index
from affray.footage.reader import Reader

_GLANCE = 6  # frames: a file with no cut among its first few is decoded no further
_SAMPLE = 72
_SECONDS_A_PLACE, _MOST_PLACES = 20, 4
_CUT = 0.25  # the share of the picture that differs between two cameras
_LEAST_RETURNS = 4
_MOST_VIEWS = 32
_LEAST_FRAMES = 3  # fewer are a glitch, and no camera
_CELLS, _CELL = (6, 8), 8
_NOISE = 4.0  # the mean square of the steps between pixels, in a cell that shows nothing


def takes_turns(frames: Iterator[av.VideoFrame]) -> bool:
    """Whether the picture keeps cutting away, and back to what it showed before."""
    looks = [_edges(frame) for frame in islice(frames, _GLANCE)]
    if all(_difference(*pair) < _CUT for pair in pairwise(looks)):
        return False
    looks += map(_edges, islice(frames, _SAMPLE - _GLANCE))
    cuts = returns = 0
    for at in range(1, len(looks)):
        if (cut := _difference(looks[at - 1], looks[at])) >= _CUT:
            cuts += 1
            returns += _difference(np.array(looks[:at]), looks[at]).min() < cut / 3
    return bool(returns >= max(_LEAST_RETURNS, cuts / 2, len(looks) / 12))


def takes_turns_later(index: Index) -> bool:
    """As `takes_turns`, at a few keyframes spread through a recording."""
    count = int(np.clip(len(index.times) / index.rate / _SECONDS_A_PLACE, 1, _MOST_PLACES))
    places = np.linspace(0, len(index.times), count + 2)[1:-1].astype(int)
    firsts = {int(index.keyframes[index.key_before(place)]) for place in places}
    with Reader(index) as reader:
        for first in sorted(first for first in firsts if first > 0):
            numbers = range(first, min(first + _SAMPLE, len(index.times)))
            if takes_turns(picture.frame for picture in reader.cheaply(numbers)):
                return True
    return False


def sort_views(demuxer: Demuxer, usable: np.ndarray, progress: Progress) -> np.ndarray:
    """For each row, which camera its picture is from, or -1. Cameras count from 0 as they appear.

    Each picture goes with the camera that last looked most like it, since turns get skipped.
    """
    views = np.full(len(usable), -1)
    latest: list[np.ndarray] = []
    for row, frame in _usable(order.decode_all(demuxer, {}), usable):
        progress(row / len(usable), f"Sorting the cameras of {demuxer.path.name}")
        look = _edges(frame)
        differences = [*(_difference(np.array(latest), look) if latest else ()), _CUT]
        views[row] = view = int(np.argmin(differences))
        latest[view : view + 1] = [look]
        if len(latest) > _MOST_VIEWS:
            raise diagnosis.mingled(demuxer.path)
    cameras = np.bincount(views[views >= 0]) >= _LEAST_FRAMES
    return np.append(np.where(cameras, np.cumsum(cameras) - 1, -1), -1)[views]


def _usable(
    frames: Iterable[tuple[int, av.VideoFrame]], usable: np.ndarray
) -> Iterator[tuple[int, av.VideoFrame]]:
    return ((row, frame) for row, frame in frames if usable[row] and not frame.is_corrupt)


def _edges(frame: av.VideoFrame) -> np.ndarray:
    """The steps between the pixels of a thumbnail, (cells, steps). Light changes them little."""
    height, width = (cells * _CELL + 1 for cells in _CELLS)
    small = frame.reformat(width, height, "gray", interpolation="AREA", threads=1)
    pixels = small.to_ndarray().astype(np.float32)
    steps = np.stack([np.diff(pixels[1:], axis=1), np.diff(pixels[:, 1:], axis=0)])
    cells = steps.reshape(2, _CELLS[0], _CELL, _CELLS[1], _CELL).transpose(1, 3, 0, 2, 4)
    return cells.reshape(-1, 2 * _CELL**2)


def _difference(some: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The share of the cells in which one or several pictures differ from another."""
    apart = np.square(some - other).mean(axis=-1)
    detail = np.square(some).mean(axis=-1) + np.square(other).mean(axis=-1) + _NOISE
    return ((apart / detail - 0.2) / 0.5).clip(0, 1).mean(axis=-1)
