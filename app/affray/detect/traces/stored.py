"""The traces of one chunk. A box here is left, top, right and bottom, as shares of the picture."""

from typing import NamedTuple

import numpy as np

from affray.core.span import Span

BLOCK = 4  # the side of a block of scenery, in its pixels
UNSEEN = 0  # a pixel of scenery that has not been still yet


class Movement(NamedTuple):
    """Slices of about half a second. Those in which nothing moves are left out."""

    spans: np.ndarray  # (s, 2)
    grid: tuple[int, int]  # the rows and columns of cells
    cells: np.ndarray  # (s, rows, columns / 8): a bit for each cell that moves
    slices: np.ndarray  # (p,) rising: the slice of each patch of cells that touch
    patches: np.ndarray  # (p, 4) uint8: the first column and row of each, and those past its last


class Paths(NamedTuple):
    """Where each thing that travels is, a few times a second. By path, and then by time."""

    numbers: np.ndarray  # (n,) from 0
    times: np.ndarray  # (n,)
    boxes: np.ndarray  # (n, 4) float16
    unfollowed: list[Span]  # the camera moves, or too much else does


class Scenery(NamedTuple):
    """A small grey picture in which each pixel is as it was when last still."""

    time: float
    first: np.ndarray  # (h, w) uint8: as of that time. Empty if nothing was decoded
    times: np.ndarray  # (b,) rising: when each block took a new look
    places: np.ndarray  # (b, 2) uint8: its row and column, in blocks
    blocks: np.ndarray  # (b, BLOCK, BLOCK) uint8


class Traces(NamedTuple):
    movement: Movement
    paths: Paths
    scenery: Scenery
